"""Ten-fold cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .estimates import Estimate, estimate
from .learner import Features, Learner, Rows, Training, penalised
from .logistic import softmax
from .metrics import Score, decisions, with_interval
from .threads import in_parallel

FOLDS = 10


@dataclass(frozen=True)
class HeldOut:
    """Predictions for people that the model had not seen.

    `predicted` has the number or each class's probability, and `decided` what is scored.
    """

    outcome: Outcome
    features: str
    people: Rows
    groups: Rows
    folds: Rows
    predicted: Floats
    decided: Floats

    @property
    def truth(self) -> Floats:
        return self.outcome.values[self.people]

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.outcome, self.people, self.decided)

    @cached_property
    def score(self) -> Score:
        return with_interval(self.outcome, self.people, self.decided, self.groups)


def groups_of(groups: Rows | None, people: Rows) -> Rows:
    """Each person's group, numbered from 0 in the order of the groups' own numbers."""
    return np.unique(people if groups is None else groups[people], return_inverse=True)[1]


def assign_folds(count: int, seed: int) -> Rows:
    """The folds of scikit-learn's `KFold(10, shuffle=True, random_state=seed)`."""
    folds = np.empty(count, np.intp)
    order = np.random.RandomState(seed).permutation(count)
    for fold, members in enumerate(np.array_split(order, FOLDS)):
        folds[members] = fold
    return folds


def trained_on(people: int) -> int:
    return people - -(-people // FOLDS)


def halvings(people: int) -> list[int]:
    """Smaller training sizes, ascending: half of what a fold leaves, and so on down to 25."""
    return [size for shift in range(20, 0, -1) if (size := trained_on(people) >> shift) >= 25]


def cross_validate(
    features: Features,
    outcomes: Sequence[Outcome],
    people: Rows,
    seed: int = 0,
    samples: int | None = None,
    learners: Mapping[str, Learner] | None = None,
) -> list[HeldOut]:
    """For each learner, each outcome's result.

    With `samples`, each fold's model trains on only that many. So few leave room for one model to
    serve several folds, which are then merged.
    """
    learners, groups = learners or {features.name: penalised}, groups_of(features.groups, people)
    folds, random = assign_folds(groups.max() + 1, seed)[groups], np.random.default_rng(seed)
    if samples and samples <= 0.45 * len(people) + 1:
        folds %= 2 if samples > 500 else 5
    trains = []
    for fold in range(folds.max() + 1):
        rest = np.flatnonzero(folds != fold)
        turn = random.permutation(groups.max() + 1)[groups[rest]]  # whole groups come or go
        trains.append(people[rest[np.argsort(turn, kind="stable")]][:samples])

    def fit(train: Rows) -> list[Floats]:
        training = Training(features, train)
        return training.apply(
            [line for learn in learners.values() for line in learn(training, outcomes)], people
        )

    by_fold = zip(*in_parallel(fit, trains), strict=True)
    return [
        _pooled(outcome, name, people, groups, folds, np.array(next(by_fold)), trains)
        for name in learners
        for outcome in outcomes
    ]


def _pooled(
    outcome: Outcome,
    name: str,
    people: Rows,
    groups: Rows,
    folds: Rows,
    predicted: Floats,
    trains: list[Rows],
) -> HeldOut:
    decided = np.array([decisions(outcome, *pair) for pair in zip(predicted, trains, strict=True)])
    if outcome.metric != "f1":
        # A fold of high scorers leaves a low training mean, so pooling raw predictions gives a
        # negative r by chance. Each model is first given the models' average mean and spread.
        means, spreads = decided.mean(1, keepdims=True), decided.std(1, keepdims=True)
        flat = spreads <= 1e-12 * np.abs(means)
        decided = (decided - means) / np.where(
            flat, np.inf, spreads
        ) * spreads.mean() + means.mean()
    known = np.flatnonzero(np.isfinite(outcome.values[people]))
    held_out = predicted[folds[known], known]
    held_out = softmax(held_out) if outcome.classes else held_out
    own = (people[known], groups[known], folds[known], held_out, decided[folds[known], known])
    return HeldOut(outcome, name, *own)
