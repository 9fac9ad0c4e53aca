"""What columns are usually called."""

import re
from collections import defaultdict
from collections.abc import Sequence

_WHO = ("user", "participant", "person", "subject", "respondent", "author", "speaker")
_NUMBERING = ("id", "code", "number", "no", "nr")
# The surest first: a table with "author" and "id" numbers its messages by "id".
_ID_NAMES = [
    "participantprivateid",  # Gorilla's, which is filled in even where the public one is not
    *(who + ending for ending in _NUMBERING for who in _WHO),
    *(who for who in _WHO if who != "subject"),  # which may be the subject of a message
    "username",
    "prolificpid",
    "prolificid",
    "workerid",
    "pid",
    "uid",
    "subj",
    "subjid",
    "subid",
    "ppt",
    "pptid",
    "ppn",
    "recordid",
    "responseid",
    "id",
    "subject",
    *(f"{who}name" for who in _WHO),
    "groupid",
    "caseid",
    "docid",
    "filename",
]
_GROUPINGS = (
    *("site", "centre", "center", "clinic", "hospital", "school", "classroom", "country"),
    *("region", "lab", "team", "cluster", "pair", "dyad", "couple", "family", "household"),
    *("class", "cohort", "batch", "session"),
)
# What stays the same for one person, so that an id with several must be several people's.
_LASTING = (
    *("site", "centre", "center", "clinic", "hospital", "school", "classroom", "country"),
    *("lab", "university", "cohort", "study", "sample", "group", "team", "sex", "gender"),
    *("pair", "dyad", "couple", "family", "household"),
)
_SPEAKERS = ("speaker", "role", "who", "sender", "talker", "interlocutor")
_INTERVIEWER = re.compile(
    r"(interviewer|therapist|counsell?or|experimenter|moderator|facilitator|assistant|chatbot|bot"
    r"|speaker|spk)\d*"
)
_COUNTING = {"index", "trial", "event", "order", "row", "counter", "sequence", "position"}
_OCCASIONS = {
    *("time", "timepoint", "day", "date", "week", "wave", "session", "beep", "occasion", "phase"),
    *("question", "prompt", "item", "topic", "task", "condition", "block", "trial"),
}
_TEXT_NOUNS = (
    "message",
    "text",
    "post",
    "tweet",
    "body",
    "content",
    "response",
    "answer",
    "essay",
    "comment",
    "transcript",
    "story",
    "freetext",
    "utterance",
    "diary",
    "narrative",
    "selftext",
    "openended",
)
TEXT_WORDS = {*_TEXT_NOUNS, *(f"{noun}s" for noun in _TEXT_NOUNS)}
_ANY_COLUMN = {"question", "qid", "item", "var", "variable", "col", "column", "field"}
_ABOUT_TEXT = {"id", "date", "time", "type", "count", "length", "number", "language", "lang", "url"}
_MOST_WORDS_IN_A_NAME = 3  # more make a question, which may mention a "post" in passing

_DIMENSION = re.compile(
    r"(?:\w+\.(?=dim))?"  # R text puts the variable first, as in texts.Dim1
    r"(?P<prefix>dim|dimension|emb|embedding|e|v|x|feature|)[ _]?"
    r"(?P<number>\d{1,5})"
    r"(?P<suffix>me|_.+|)"  # DLATK's mean, as in 0me, or a text's name, as in Dim1_essay
)
# A questionnaire's items may be V1 to V200, but are never called Dim.
_FEWEST_CALLED_DIM = 8
_FEWEST_CALLED_OTHERWISE = 384  # the width of small sentence encoders


