"""Cross-validation: each row is predicted by a model that has not seen it, or its group."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .estimates import Estimate, estimate
from .learner import Features, Learner, Rows, Training, penalised
from .logistic import softmax
from .metrics import Score, decisions, with_interval
from .threads import in_parallel

FOLDS = 10
# A model that trains on half of what a fold leaves, or less, has no need of nine tenths of the
# rows. Folds are then merged into five or, where a fit is slow, two, to fit fewer models.
_HALF_OF_A_FOLDS_TRAINING = 0.45
_SLOW_FROM_ROWS = 500


@dataclass(frozen=True)
class HeldOut:
    """One learner's predictions of one outcome, for `rows` that its model had not seen.

    `predicted` has the number or each class's probability, and `decided` what is scored. Rows with
    the same number in `groups` are not independent.
    """

    outcome: Outcome
    features: str
    rows: Rows
    groups: Rows
    folds: Rows
    predicted: Floats
    decided: Floats

    @property
    def observed(self) -> Floats:
        return self.outcome.values[self.rows]

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.outcome, self.rows, self.decided)

    @cached_property
    def score(self) -> Score:
        return with_interval(self.outcome, self.rows, self.decided, self.groups)


def groups_of(groups: Rows | None, rows: Rows) -> Rows:
    """The group of each of `rows`, numbered from 0. With no groups, each row is its own."""
    return np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]


def assign_folds(count: int, seed: int) -> Rows:
    """The folds of scikit-learn's `KFold(10, shuffle=True, random_state=seed)`.

    They are not stratified by class, so that no outcome has a say in any other's folds.
    """
    folds = np.empty(count, np.intp)
    order = np.random.RandomState(seed).permutation(count)
    for fold, members in enumerate(np.array_split(order, FOLDS)):
        folds[members] = fold
    return folds


def trained_on(rows: int) -> int:
    """How many of so many rows are left when the largest fold is held out."""
    return rows - math.ceil(rows / FOLDS)


def cross_validate(
    features: Features,
    outcomes: Sequence[Outcome],
    rows: Rows,
    seed: int = 0,
    limit: int | None = None,
    learners: Mapping[str, Learner] | None = None,
) -> list[HeldOut]:
    """For each learner, each outcome's predictions. All of them have the same folds.

    With a `limit`, each fold's model trains on only that many rows, drawn by chance.
    """
    learners = learners or {features.name: penalised}
    groups = groups_of(features.groups, rows)
    folds = assign_folds(groups.max() + 1, seed)[groups]
    if limit and limit <= _HALF_OF_A_FOLDS_TRAINING * len(rows) + 1:  # a row, for rounding
        folds %= 2 if limit > _SLOW_FROM_ROWS else 5
    trains = [rows[train][:limit] for train in _shuffled_training_rows(folds, groups, seed)]

    def fit(train: Rows) -> list[Floats]:
        training = Training(features, train)
        lines = [line for learn in learners.values() for line in learn(training, outcomes)]
        return training.apply(lines, rows)

    def pooled(name: str, outcome: Outcome, by_model: Floats) -> HeldOut:
        """Every model has predicted every row. Each row keeps that of the model that lacked it."""
        decided = np.array(
            [decisions(outcome, *pair) for pair in zip(by_model, trains, strict=True)]
        )
        if outcome.metric != "f1":
            decided = _on_one_scale(decided)
        scored = np.flatnonzero(np.isfinite(outcome.values[rows]))
        predicted = by_model[folds[scored], scored]
        return HeldOut(
            outcome=outcome,
            features=name,
            rows=rows[scored],
            groups=groups[scored],
            folds=folds[scored],
            predicted=softmax(predicted) if outcome.classes else predicted,
            decided=decided[folds[scored], scored],
        )

    by_fold = in_parallel(fit, trains)
    return [
        pooled(name, outcome, np.array([predictions[i] for predictions in by_fold]))
        for i, (name, outcome) in enumerate(product(learners, outcomes))
    ]


def _shuffled_training_rows(folds: Rows, groups: Rows, seed: int) -> list[Rows]:
    """For each fold, the rows outside it. They are shuffled by whole groups, ready to be cut."""
    random = np.random.default_rng(seed)
    trains = []
    for fold in range(folds.max() + 1):
        outside = np.flatnonzero(folds != fold)
        turn = random.permutation(groups.max() + 1)[groups[outside]]
        trains.append(outside[np.argsort(turn, kind="stable")])
    return trains


def _on_one_scale(by_model: Floats) -> Floats:
    """Give every fold's model the same mean and spread, before their predictions are pooled.

    A fold of high scorers leaves a low training mean, so pooled raw predictions correlate
    negatively with an outcome that they know nothing of (Parker, Günter and Bedo, 2007, BMC
    Bioinformatics 8). `by_model` has each model's predictions p for all the rows. With their mean
    m and standard deviation s, and the averages m̄ and s̄ of those over the models,

        p′ = m̄ + s̄ (p − m) / s

    This uses the held-out rows' embeddings, and none of their outcomes, so it cannot raise a score
    by chance. Most of the rows behind s are the model's own, on which it spreads more than on new
    ones. That holds for every model alike, and only the ratios of their spreads count.
    """
    m = by_model.mean(1, keepdims=True)
    s = by_model.std(1, keepdims=True)
    constant = s <= 1e-12 * np.abs(m)  # but for rounding
    standard = (by_model - m) / np.where(constant, np.inf, s)
    return np.asarray(m.mean() + s.mean() * standard)
