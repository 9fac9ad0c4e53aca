"""Training on some people and predicting others, for every outcome at once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .logistic import logistic, tune
from .ridge import Decomposition, Line
from .threads import computed_once

_MANY = 1200  # from here, people outnumber dimensions enough for float32, at twice the speed
_FEW_GAPS = 0.1
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Features:
    """With `standardise`, on each training sample. That is for raw embeddings alone.

    Rows that share one of `groups` are never split between training and testing.
    """

    name: str
    values: Floats
    standardise: bool = False
    groups: Rows | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.asarray(self.values, np.float64))

    @cached_property
    def coarse(self) -> Floats:
        """Shifted to a mean of zero, which changes no prediction, and leaves more digits."""
        return np.asarray(self.values - self.values.mean(0), np.float32)

    @property
    def k(self) -> int:
        return int(self.values.shape[1])


class Training:
    """A sample, in which a person may be several times. Nothing else is used to scale or tune."""

    def __init__(self, features: Features, train: Rows, exact: bool = False) -> None:
        self.people, copies = np.unique(train, return_counts=True)
        self.features, self.copies = features, copies.astype(float)
        coarse = len(self.people) >= max(_MANY, 1.5 * features.k) and not exact
        self.values = features.coarse if coarse else features.values

    def decompose(self, X: Floats) -> Decomposition:
        groups = None if self.features.groups is None else self.features.groups[self.people]
        return Decomposition(X, self.copies, self.features.standardise, groups)

    @computed_once
    def sample(self) -> Decomposition:
        return self.decompose(self.values[self.people])

    def targets(self, outcome: Outcome) -> Floats:
        """The numbers, or a column for each class. A gap gets the others' mean, and so no pull."""
        values = outcome.values[self.people, None]
        known = np.isfinite(values[:, 0])
        Y = (values == np.arange(len(outcome.classes))) * 1.0 if outcome.classes else values.copy()
        Y[~known] = self.copies[known] @ Y[known] / max(self.copies[known].sum(), 1)
        return np.asarray(Y)

    def apply(self, lines: Sequence[Line], targets: Rows) -> list[Floats]:
        """For each line, the predictions for `targets`: a number, or a logit for each class."""
        slopes, intercepts = zip(*((line.slope, line.intercept) for line in lines), strict=True)
        joined = Line(np.hstack(slopes), np.hstack(intercepts))
        most = 4 * len(targets) > len(self.values)  # copying most takes longer than multiplying all
        found = (
            joined.predict(self.values)[targets] if most else joined.predict(self.values[targets])
        )
        parts = np.split(found, np.cumsum(list(map(len, intercepts)))[:-1], axis=1)
        return [part[:, 0] if part.shape[1] == 1 else part for part in parts]


Learner = Callable[[Training, Sequence[Outcome]], list[Line]]


def penalised(training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
    """The paper's learners: ridge for numbers, and logistic regression for classes."""
    sample, lines = training.sample, {}
    if numeric := [index for index, outcome in enumerate(outcomes) if not outcome.classes]:
        line = sample.ridge(np.hstack([training.targets(outcomes[index]) for index in numeric]))
        lines = {index: line.column(column) for column, index in enumerate(numeric)}
    for index in set(range(len(outcomes))) - set(numeric):
        members = training.targets(outcomes[index])
        lines[index] = logistic(sample, members, tune(sample, members))
    return [lines[index] for index in range(len(outcomes))]


def predict(
    features: Features,
    outcomes: Sequence[Outcome],
    train: Rows,
    targets: Rows,
    learner: Learner = penalised,
) -> list[Floats]:
    training = Training(features, train)
    return training.apply(learner(training, outcomes), targets)


def cohorts(outcomes: Iterable[Outcome], pool: bool = False) -> list[tuple[Rows, list[Outcome]]]:
    """Outcomes that the same people have, and that can therefore share every decomposition.

    With `pool`, so can outcomes that have a few gaps among the people of another.
    """
    found: list[tuple[NDArray[np.bool_], list[Outcome]]] = []
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.people):
        known = np.isfinite(outcome.values)
        for people, group in found:
            close = pool and outcome.people >= (1 - _FEW_GAPS) * (people | known).sum()
            if close or (people == known).all():
                people |= known
                group.append(outcome)
                break
        else:
            found.append((known, [outcome]))
    return [(np.flatnonzero(people), group) for people, group in found]
