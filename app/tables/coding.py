"""Turning a column's answers into numbers or classes, by a stated coding or else by a guess."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError, Remedy
from ..plan.model import Coding
from .answers import Answers, UnusableError
from .cells import as_numbers, label_keys
from .ratings import (
    carried_numbers,
    find_ratings,
    label_words,
    listing,
    own_numbers,
    unknown_order,
    with_other_spellings,
)

MAX_CLASSES = 50  # more different labels than this are names or free answers


class MisfitError(InputError):
    """An answer that its stated coding does not allow. `key` is the part of the coding."""

    key = ""


@dataclass(frozen=True)
class Coded:
    """`values` has numbers, or positions among the coding's classes. NaN is no answer."""

    values: NDArray[np.float64]
    coding: Coding


def code(answers: Answers, stated: Coding, most_classes: int | None = None) -> Coded:
    """The result's coding is complete: reading by it gives the same values, with no guess."""
    if stated.classes:
        return Coded(_stated_classes(answers, stated.classes), stated)
    if stated.kind == "classes":
        numbers = answers.plain_numbers()
        answers.check_suspects(numbers, classes=True)
        return found_classes(answers, numbers, most_classes)
    if stated.kind == "number" or stated.labels or stated.range:
        return code_scores(answers, stated)
    return _guess(answers, most_classes)


def code_scores(answers: Answers, stated: Coding) -> Coded:
    """For answers that must be numbers, as a scale's items must, even if only two differ."""
    if stated.kind == "number" or stated.labels:
        numbers = _stated_numbers(answers, stated.labels)
        coding = replace(stated, kind="number")
    else:
        numbers, coding = _found_numbers(answers, stated)
    _check_scores(answers, numbers, coding)
    return Coded(numbers.to_numpy(), coding)


def _found_numbers(answers: Answers, stated: Coding) -> tuple[pl.Series, Coding]:
    numbers = answers.plain_numbers()
    answers.check_ticks(numbers)
    coding = Coding(kind="number")
    ratings = find_ratings(answers, stated.range, must_be_scores=True)
    if ratings:
        numbers = ratings.numbers
        coding = ratings.coding
    elif answers.are_mostly_words(numbers) and answers.text.count():
        answers.check_suspects(numbers, classes=True)
        raise unknown_order(answers)
    answers.check_words(numbers)
    if stated.range:
        coding = replace(coding, range=stated.range, range_guessed=stated.range_guessed)
    return numbers, coding


def _check_scores(answers: Answers, numbers: pl.Series, coding: Coding) -> None:
    """What a coding allows in so many words is neither a code for no answer nor a slip."""
    answers.check_marks(numbers)
    if coding.range and not coding.range_guessed:
        _check_range(answers, numbers, coding.range)
    elif not set(numbers.drop_nulls()) <= set(coding.labels.values()):
        answers.check_suspects(numbers, classes=False)


def _look_up(keys: pl.Series, numbers: Mapping[str, float] | Mapping[float, float]) -> pl.Series:
    return pl.Series([numbers.get(key) for key in keys], dtype=pl.Float64)


def _stated_numbers(answers: Answers, labels: Mapping[str, float]) -> pl.Series:
    numbers = own_numbers(answers)
    if labels:
        cells = label_keys(answers.text)
        meanings = label_keys(answers.text.replace(dict(answers.meanings)))
        keys = label_keys(pl.Series(list(labels)))
        stated = dict(zip(keys, map(float, labels.values()), strict=True))
        stated = with_other_spellings(stated, cells.drop_nulls().unique().to_list())
        by_label = _look_up(cells, stated)
        by_meaning = _look_up(meanings, stated)
        by_words = _look_up(label_words(answers), stated)
        numbers = by_label.fill_null(by_meaning).fill_null(by_words).fill_null(numbers)
        answers.notes.append(f"scored {listing(labels)}")
    else:
        answers.check_ticks(answers.plain_numbers())
    _check_all_coded(answers, numbers, "labels")
    return numbers


