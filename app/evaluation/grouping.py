"""Rows that must share a fold, or a model would be tested on people that it has seen.

These guards go by the cells alone, whatever the columns are called.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..errors import InputError, Remedy
from ..reduction.transform import Floats
from ..tables import names
from ..tables.cells import as_numbers, is_plain
from ..tables.outcomes import MIN_PEOPLE, Outcome
from ..tables.shapes import answers
from .crossvalidation import FOLDS
from .learner import Rows
from .sample import Sample

_WIDTH, _BLOCK = 48, 1024
_SAME = 0.02  # of the usual squared distance between two people. Rounding moves a text by .005.


@dataclass(frozen=True)
class Grouping:
    groups: Rows | None
    notes: list[str]
    columns: tuple[str, ...]  # those whose equal values share a fold


def find_groups(sample: Sample, same_fold: Sequence[str] | None) -> Grouping:
    """Unless a plan names the columns that share a fold, they are sought among the unused ones."""
    vectors = sample.embeddings
    outcomes = sample.outcomes
    found = []
    spread = vectors.std(0)
    axes = np.random.default_rng(0).normal(size=(vectors.shape[1], _WIDTH)).astype(np.float32)
    sketch = (vectors - vectors.mean(0)) @ (axes / np.where(spread > 0, spread, 1)[:, None])
    groups, notes = _first_alike(pl.Series(sample.ids)), []
    twins = _twins(sketch.astype(np.float32))
    if repeats := int((groups[twins] != groups).sum()):
        groups = _joined(groups, twins)
        notes.append(
            f"{repeats:,} rows have the same text or embedding as an earlier one, so they "
            "share its fold."
        )
    for column in filter(is_plain, sample.columns):
        if same_fold is not None and column.name not in same_fold:
            continue
        alike = _as_ids(column, sketch, outcomes) if same_fold is None else _first_alike(column)
        if alike is None:
            continue
        if (count := len(np.unique(alike))) < MIN_PEOPLE:
            raise InputError(
                f"'{column.name}' looks like an id, and it names only {count} people.",
                Remedy("If it is something else, such as a site", "control", [column.name]),
            )
        if len(np.unique(joined := _joined(groups, alike))) < len(np.unique(groups)):
            groups = joined
            found.append(column.name)
            notes.append(
                f"'{column.name}' looks like an id of {count:,} people, so rows with the "
                "same value share a fold."
            )
    for outcome in outcomes:
        if (count := len(np.unique(groups[np.isfinite(outcome.values)]))) < FOLDS:
            raise InputError(
                f"'{outcome.name}' has only {count} different people or texts, and "
                f"{FOLDS} are needed."
            )
    return Grouping(groups if len(np.unique(groups)) < len(groups) else None, notes, tuple(found))


def _first_alike(cells: pl.Series) -> Rows:
    """For each row, the first with the same cell. A null is like no other."""
    frame = cells.to_frame("cell").with_row_index()
    first = pl.when(pl.col("cell").is_null()).then("index").otherwise(pl.min("index").over("cell"))
    return frame.select(first).to_series().to_numpy().astype(np.intp)


def _joined(first: Rows, second: Rows) -> Rows:
    """The groups that two groupings link up, each under its first row."""
    groups = first.copy()
    while True:
        before = groups.copy()
        for links in (first, second):
            np.minimum.at(groups, links, groups.copy())
            groups = np.minimum(groups, groups[links])
        if (groups == before).all():
            return groups


def _twins(sketch: Floats) -> Rows:
    """For each row, the first that is as good as the same."""
    half = (sketch**2).sum(1) / 2
    near, found = _SAME * 2 * half.mean(), []
    for start in range(0, len(sketch), _BLOCK):
        stop = start + _BLOCK
        closeness = sketch[start:stop] @ sketch[:stop].T - half[:stop]
        found.append((closeness >= (half[start:stop] - near)[:, None]).argmax(1))
    return np.concatenate(found)


def _within(groups: Rows, Y: Floats) -> tuple[float, float]:
    """The intraclass correlation, and the probability of one so high by chance."""
    from scipy.special import fdtrc

    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    Y, rows, count = Y - Y.mean(0), len(Y), len(sizes)
    if not 1 < count < rows or not (total := (Y**2).sum()):
        return 0.0, 1.0
    between = sum((np.bincount(groups, column) ** 2 / sizes).sum() for column in Y.T)
    ratio = between / (count - 1) / max((total - between) / (rows - count), 1e-12 * total)
    independent = total**2 / ((Y.T @ Y) ** 2).sum()  # how many columns these are worth
    p = fdtrc((count - 1) * independent, (rows - count) * independent, ratio)
    return float((ratio - 1) / (ratio + rows / count - 1)), float(p)


def _as_ids(column: pl.Series, sketch: Floats, outcomes: Sequence[Outcome]) -> Rows | None:
    """Its groups, if an outcome is alike within them and they look like people."""
    cells = column.cast(pl.String).str.strip_chars()
    cells = cells.set(~cells.is_in(answers(cells.drop_nulls()).implode()).fill_null(False), None)
    groups = _first_alike(cells)
    sizes = np.unique(groups, return_counts=True)[1]
    if sizes.max() == 1 or sizes.max() > len(groups) / 4:
        return None
    if names.is_id(column.name) and len(sizes) >= MIN_PEOPLE:
        return groups
    alike = [
        _within(groups[known], values[known, None])
        for outcome in outcomes
        for known, values in [(np.isfinite(outcome.values), outcome.values)]
    ]
    least = 0.1 if len(sizes) >= MIN_PEOPLE else 0.9
    if not any(share >= least and p < 0.001 for share, p in alike):
        return None
    numbers = as_numbers(cells)
    if numbers.count() < cells.count() and cells.drop_nulls().str.contains(r"^\S*\d\S*$").all():
        return groups
    # A score or an age can go with the outcome too. Unlike an id, it goes with the texts only
    # through its amount, and people who share one write no more alike than that explains.
    if numbers.count():
        amount = numbers.rank().fill_null(strategy="mean").to_numpy()
        amount = (amount - amount.mean())[:, None]
        sketch = sketch - amount @ (amount.T @ sketch) / max((amount**2).sum(), 1e-12)
    share, p = _within(groups, sketch)
    return groups if share >= 0.02 and p < 0.001 else None
