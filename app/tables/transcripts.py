"""Telling a transcript from other documents by its turns, and dividing it among its speakers."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, pairwise

UNNAMED = "unnamed"  # the speaker of whatever stands under no name

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,-]\d{1,3})?"
_STAMP = rf"[\[(#]?{_TIME}[\])#]?"
_NAME = r"(?P<name>[^\W\d_][^:\uff1a\t\[\]!?\"“]{0,59}?)"
_BRACKETED_TIME = re.compile(rf" ?[\[(#]{_TIME}[\])#]")
_LONE_TIME = re.compile(_STAMP)
# The ways of starting a turn. A document keeps to one, and the first that fits is taken.
_WITH_COLON = re.compile(
    rf"(?:{_STAMP}[\s-]{{1,9}})?(?:- |\*\*)?{_NAME}(?:\s{{1,9}}{_STAMP})? ?"
    r"(?:(?<!\d):(?!//)|:(?![\d/])|\uff1a)(?:\*\*)?(?P<words>.*)"
)
_BESIDE_TIME = re.compile(rf"\[?{_NAME}\]?\s{{1,9}}{_STAMP}(?P<words>)")  # Teams, Zoom and Otter
_BRACKETED = re.compile(rf"(?:{_STAMP} )?\[{_NAME}\]:?(?P<words>.*)")
_BEFORE_TAB = re.compile(rf"(?:{_STAMP}\t)?{_NAME}\t(?P<words>.*)")
_ALONE = re.compile(rf"{_NAME}(?<![.,;…])(?P<words>)")  # also a cell of a table in Word
_STYLES = (_WITH_COLON, _BESIDE_TIME, _BRACKETED, _BEFORE_TAB, _ALONE)
_QUESTION_MARKS = ("?", "\uff1f")

_FEWEST_QUESTIONS = 2  # under one name; a single one may be the title of an essay
_MOST_WORDS_IN_A_NAME = 5  # as in "Dr Anna de Vries (guest)"
_LEAST_SHARE_IN_TURNS = 1 / 2  # of the text. A story may quote a conversation near its end.
_LEAST_SHARE_OF_STARTS = 1 / 50  # of the lines, even in long wrapped answers; a blog has fewer
_LEAST_SHARE_OF_NAMES = 1 / 4  # of the lines, where the signs of a conversation are weak


@dataclass(frozen=True)
class Line:
    """One that starts a turn has a `speaker`."""

    speaker: str | None
    words: str


def speakers_in(text: str) -> set[str]:
    """Those who take turns in it. Any other kind of document has none."""
    return {line.speaker for line in _as_turns(_lines(text)) if line.speaker}


def by_speaker(text: str, known: Collection[str]) -> dict[str, str]:
    """Each speaker's words, or nothing if it is no transcript.

    The names that are `known` to be speakers' count even where nobody answers them.
    """
    lines = _lines(text)
    turns = _as_turns(lines, known) or _with_known_speakers(lines, known)
    said = defaultdict(list)
    speaker = UNNAMED
    for line in turns:
        speaker = line.speaker or speaker
        words = _BRACKETED_TIME.sub("", line.words).strip()
        if words:
            said[speaker].append(words)
    return {speaker: "\n".join(words) for speaker, words in said.items()}


def _lines(text: str) -> list[str]:
    stripped = (line.strip() for line in text.split("\n"))
    return [line for line in stripped if line and not _LONE_TIME.fullmatch(line)]


def _as_turns(lines: list[str], known: Collection[str] = ()) -> list[Line]:
    for style in _STYLES:
        marked = _marked(lines, style, known)
        if style is _WITH_COLON:
            marked = _with_unnamed_answers(marked)
        if _is_conversation(marked, style):
            return marked
    return []


def _with_known_speakers(lines: list[str], known: Collection[str]) -> list[Line]:
    for style in _STYLES if known else ():
        marked = _marked(lines, style, known)
        if any(line.speaker in known for line in marked):
            return marked
    return []


def _marked(lines: list[str], style: re.Pattern[str], known: Collection[str]) -> list[Line]:
    """What starts one line only, as "The thing is:" may, must also look like a name."""
    matches = [style.fullmatch(line) for line in lines]
    labels = [_label(match) for match in matches]
    counts = Counter(labels)
    marked = []
    for line, match, label in zip(lines, matches, labels, strict=True):
        recurs = counts[label] > 1 and len(label.split()) <= _MOST_WORDS_IN_A_NAME
        is_marked_as_name = style in (_WITH_COLON, _BESIDE_TIME) and _looks_like_a_name(label)
        if match and (label in known or recurs or is_marked_as_name):
            marked.append(Line(label, match["words"]))
        else:
            marked.append(Line(None, line))
    return marked


def _label(match: re.Match[str] | None) -> str:
    return unicodedata.normalize("NFC", match["name"].strip(" *")) if match else ""


def _looks_like_a_name(label: str) -> bool:
    words = label.split()
    if len(words) == 1:
        return True
    return 0 < len(words) <= _MOST_WORDS_IN_A_NAME and not words[-1].islower()


def _is_conversation(lines: list[Line], style: re.Pattern[str]) -> bool:
    """Somebody speaks again after another, or is answered. A form has each heading once."""
    speakers = [line.speaker for line in lines if line.speaker]
    if len({speaker.casefold() for speaker in speakers}) < 2:
        return False
    if len(speakers) < _LEAST_SHARE_OF_STARTS * len(lines):
        return False
    start = next(index for index, line in enumerate(lines) if line.speaker)
    sizes = [len(line.speaker or "") + len(line.words) for line in lines]
    if sum(sizes[start:]) < _LEAST_SHARE_IN_TURNS * sum(sizes):
        return False
    if style is _ALONE and not _are_names_above_turns(lines):
        return False
    turns = [speaker for speaker, _ in groupby(speakers)]
    if len(turns) > len(set(turns)) or style is _BESIDE_TIME:
        return True
    if len(speakers) < _LEAST_SHARE_OF_NAMES * len(lines):
        return False
    return any(_asks(question) and answer.speaker for question, answer in pairwise(lines))


def _are_names_above_turns(lines: list[Line]) -> bool:
    """Unlike short messages that recur, such as "ok", names are many and each has words below."""
    above_words = [
        line.speaker for line, below in pairwise(lines) if line.speaker and not below.speaker
    ]
    names = [name for name in above_words if not name.islower()]
    return len(names) >= _LEAST_SHARE_OF_NAMES * len(lines)


def _asks(line: Line) -> bool:
    return bool(line.speaker) and line.words.rstrip().endswith(_QUESTION_MARKS)


def _with_unnamed_answers(lines: list[Line]) -> list[Line]:
    """Some transcripts name only the interviewer. What follows each question is then an answer."""
    named = [line for line in lines if line.speaker]
    if len({line.speaker for line in named}) != 1:
        return lines
    answered = sum(_asks(line) and not after.speaker for line, after in pairwise(lines))
    if answered < _FEWEST_QUESTIONS or answered <= len(named) / 2:
        return lines
    return [Line(line.speaker or UNNAMED, line.words) for line in lines]


def opening_speakers(captions: str) -> set[str]:
    """Zoom starts every caption with a name, even where only one person speaks."""
    lines = _lines(captions)
    speakers = [line.speaker for line in _marked(lines, _WITH_COLON, ()) if line.speaker]
    are_most = len(speakers) > len(lines) / 2
    return set(speakers) if are_most else set()
