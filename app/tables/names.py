"""What columns are usually called."""

import re
from collections import defaultdict
from collections.abc import Sequence

_WHO = ("user", "participant", "person", "subject", "respondent", "author", "speaker")
# The surest first: a table with "author" and "id" numbers its messages by "id".
_ID_NAMES = [
    *(f"{who}{ending}" for ending in ("id", "code", "number", "no", "nr") for who in _WHO),
    *(who for who in _WHO if who != "subject"),
    *"username prolificpid prolificid workerid pid uid subj subjid".split(),  # noqa: SIM905
    *("ppt", "pptid", "ppn", "recordid", "responseid"),
    *("id", "subject", *(f"{who}name" for who in _WHO), "groupid", "caseid", "docid", "filename"),
]
TEXT_WORDS = {
    word + plural
    for word in "message text post tweet body content response answer essay comment transcript "  # noqa: SIM905
    "story freetext utterance diary narrative selftext".split()
    for plural in ("", "s")
}
# What Qualtrics records about a response, and no researcher means to predict.
_SURVEY_RECORDS = {
    *"startdate enddate recordeddate status ipaddress progress durationinseconds finished".split(),  # noqa: SIM905
    *("locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
    *("collectorid", "responseset"),
}
_ABOUT_TEXT = {"id", "date", "time", "type", "count", "length", "number", "language", "lang", "url"}
_DIMENSION = re.compile(
    r"(?:\w+\.(?=dim))?(dim|dimension|emb|embedding|e|v|x|feature|)[ _]?(\d{1,5})(me|_.+|)"
)


def plain(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def is_id(name: str) -> bool:
    return plain(name) in _ID_NAMES


def survey_records(columns: Sequence[str]) -> list[str]:
    found = [column for column in columns if plain(column) in _SURVEY_RECORDS]
    return found if len(found) > 3 else []


def id_rank(name: str) -> int:
    return _ID_NAMES.index(plain(name))


def ends_in_id(name: str) -> bool:
    return name.casefold().endswith(("_id", " id", "-id", ".id")) or name.endswith(("ID", "Id"))


def unnamed(position: int) -> str:
    return f"column {position}"


def is_unnamed(name: str) -> bool:
    """Row names, also after pandas or R has read them back and named them."""
    return name in (unnamed(1), "Unnamed: 0", "...1", "__index_level_0__")


def stem(name: str) -> str:
    return plain(name).rstrip("0123456789")


def is_plainly_text(name: str) -> bool:
    return stem(name) in TEXT_WORDS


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
        if len(family) >= (8 if prefix == "dim" else 384)
    ]


def is_long_table(columns: Sequence[str]) -> bool:
    """DLATK's layout, with one row for each person and feature."""
    return {"groupid", "feat"} <= set(map(plain, columns))
