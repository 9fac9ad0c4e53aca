"""Each person's outcomes: numbers, or labels of two or more classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from .cells import as_numbers, as_text, check_unique, read_ids
from .delimited import ROW
from .source import Source
from .table import NO_ID, open_table

MIN_PEOPLE = 20
MIN_CLASS = 5
MAX_CLASSES = 50
_MISSING = ["", ".", "-", "na", "n/a", "#n/a", "nan", "null", "#null!", "<na>"]


@dataclass(frozen=True)
class Outcome:
    """`values` has NaN where missing. With `classes`, it holds their positions."""

    name: str
    values: NDArray[np.float64]
    classes: tuple[str, ...] = ()

    @property
    def metric(self) -> str:
        return {0: "r", 2: "auc"}.get(len(self.classes), "f1")


@dataclass(frozen=True)
class Outcomes:
    outcomes: list[Outcome]
    notes: list[str]


def read_outcomes(
    source: Source,
    ids: Sequence[str],
    usable: Iterable[bool],
    categorical: Sequence[str] = (),
    missing: Sequence[str] = (),
) -> Outcomes:
    """The outcomes of `ids` in their order, missing for those without `usable` text."""
    table = open_table(source)
    frame, id_column = table.whole(), table.id_column()
    if id_column:
        theirs = read_ids(frame, id_column, source).to_list()
    elif source.id_column == NO_ID or all(name.isdigit() for name in ids):
        theirs = _positions(len(frame), ids, source)
    else:
        raise source.error(f"no id column was found; name it. {table.listing()}")
    columns = [table.find(name) for name in source.columns] or [
        column for column in table.columns if column != id_column
    ]
    frame, theirs = _one_row_each(frame, theirs, columns, source)
    rows = {name: row for row, name in enumerate(theirs)}
    places = [rows.get(name, -1) if used else None for name, used in zip(ids, usable, strict=True)]
    unlabelled = places.count(-1)
    places = [None if place == -1 else place for place in places]
    matched = len(places) - places.count(None)
    if matched < MIN_PEOPLE:
        raise source.error(
            f"only {matched} of its ids belong to people with texts, and {MIN_PEOPLE} are needed. "
            f"Its ids look like {theirs[:3]}, and the texts' like {list(ids[:3])}."
        )
    notes = [
        f"{matched:,} people have both texts and a row of outcomes; {unlabelled:,} have "
        f"only texts and {len(rows) - matched:,} only outcomes."
    ]
    frame = frame.select(pl.all().gather(pl.Series(places)))
    labelled = {table.find(name) for name in categorical}
    outcomes = []
    for column in columns:
        text = as_text(frame[column], source).str.strip_chars().str.normalize("NFKC")
        absent = text.str.to_lowercase().is_in([*_MISSING, *(code.lower() for code in missing)])
        absent |= as_numbers(text).is_in(as_numbers(pl.Series(missing, dtype=pl.String)).implode())
        text = text.set(absent.fill_null(False), None)
        try:
            outcomes.append(_outcome(text, frame[ROW], column in labelled, notes, source))
        except _UnusableError as reason:
            if source.columns:
                raise source.error(f"'{column}' cannot be evaluated: {reason}.") from None
            notes.append(f"'{column}' is left out: {reason}.")
    if not outcomes:
        raise source.error(" ".join(["no column can be evaluated.", *notes[1:]]))
    return Outcomes(outcomes, notes)


class _UnusableError(InputError):
    pass


def _positions(count: int, ids: Sequence[str], source: Source) -> list[str]:
    numbers = [str(number) for number in range(1, count + 1)]
    if list(ids) != numbers and source.id_column != NO_ID:
        raise source.error(
            f"it has no id column, and its {count} rows cannot be paired with {len(ids)} people. "
            "Add the ids to both files."
        )
    return numbers


def _one_row_each(
    frame: pl.DataFrame, ids: list[str], columns: list[str], source: Source
) -> tuple[pl.DataFrame, list[str]]:
    """A table of messages may repeat a person's outcomes on each of their rows."""
    first = frame.select(
        pl.struct(pl.Series("\0id", ids), *columns).is_first_distinct()
    ).to_series()
    ids = pl.Series(ids).filter(first).to_list()
    check_unique(ids, set(), source)
    return frame.filter(first), ids


def _outcome(
    text: pl.Series, rows: pl.Series, labelled: bool, notes: list[str], source: Source
) -> Outcome:
    name, numbers = text.name, as_numbers(text)
    numbers = numbers.set(numbers.is_infinite().fill_null(False), None)
    if not labelled and numbers.count() > text.count() / 2:
        if (odd := numbers.is_null() & text.is_not_null()).any():
            value = text.filter(odd)[0][:40]
            raise source.error(
                f"'{name}' holds numbers, but also '{value}'. Correct it, or if it means no "
                f'answer, pass --missing "{value}".',
                rows.filter(odd)[0],
            )
        _check_marks(text, numbers, rows, source)
        if numbers.drop_nulls().n_unique() > 2:
            return _enough(Outcome(name, numbers.to_numpy()))
    keys = text.str.to_lowercase().str.strip_chars_end(".")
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
        notes.append(f"'{name}': {rare} people in classes of under {MIN_CLASS} are left out.")
    classes = tuple(text.filter(keys == key)[0] for key in kept)
    return _enough(Outcome(name, values, classes))


def _check_marks(text: pl.Series, numbers: pl.Series, rows: pl.Series, source: Source) -> None:
    """1,250 is a thousand times 1.250 in one country, and a thousandth of it in another."""
    for mark in ",.":
        marked = text.str.contains(mark, literal=True).fill_null(False)
        grouped = text.filter(marked).str.contains(rf"^-?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
        # Scores such as 3.125 are common, so a point is in doubt only beside plain hundreds.
        doubt = mark == "," or (numbers.filter(~marked).abs() >= 100).any()
        if marked.any() and grouped.all() and doubt:
            raise source.error(
                f"in '{text.name}', the '{mark}' of {text.filter(marked)[0]} could mark decimals "
                "or thousands. Save the numbers with a decimal point and no thousands mark.",
                rows.filter(marked)[0],
            )


def _enough(outcome: Outcome) -> Outcome:
    if (count := int(np.isfinite(outcome.values).sum())) < MIN_PEOPLE:
        raise _UnusableError(f"only {count} people have it, and {MIN_PEOPLE} are needed")
    return outcome
