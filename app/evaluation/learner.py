"""Training on some rows and predicting others, for every outcome at once."""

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

Rows = NDArray[np.intp]  # positions in a sample

# With this many rows, and half as many again as there are features, the axes are well enough
# determined for float32, which is twice as fast.
_FLOAT32_ROWS = 1200
_FLOAT32_ROWS_PER_FEATURE = 1.5


@dataclass(frozen=True)
class Features:
    """What a learner predicts from, with one row for each of a sample's.

    Raw embeddings are to be `standardise`d on each training sample, and reduced features are not.
    Rows that share one of `groups` are never split between training and testing.
    """

    name: str
    values: Floats
    standardise: bool = False
    groups: Rows | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.asarray(self.values, np.float64))

    @cached_property
    def float32(self) -> Floats:
        """Shifted to a mean of zero, which changes no prediction, and leaves more digits."""
        return np.asarray(self.values - self.values.mean(0), np.float32)

    @property
    def k(self) -> int:
        return int(self.values.shape[1])


class Training:
    """The rows that one model learns from. Nothing else is used to scale or tune it.

    A row may be in `train` several times. Unless the fit must be `exact`, as one that is saved
    must, a large one is made in float32.
    """

    def __init__(self, features: Features, train: Rows, exact: bool = False) -> None:
        self.features = features
        self.rows, copies = np.unique(train, return_counts=True)
        self.copies = copies.astype(float)
        large = len(self.rows) >= max(_FLOAT32_ROWS, _FLOAT32_ROWS_PER_FEATURE * features.k)
        self.values = features.float32 if large and not exact else features.values

    def decompose(self, X: Floats) -> Decomposition:
        """Of X, which has one row for each of the training rows."""
        groups = None if self.features.groups is None else self.features.groups[self.rows]
        return Decomposition(X, self.copies, self.features.standardise, groups)

    @computed_once
    def decomposition(self) -> Decomposition:
        """Of the features. Every learner and outcome on these rows shares it."""
        return self.decompose(self.values[self.rows])

    def targets(self, outcome: Outcome) -> Floats:
        """Its `indicators`, in which a gap gets the mean, and so has no pull."""
        targets = indicators(outcome, self.rows)
        known = np.isfinite(outcome.values[self.rows])
        if not known.all():
            copies = self.copies[known]
            targets[~known] = copies @ targets[known] / max(copies.sum(), 1)
        return np.asarray(targets)

    def apply(self, lines: Sequence[Line], rows: Rows) -> list[Floats]:
        """For each line, its predictions for `rows`: a number, or a logit for each class."""
        joined = Line(
            np.hstack([line.slope for line in lines]),
            np.hstack([line.intercept for line in lines]),
        )
        if len(rows) > len(self.values) / 4:  # copying so many takes longer than predicting all
            predicted = joined.predict(self.values)[rows]
        else:
            predicted = joined.predict(self.values[rows])
        ends = np.cumsum([len(line.intercept) for line in lines])
        parts = np.split(predicted, ends[:-1], axis=1)
        return [part[:, 0] if part.shape[1] == 1 else part for part in parts]


def indicators(outcome: Outcome, rows: Rows) -> Floats:
    """A column of 0 and 1 for each class, or the one column of a number."""
    values = outcome.values[rows, None]
    if outcome.classes:
        return np.asarray(values == np.arange(len(outcome.classes)), float)
    return values


Learner = Callable[[Training, Sequence[Outcome]], list[Line]]


def penalised(training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
    """The paper's learners: ridge for numbers, and logistic regression for classes."""
    sample = training.decomposition
    lines = {}
    numeric = [index for index, outcome in enumerate(outcomes) if not outcome.classes]
    if numeric:
        ridge = sample.ridge(np.hstack([training.targets(outcomes[index]) for index in numeric]))
        for column, index in enumerate(numeric):
            lines[index] = ridge.columns(column, column + 1)
    for index, outcome in enumerate(outcomes):
        if outcome.classes:
            targets = training.targets(outcome)
            lines[index] = logistic(sample, targets, tune(sample, targets))
    return [lines[index] for index in range(len(outcomes))]


def predict(
    features: Features,
    outcomes: Sequence[Outcome],
    train: Rows,
    test: Rows,
    learner: Learner = penalised,
) -> list[Floats]:
    training = Training(features, train)
    return training.apply(learner(training, outcomes), test)


def cohorts(outcomes: Iterable[Outcome]) -> list[tuple[Rows, list[Outcome]]]:
    """Outcomes that the same rows have, and that can therefore share every decomposition."""
    found: dict[bytes, tuple[Rows, list[Outcome]]] = {}
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.people):
        rows = np.flatnonzero(np.isfinite(outcome.values))
        found.setdefault(rows.tobytes(), (rows, []))[1].append(outcome)
    return list(found.values())
