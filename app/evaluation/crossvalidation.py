"""Cross-validation: each row is predicted by a model that has not seen it, or its group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import product

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .estimates import Estimate, estimate
from .folds import Folds
from .learner import Features, Learner, Rows, Training, penalised
from .logistic import softmax
from .metrics import Score, decisions, with_interval
from .threads import in_parallel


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


def cross_validate(
    features: Features,
    outcomes: Sequence[Outcome],
    folds: Folds,
    learners: Mapping[str, Learner] | None = None,
) -> list[HeldOut]:
    """For each learner, each outcome's predictions."""
    learners = learners or {features.name: penalised}
    if penalised in learners.values() and any(outcome.classes for outcome in outcomes):
        import_module("scipy.optimize")  # now, so that `in_parallel` can limit its threads

    def fit(train: Rows) -> list[Floats]:
        training = Training(features, train)
        lines = [line for learn in learners.values() for line in learn(training, outcomes)]
        return training.apply(lines, folds.rows)

    by_fold = in_parallel(fit, folds.trains)
    return [
        pooled(name, outcome, np.array([predictions[i] for predictions in by_fold]), folds)
        for i, (name, outcome) in enumerate(product(learners, outcomes))
    ]


def pooled(name: str, outcome: Outcome, by_model: Floats, folds: Folds) -> HeldOut:
    """Every fold's model has predicted every row. Each row keeps that of its own fold."""
    pairs = zip(by_model, folds.trains, strict=True)
    decided = np.array([decisions(outcome, predicted, train) for predicted, train in pairs])
    if outcome.metric != "f1":
        decided = on_one_scale(decided)
    scored = np.flatnonzero(np.isfinite(outcome.values[folds.rows]))
    own_fold = folds.numbers[scored]
    predicted = by_model[own_fold, scored]
    return HeldOut(
        outcome=outcome,
        features=name,
        rows=folds.rows[scored],
        groups=folds.units[scored],
        folds=own_fold,
        predicted=softmax(predicted) if outcome.classes else predicted,
        decided=decided[own_fold, scored],
    )


def on_one_scale(by_model: Floats) -> Floats:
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
