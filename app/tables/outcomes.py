"""Each person's outcomes: numbers, or labels of two or more classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..choices import NO_CODES
from ..errors import InputError, Remedy
from .cells import MISSING, as_numbers, as_text, is_plain, label_keys
from .people import Rows
from .roles import Role
from .source import ROW, Source

MIN_PEOPLE = 20
MIN_CLASS = 5
MAX_CLASSES = 50
_USUAL_CODES = [-9999, -999, -998, -99, -98, -97, -88, -77, -66, -9, -8, -7]
_USUAL_CODES += [77, 88, 97, 98, 99, 777, 888, 998, 999, 9999]


@dataclass(frozen=True)
class Outcome:
    """`values` has NaN where missing. With `classes`, it holds their positions."""

    name: str
    values: NDArray[np.float64]
    classes: tuple[str, ...] = ()

    @property
    def metric(self) -> str:
        return {0: "r", 2: "auc"}.get(len(self.classes), "f1")

    @property
    def people(self) -> int:
        return int(np.isfinite(self.values).sum())

    def as_numeric(self) -> "Outcome":
        """With two classes as the numbers 0 and 1."""
        return Outcome(self.name, self.values)


def read_outcomes(
    rows: Rows,
    places: pl.Series,
    named: bool,
    categorical: Sequence[str],
    missing: Sequence[str],
    notes: list[str],
) -> list[Outcome]:
    """`places` has each person's row, or null. A `named` column must be usable."""
    source, frame, theirs = rows.table.source, rows.frame, rows.ids
    row_numbers, firsts = frame[ROW].gather(places), [rows.first[name] for name in theirs]
    labelled = {rows.table.find(name) for name in categorical}
    outcomes = []
    for column in rows.roles.having(Role.OUTCOME):
        try:
            text = _answers(frame[column], missing, source)
            # A table of messages may repeat a person's outcomes on each of their rows.
            if (differs := text.ne_missing(text.gather(firsts))).any():
                name = theirs[differs.arg_true()[0]]
                raise _UnusableError(f"'{name}' is on several rows, with different values")
            answers = text.gather(places)
            if column not in labelled and NO_CODES not in map(str.lower, missing):
                _check_codes(column, as_numbers(answers), row_numbers, source)
            outcomes.append(
                _outcome(column, answers, row_numbers, column in labelled, notes, source)
            )
        except _UnusableError as reason:
            if named:
                raise source.error(f"'{column}' cannot be evaluated: {reason}.") from None
            notes.append(f"'{column}' is left out: {reason}.")
    if not outcomes:
        raise source.error(" ".join(["no column can be evaluated.", *notes[1:]]))
    return outcomes


class _UnusableError(InputError):
    pass


def _answers(column: pl.Series, missing: Sequence[str], source: Source) -> pl.Series:
    """As text, with null where there is no answer."""
    if not is_plain(column):
        raise _UnusableError("it holds neither numbers nor labels")
    text = as_text(column.alias(""), source).str.strip_chars().str.normalize("NFKC")
    text = text.str.replace(r"^[$€£]? ?(-?[\d.,]+) ?[%€]?$", "$1")
    absent = text.str.to_lowercase().is_in(
        [*MISSING, *{code.lower() for code in missing} - {NO_CODES}]
    )
    codes = as_numbers(text.str.replace(r"(?s) = .*", ""))  # SPSS's classes read "9 = no answer"
    absent |= codes.is_in(as_numbers(pl.Series(missing, dtype=pl.String)).implode())
    return text.set(absent.fill_null(False), None)