def _stated_classes(answers: Answers, classes: Sequence[str]) -> NDArray[np.float64]:
    """A cell is found by its label, or else by its number: 1, 1.0 and "1 = Ayr" are one class."""
    names = pl.Series(classes)
    shown = answers.text.replace({cell: answers.shown(cell) for cell in answers.meanings})
    ways = [
        (label_keys(shown), label_keys(names)),
        (label_keys(answers.text.replace(dict(answers.meanings))), label_keys(names)),
        (own_numbers(answers), as_numbers(names)),
        (answers.plain_numbers(), carried_numbers(names)),
    ]
    positions = pl.Series([None] * len(shown), dtype=pl.Float64)
    for cells, keys in ways:
        known = {key: float(position) for position, key in enumerate(keys) if key is not None}
        positions = positions.fill_null(_look_up(cells, known))
    _check_all_coded(answers, positions, "classes")
    return positions.to_numpy()


def _check_all_coded(answers: Answers, values: pl.Series, key: str) -> None:
    lacking = values.is_null() & answers.text.is_not_null()
    if not lacking.any():
        return
    if key == "classes":
        advice = "which is not among the plan's classes. Add it there, or correct it."
        raise _misfit(answers, lacking, key, advice)
    advice = "which is not among its stated labels. Correct any slip."
    restate = Remedy("To give all of the labels", "labels", [f"{answers.name}=LOWEST,...,HIGHEST"])
    raise _misfit(answers, lacking, key, advice, restate)


def _check_range(answers: Answers, numbers: pl.Series, limits: tuple[float, float]) -> None:
    low, high = limits
    outside = ((numbers < low) | (numbers > high)).fill_null(False)
    if outside.any():
        advice = f"outside its stated range of {low:g} to {high:g}. Correct any slip."
        given = numbers.drop_nulls().to_numpy()
        wider = f"{answers.name}={min(low, given.min()):.15g},{max(high, given.max()):.15g}"
        widen = Remedy("If the range is wider", "range", [wider])
        raise _misfit(answers, outside, "range", advice, widen)


def _misfit(
    answers: Answers, where: pl.Series, key: str, advice: str, *further: Remedy
) -> MisfitError:
    cell = answers.text.filter(where)[0]
    in_row = answers.error(f"'{answers.name}' holds '{cell[:40]}', {advice}", where)
    # A number such as 9 may be a real score in another column.
    no_answer = f"{answers.name}={cell}" if cell.isdecimal() else cell[:40]
    as_missing = Remedy("If it means no answer", "missing", [no_answer])
    error = MisfitError(in_row.problem, as_missing, *further)
    error.key = key
    return error


def _guess(answers: Answers, most_classes: int | None) -> Coded:
    """Numbers, if most cells are numbers or rating labels, with more than two values."""
    numbers = answers.plain_numbers()
    answers.check_ticks(numbers)
    coding = Coding(kind="number")
    is_nominal = False
    ratings = find_ratings(answers, None, must_be_scores=False)
    if ratings:
        numbers = ratings.numbers
        coding = ratings.coding
    elif answers.nominal:
        is_nominal = set(answers.text.drop_nulls()) <= set(answers.meanings)
    if is_nominal or answers.are_mostly_words(numbers):
        answers.check_suspects(numbers, classes=True)
        return found_classes(answers, numbers, most_classes)
    answers.check_words(numbers)
    _check_scores(answers, numbers, coding)
    if numbers.drop_nulls().n_unique() <= 2:
        return found_classes(answers, numbers, most_classes)
    return Coded(numbers.to_numpy(), coding)


def found_classes(answers: Answers, numbers: pl.Series, most: int | None) -> Coded:
    """The classes that are present, in the order of their numbers or of the alphabet."""
    text = answers.text
    keys = numbers if numbers.count() == text.count() else label_keys(text)  # 1 is 1.0
    cells = pl.DataFrame({"key": keys, "text": text}).drop_nulls()
    distinct = cells.unique("key", keep="first").sort("key")["text"]
    if most is None:
        most = min(MAX_CLASSES, text.count() // 2)  # on average, a class needs two people
    if len(distinct) > max(most, 2):
        raise UnusableError(f"it has {len(distinct)} different labels, too many for classes")
    classes = tuple(map(answers.shown, distinct))
    positions = (keys.rank("dense") - 1).cast(pl.Float64)
    return Coded(positions.to_numpy(), Coding(kind="classes", classes=classes))
