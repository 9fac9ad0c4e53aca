"""What columns are usually called."""

import re
from collections import defaultdict
from collections.abc import Sequence

# The first that a table has is its id: a table with "author" and "id" numbers messages by "id".
ID_NAMES = [
    *(
        f"{who}{ending}"
        for who in "user participant person subject respondent author speaker".split()  # noqa: SIM905
        for ending in ("id", "", "name", "code", "number", "no", "nr")
    ),
    *"groupid prolificpid prolificid workerid pid uid subj ppn recordid responseid id".split(),  # noqa: SIM905
]
TEXT_WORDS = {
    word + plural
    for word in "message text post tweet body content response answer essay comment transcript "  # noqa: SIM905
    "story utterance".split()
    for plural in ("", "s")
}
_ABOUT_TEXT = {"id", "date", "time", "type", "count", "length", "number", "language", "lang", "url"}
_DIMENSION = re.compile(r"(dim|dimension|emb|embedding|e|v|x|feature|)[ _]?(\d{1,5})(me|_.+|)")


def plain(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def is_id(name: str) -> bool:
    return plain(name) in ID_NAMES


def is_text(name: str) -> bool:
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    return len(words) <= 3 and bool(words & TEXT_WORDS) and not words & _ABOUT_TEXT


def dimension_number(name: str) -> int | None:
    match = _DIMENSION.fullmatch(name.strip().casefold())
    return int(match[2]) if match else None


def dimension_sets(columns: Sequence[str]) -> list[list[tuple[int, str]]]:
    """Each family of numbered embedding columns, such as Dim1_essay to Dim768_essay, in order."""
    families = defaultdict(list)
    for column in columns:
        if match := _DIMENSION.fullmatch(column.strip().casefold()):
            families[match[1], match[3]].append((int(match[2]), column))
    # A questionnaire's items may be V1 to V200, but are never called Dim.
    return [
        sorted(family)
        for (prefix, _), family in families.items()
        if len(family) >= (8 if prefix == "dim" else 300)
    ]


def is_long_table(columns: Sequence[str]) -> bool:
    """DLATK's layout, with one row for each person and feature."""
    return {"groupid", "feat"} <= set(map(plain, columns))