def plain(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def is_id(name: str) -> bool:
    return plain(name) in _ID_NAMES


def id_rank(name: str) -> int:
    return _ID_NAMES.index(plain(name))


def is_surely_id(name: str) -> bool:
    """Unlike "subject" or "group_id", which may name groups of people."""
    return is_id(name) and id_rank(name) <= id_rank("id")


def mentions_id(name: str) -> bool:
    """Such as "workerid_uniq" or "anon_participant_id", which may also be a partner's id."""
    return any(who + "id" in plain(name) for who in (*_WHO, "worker", "prolific"))


def is_grouping(name: str) -> bool:
    """Such as "site", "pair_number" or "therapist_id"."""
    usual = {noun + ending for noun in _GROUPINGS for ending in ("", *_NUMBERING)}
    return plain(name) in usual or ends_in_id(name)


def is_lasting(name: str) -> bool:
    return plain(name) in {noun + end for noun in _LASTING for end in ("", "name", *_NUMBERING)}


def is_speaker(name: str) -> bool:
    return plain(name) in {noun + end for noun in _SPEAKERS for end in ("", "name", "label")}


def is_interviewer(label: str) -> bool:
    """Such as "Therapist", or the "Speaker 2" of a transcription program."""
    return bool(_INTERVIEWER.fullmatch(plain(label)))


def is_counting(name: str) -> bool:
    """Such as "Event Index", but not "participant index"."""
    own = _words(name)
    return bool(own & _COUNTING) and not any(map(is_id, own - {"id"}))


def is_question(name: str) -> bool:
    return bool(_words(name) & {"question", "item", "variable", "prompt", "measure"})


def is_answer(name: str) -> bool:
    """Of the column beside a question's name."""
    return plain(name) in ("response", "responses", "answer", "value", "score", "rating")


def is_occasion(name: str) -> bool:
    """Whether it says when or about what a person wrote."""
    return bool(_words(name) & _OCCASIONS)


def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)  # essayText
    return set(re.findall(r"[a-z]+", spaced.casefold()))


def ends_in_id(name: str) -> bool:
    return name.casefold().endswith(("_id", " id", "-id", ".id")) or name.endswith(("ID", "Id"))


def unnamed(position: int) -> str:
    return f"column {position}"


def is_unnamed(name: str) -> bool:
    """Row names, also after pandas or R has read them back and named them."""
    return name in (unnamed(1), "Unnamed: 0", "...1", "__index_level_0__")


def stem(name: str) -> str:
    return plain(name).rstrip("0123456789")


def are_one_series(columns: Sequence[str]) -> bool:
    """As "week1" and "week2" are. Q1 and Q2 may be any two questions."""
    stems = set(map(stem, columns))
    if len(stems) != 1:
        return False
    (word,) = stems
    return word.isalpha() and len(word) > 1 and word not in _ANY_COLUMN


def is_plainly_text(name: str) -> bool:
    return stem(name) in TEXT_WORDS


def is_text(name: str) -> bool:
    """Whether a short name has a word such as "essay", and is not about one, as "essay date" is."""
    words = _words(name)
    if len(words) > _MOST_WORDS_IN_A_NAME or words & _ABOUT_TEXT:
        return False
    return bool(words & TEXT_WORDS)


def dimension_number(name: str) -> int | None:
    match = _DIMENSION.fullmatch(name.strip().casefold())
    return int(match["number"]) if match else None


def dimension_sets(columns: Sequence[str]) -> list[list[tuple[int, str]]]:
    """Each family of numbered embedding columns, such as Dim1_essay to Dim768_essay, in order."""
    families = defaultdict(list)
    for column in columns:
        match = _DIMENSION.fullmatch(column.strip().casefold())
        if match:
            families[match["prefix"], match["suffix"]].append((int(match["number"]), column))
    found = []
    for (prefix, _), family in families.items():
        fewest = _FEWEST_CALLED_DIM if prefix == "dim" else _FEWEST_CALLED_OTHERWISE
        if len(family) >= fewest:
            found.append(sorted(family))
    return found


def is_long_table(columns: Sequence[str]) -> bool:
    """DLATK's layout, with one row for each person and feature."""
    return {"groupid", "feat"} <= set(map(plain, columns))