def _outcome(
    name: str, text: pl.Series, rows: pl.Series, labelled: bool, notes: list[str], source: Source
) -> Outcome:
    numbers = as_numbers(text)
    choices = text.drop_nulls().filter(text.drop_nulls().str.contains(",", literal=True))
    if choices.n_unique() > 2 and all(map(_is_choice_list, choices)) and not labelled:
        raise _UnusableError(f"values such as {choices[0]} look like several ticked boxes")
    numbers = numbers.set((numbers.abs() > 1e100).fill_null(False), None)
    if not labelled and numbers.count() > text.count() / 2:
        if (odd := numbers.is_null() & text.is_not_null()).any():
            value = text.filter(odd)[0][:40]
            raise source.error(
                f"'{name}' holds numbers, but also '{value}'. Correct it.",
                Remedy("If it means no answer", "missing", [value]),
                Remedy("If these are classes", "categorical", [name]),
                Remedy("To pick other columns", "outcome"),
                row=rows.filter(odd)[0],
            )
        _check_marks(name, text, numbers, rows, source)
        if numbers.drop_nulls().n_unique() > 2:
            return _enough(Outcome(name, numbers.to_numpy()))
    keys = label_keys(text)
    if numbers.count() == text.count():  # 1 and 1.0 are one class
        keys = numbers
    counts = keys.drop_nulls().alias("key").value_counts().sort("key")
    if len(counts) > min(MAX_CLASSES, max(text.count() / 2, 2)):
        raise _UnusableError(f"it has {len(counts)} different labels, too many for classes")
    kept = counts.filter(pl.col("count") >= MIN_CLASS)["key"].to_list()
    if len(kept) < 2:
        raise _UnusableError(f"it needs two values with at least {MIN_CLASS} people each")
    values = np.full(len(text), np.nan)
    for position, key in enumerate(kept):
        values[(keys == key).fill_null(False).to_numpy()] = position
    if rare := text.count() - int(np.isfinite(values).sum()):
        notes.append(f"'{name}': those in classes of under {MIN_CLASS} are left out ({rare}).")
    classes = tuple(text.filter(keys == key)[0] for key in kept)
    return _enough(Outcome(name, values, classes))


def _check_codes(name: str, numbers: pl.Series, rows: pl.Series, source: Source) -> None:
    """One -99 among scores of 0 to 27 can turn a correlation around."""
    coded = numbers.is_in(list(map(float, _USUAL_CODES))).fill_null(False)
    others = numbers.filter(~coded).drop_nulls().to_numpy()
    if len(set(others)) < 2:
        return
    low, high = others.min(), others.max()
    far = (numbers < (0 if low >= 0 else 2 * low - high)) | (numbers > 2 * high - low)
    if (suspect := coded & far).any():
        code = f"{numbers.filter(suspect)[0]:.0f}"
        raise source.error(
            f"'{name}' runs from {low:g} to {high:g}, but also holds {code}.",
            Remedy("If that means no answer", "missing", [code]),
            Remedy("If it is a real value", "missing", [NO_CODES]),
            row=rows.filter(suspect)[0],
        )


def _is_choice_list(cell: str) -> bool:
    parts = cell.split(",")
    return all(len(part) == 1 for part in parts) and parts == sorted(set(parts))


def _check_marks(
    name: str, text: pl.Series, numbers: pl.Series, rows: pl.Series, source: Source
) -> None:
    """1,250 is a thousand times 1.250 in one country, and a thousandth of it in another."""
    for mark in ",.":
        marked = text.str.contains(mark, literal=True).fill_null(False)
        grouped = text.filter(marked).str.contains(rf"^-?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
        # Scores such as 3.125 are common, so a point is in doubt only beside plain hundreds.
        doubt = mark == "," or (numbers.filter(~marked).abs() >= 100).any()
        if marked.any() and grouped.all() and doubt:
            raise source.error(
                f"in '{name}', the '{mark}' of {text.filter(marked)[0]} could mark decimals "
                "or thousands. Save the numbers with a decimal point and no thousands mark.",
                row=rows.filter(marked)[0],
            )


def _enough(outcome: Outcome) -> Outcome:
    if outcome.people < MIN_PEOPLE:
        raise _UnusableError(f"only {outcome.people} people have it, and {MIN_PEOPLE} are needed")
    return outcome
