"""Which rows are held out together, and which rows predict them."""

from dataclasses import dataclass

import numpy as np

from .learner import Rows

LEAST_FOLDS = 10
# With K folds, the luck of the split moves a score with a variance of about (1/K − 1/n) / n.
# Keeping K × n near this gives small samples an answer as steady as ten folds give 500 people.
_FOLDS_TIMES_ROWS = 5000
# A model that trains on under half of the rows has no need of nine tenths of them. Folds are then
# merged into five or, where a fit is slow, two, to fit fewer models.
_MERGED_FOLDS = 5
_SLOW_FROM_ROWS = 500


@dataclass(frozen=True)
class Folds:
    """For each of `rows`: its fold's number, and its `unit`, whose rows are not independent.

    `trains` has, for each fold, the rows that its model learns from.
    """

    rows: Rows
    numbers: Rows
    units: Rows
    trains: list[Rows]


def renumbered(groups: Rows | None, rows: Rows) -> Rows:
    """The group of each of `rows`, numbered from 0. With no groups, each row is its own."""
    return np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]


def fold_count(rows: int, units: int) -> int:
    """Up to 70 people, each is a fold of their own, and so the seed plays no part."""
    return min(max(_FOLDS_TIMES_ROWS // rows, LEAST_FOLDS), units)


def make_folds(
    rows: Rows,
    groups: Rows | None,
    clusters: Rows | None = None,
    seed: int = 0,
    limit: int | None = None,
) -> Folds:
    """Whole clusters are dealt into folds or, if there are none, whole groups.

    A group can span clusters, as when two pupils at different schools write the same. It is then
    kept out of the training of every fold that holds a part of it. With a `limit`, which is under
    half of the rows, each model trains on only that many, drawn by chance.
    """
    own_groups = renumbered(groups, rows)
    units = own_groups if clusters is None else renumbered(clusters, rows)
    unit_count = int(units.max()) + 1
    if limit is None:
        numbers = _deal(unit_count, fold_count(len(rows), unit_count), seed)[units]
    else:
        numbers = _deal(unit_count, LEAST_FOLDS, seed)[units]
        numbers %= 2 if limit > _SLOW_FROM_ROWS else _MERGED_FOLDS

    random = np.random.default_rng(seed)
    trains = []
    for fold in range(numbers.max() + 1):
        held_out = np.zeros(own_groups.max() + 1, bool)
        held_out[own_groups[numbers == fold]] = True
        train = np.flatnonzero(~held_out[own_groups])
        if limit is not None:  # whole units come or go
            turn = random.permutation(unit_count)[units[train]]
            train = train[np.argsort(turn, kind="stable")][:limit]
        trains.append(rows[train])
    return Folds(rows, numbers, units, trains)


def _deal(units: int, folds: int, seed: int) -> Rows:
    """Each unit's fold, as in scikit-learn's `KFold(folds, shuffle=True, random_state=seed)`.

    They are not stratified by class, so that no outcome has a say in any other's folds.
    """
    numbers = np.empty(units, np.intp)
    order = np.random.RandomState(seed).permutation(units)
    for fold, members in enumerate(np.array_split(order, folds)):
        numbers[members] = fold
    return numbers
