"""The numbers of rating labels, such as "Agree" or "Several days (1)", when none are stated."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ..errors import Remedy, quoted
from ..plan.model import Coding
from .answers import Answers, UnusableError
from .cells import label_keys
from .degrees import are_degrees, in_order
from .likert import AnswerScale, scales_holding

Range = tuple[float, float]

_NUMBER_FIRST = r"^\(?(-?\d+)\s*[-–=:.()]\s*(\p{L}.*?)\)?$"  # such as "1 - Not at all"
_NUMBER_LAST = r"^(\p{L}.*?)\s*[(\[](-?\d+)[)\]]$"  # such as "Several days (1)"
_ANSWER_CODE = re.compile(r"AO\d+|A\d")  # LimeSurvey's, which say nothing of what was asked
_FEWEST_LABELS = 3  # two labels are classes, which need no order
_MOST_LABELS = 11  # those of a scale from 0 to 10. More may be names, which no note may quote.


@dataclass(frozen=True)
class Ratings:
    numbers: pl.Series
    coding: Coding


def carried_numbers(text: pl.Series) -> pl.Series:
    """The 1 of "1 - Not at all" or of "Several days (1)"."""
    first = text.str.extract(_NUMBER_FIRST, 1)
    last = text.str.extract(_NUMBER_LAST, 2)
    return first.fill_null(last).cast(pl.Float64, strict=False)


def own_numbers(answers: Answers) -> pl.Series:
    """Of the cells that are numbers, or that carry one."""
    numbers = answers.plain_numbers()
    if numbers.count() == answers.text.count():
        return numbers
    return numbers.fill_null(carried_numbers(answers.text))


def find_ratings(answers: Answers, stated: Range | None, must_be_scores: bool) -> Ratings | None:
    """None if the cells are plain numbers, or labels that are not known to be ratings."""
    cells = answers.text.count()
    plain = answers.plain_numbers().count()
    if plain == cells and not answers.meanings:
        return None
    words = label_words(answers)
    labels = words.drop_nulls().unique().to_list()
    numbers = own_numbers(answers)
    only_some_are_worded = 0 < plain < numbers.count()  # as in "1 - Not at all", 2, 3
    if only_some_are_worded:
        return Ratings(numbers, Coding(kind="number"))
    if len(labels) < _FEWEST_LABELS and not must_be_scores:
        return None
    if numbers.count() < cells:
        return _by_their_words(answers, words, stated)
    if must_be_scores or scales_holding(labels) or in_order(labels) or are_degrees(labels):
        return Ratings(numbers, _coding_of_own_numbers(words, numbers))
    return None


def with_other_spellings(stated: Mapping[str, float], present: Sequence[str]) -> dict[str, float]:
    """A stated step that nobody chose under that name may be spelt otherwise in these data."""
    numbers = dict(stated)
    for scale in scales_holding(stated):
        if len(scale.steps) == len(stated) and scale.holds(present):
            of_step = {scale.numbers[label]: number for label, number in stated.items()}
            numbers |= {label: of_step[scale.numbers[label]] for label in present}
            break
    return numbers


def are_standard(labels: Mapping[str, float]) -> bool:
    """Whether these are a whole standard scale, with its own numbers."""
    return any(scale.spelt_as(labels) == labels for scale in scales_holding(labels))


def check_not_ratings(answers: Answers, labels: Sequence[str]) -> None:
    """To score ratings as unordered classes would waste their order, and in silence."""
    if not _FEWEST_LABELS <= len(labels) <= _MOST_LABELS:
        return
    if _are_answer_codes(labels) or are_degrees([label.lower() for label in labels]):
        raise unknown_order(answers, Remedy("If they have no order", "categorical", [answers.name]))


def unknown_order(answers: Answers, *further: Remedy) -> UnusableError:
    cells = answers.text.drop_nulls()
    labels = sorted(cells.filter(label_keys(cells).is_first_distinct()))
    if len(labels) > _MOST_LABELS:
        return UnusableError(f"it has {len(labels)} different labels, too many for ratings")
    if _are_answer_codes(labels):
        remedy = Remedy("If that is their order", "labels", [f"{answers.name}={','.join(labels)}"])
    else:
        remedy = Remedy("To give their order", "labels", [f"{answers.name}=LOWEST,...,HIGHEST"])
    return UnusableError(
        f"the order of its labels is not known: {quoted(labels)}", remedy, *further
    )


def listing(labels: Mapping[str, float]) -> str:
    return ", ".join(f"{label} = {number:g}" for label, number in labels.items())


def _are_answer_codes(labels: Sequence[str]) -> bool:
    return all(map(_ANSWER_CODE.fullmatch, labels))


def label_words(answers: Answers) -> pl.Series:
    """Each cell's label as lower-case words, without any number that it carries."""
    text = answers.text.replace(dict(answers.meanings))
    after_number = text.str.extract(_NUMBER_FIRST, 2)
    before_number = text.str.extract(_NUMBER_LAST, 1)
    words = after_number.fill_null(before_number).fill_null(text)
    # Programs write stronglyAgree, or strongly_agree.
    return label_keys(words.str.replace_all(r"([a-z])(?:_|([A-Z]))", "$1 $2"))


def _by_their_words(answers: Answers, words: pl.Series, stated: Range | None) -> Ratings | None:
    present = words.drop_nulls().unique().to_list()
    scales = scales_holding(present)
    order = in_order(present)
    if stated:  # it says how many steps there are, and what the first one counts
        scales = [replace(scale, first=stated[0]) for scale in scales]
        scales = [scale for scale in scales if scale.range == stated]
    first = stated[0] if stated else 1
    if scales:
        labels = scales[0].spelt_as(present)
        doubt = _doubt_among(scales, present)
    elif order and stated in (None, (first, first + len(order) - 1)):
        labels = {label: first + position for position, label in enumerate(order)}
        doubt = "they are no standard scale, so a step that nobody chose is not counted"
    else:
        return None
    answers.notes.append(f"scored {listing(labels)}")
    if doubt:
        answers.notes.append(
            f"{doubt} (to change that, set labels to {answers.name}=LOWEST,...,HIGHEST)"
        )
    numbers = words.replace_strict(labels, return_dtype=pl.Float64)
    return Ratings(numbers, Coding(kind="number", labels=labels))


def _doubt_among(scales: Sequence[AnswerScale], present: Sequence[str]) -> str:
    def coding(scale: AnswerScale) -> tuple[object, ...]:
        return scale.range, *(scale.numbers[label] for label in present)

    if len(set(map(coding, scales))) == 1:
        return ""
    return "these labels fit several standard scales, and the shortest was taken"


def _coding_of_own_numbers(words: pl.Series, numbers: pl.Series) -> Coding:
    """With the range of the standard scale whose steps the numbers follow, up or down."""
    pairs = pl.DataFrame({"word": words, "number": numbers}).drop_nulls().unique().rows()
    ranges = []
    for scale in scales_holding({word for word, _ in pairs}):
        for direction in (1, -1):
            shifts = {number - direction * scale.numbers[word] for word, number in pairs}
            if len(shifts) == 1:
                shift = shifts.pop()
                ends = [shift + direction * end for end in scale.range]
                ranges.append((min(ends), max(ends)))
    if not ranges:
        return Coding(kind="number")
    return Coding(kind="number", range=ranges[0], range_guessed=len(set(ranges)) > 1)
