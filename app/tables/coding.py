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
from .likert import in_order

MAX_CLASSES = 50  # more different labels than this are names or free answers
_NUMBERED = r"^(-?\d+)\s*[-–=:.()]\s*(\p{L}.*?)\)?$"  # such as "1 - Not at all"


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
    if stated.kind == "number" or stated.labels:
        values = _stated_numbers(answers, stated.labels)
        _check_range(answers, values, stated.range)
        return Coded(values, replace(stated, kind="number"))
    guessed = _guess(answers, most_classes)
    if stated.range is None:
        return guessed
    values = as_scores(guessed)
    _check_range(answers, values, stated.range)
    return Coded(values, replace(number_coding(answers, values), range=stated.range))


def as_scores(coded: Coded) -> NDArray[np.float64]:
    """Two classes as their own numbers if they are numbers, and otherwise as 0 and 1."""
    classes = coded.coding.classes
    if len(classes) > 2:
        raise UnusableError("it holds labels whose order is not known")
    numbers = as_numbers(pl.Series(classes, dtype=pl.String))
    if not classes or numbers.has_nulls():
        return coded.values
    scores = np.where(coded.values, numbers[-1], numbers[0])
    return np.where(np.isnan(coded.values), np.nan, scores)


def number_coding(answers: Answers, values: NDArray[np.float64]) -> Coding:
    """The coding that gives these values. Cells that carry their own numbers need no labels."""
    if np.array_equal(_own_numbers(answers).to_numpy(), values, equal_nan=True):
        return Coding(kind="number")
    pairs = pl.DataFrame({"label": label_keys(answers.text), "number": values})
    pairs = pairs.drop_nulls().unique().sort("number", "label")
    return Coding(kind="number", labels=dict(pairs.iter_rows()))


def _leading_numbers(text: pl.Series) -> pl.Series:
    """The 1 of "1 - Not at all"."""
    return text.str.extract(_NUMBERED, 1).cast(pl.Float64, strict=False)


def _own_numbers(answers: Answers) -> pl.Series:
    numbers = answers.plain_numbers()
    if numbers.count() == answers.text.count():
        return numbers
    return numbers.fill_null(_leading_numbers(answers.text))


def _look_up(keys: pl.Series, numbers: Mapping[str, float] | Mapping[float, float]) -> pl.Series:
    return pl.Series([numbers.get(key) for key in keys], dtype=pl.Float64)


def _stated_numbers(answers: Answers, labels: Mapping[str, float]) -> NDArray[np.float64]:
    numbers = _own_numbers(answers)
    if labels:
        keys = label_keys(pl.Series(list(labels)))
        stated = dict(zip(keys, map(float, labels.values()), strict=True))
        meanings = answers.text.replace(dict(answers.meanings))
        by_label = _look_up(label_keys(answers.text), stated)
        by_meaning = _look_up(label_keys(meanings), stated)
        numbers = by_label.fill_null(by_meaning).fill_null(numbers)
        listing = ", ".join(f"{label} = {number:g}" for label, number in labels.items())
        answers.notes.append(f"scored {listing}")
    else:
        answers.check_ticks(answers.plain_numbers())
    _check_all_coded(answers, numbers, "labels")
    answers.check_marks(numbers)
    answers.check_suspects(numbers, classes=False)
    return numbers.to_numpy()


def _stated_classes(answers: Answers, classes: Sequence[str]) -> NDArray[np.float64]:
    """A cell is found by its label, or else by its number: 1, 1.0 and "1 = Ayr" are one class."""
    names = pl.Series(classes)
    shown = answers.text.replace({cell: answers.shown(cell) for cell in answers.meanings})
    ways = [
        (label_keys(shown), label_keys(names)),
        (label_keys(answers.text.replace(dict(answers.meanings))), label_keys(names)),
        (_own_numbers(answers), as_numbers(names)),
        (answers.plain_numbers(), _leading_numbers(names)),
    ]
    positions = pl.Series([None] * len(shown), dtype=pl.Float64)
    for cells, keys in ways:
        known = {key: float(position) for position, key in enumerate(keys) if key is not None}
        positions = positions.fill_null(_look_up(cells, known))
    _check_all_coded(answers, positions, "classes")
    return positions.to_numpy()


def _check_all_coded(answers: Answers, values: pl.Series, key: str) -> None:
    lacking = values.is_null() & answers.text.is_not_null()
    if lacking.any():
        advice = f"which is not among the plan's {key}. Add it there, or correct it."
        raise _misfit(answers, lacking, key, advice)


def _check_range(
    answers: Answers, values: NDArray[np.float64], limits: tuple[float, float] | None
) -> None:
    if limits is None:
        return
    low, high = limits
    outside = pl.Series((values < low) | (values > high))
    if outside.any():
        advice = f"outside the plan's range of {low:g} to {high:g}. Widen that, or correct it."
        raise _misfit(answers, outside, "range", advice)


def _misfit(answers: Answers, where: pl.Series, key: str, advice: str) -> MisfitError:
    cell = answers.text.filter(where)[0][:40]
    in_row = answers.error(f"'{answers.name}' holds '{cell}', {advice}", where)
    error = MisfitError(in_row.problem, Remedy("If it means no answer", "missing", [cell]))
    error.key = key
    return error


def _guess(answers: Answers, most_classes: int | None) -> Coded:
    """Numbers, if most cells are numbers or rating labels, with more than two values."""
    numbers = answers.plain_numbers()
    answers.check_ticks(numbers)
    ratings = _ratings(answers, numbers)
    is_nominal = False
    if ratings is not None:
        numbers = ratings
    elif answers.nominal:
        is_nominal = set(answers.text.drop_nulls()) <= set(answers.meanings)
    if is_nominal or answers.are_mostly_words(numbers):
        answers.check_suspects(numbers, classes=True)
        return found_classes(answers, numbers, most_classes)
    answers.check_words(numbers)
    answers.check_marks(numbers)
    answers.check_suspects(numbers, classes=False)
    if numbers.drop_nulls().n_unique() <= 2:
        return found_classes(answers, numbers, most_classes)
    values = numbers.to_numpy()
    return Coded(values, number_coding(answers, values))


def _ratings(answers: Answers, numbers: pl.Series) -> pl.Series | None:
    """The numbers behind the labels of a rating scale."""
    text = answers.text
    if numbers.count() == text.count() and not answers.meanings:
        return None
    leading = _leading_numbers(text)
    own_numbers = numbers.fill_null(leading)
    if leading.count() and numbers.count():
        return own_numbers
    words = text.str.extract(_NUMBERED, 2).fill_null(text.replace(dict(answers.meanings)))
    keys = label_keys(words)
    order = in_order(keys.drop_nulls().unique().to_list())
    if not order:
        return None
    if own_numbers.count() == text.count():
        return own_numbers
    answers.notes.append(f"scored 1 to {len(order)}, in the order {', '.join(order)}")
    return keys.replace_strict(order, range(1, len(order) + 1), return_dtype=pl.Float64)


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
