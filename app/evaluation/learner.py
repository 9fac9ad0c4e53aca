"""Training on some people and predicting all, for every outcome at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .logistic import logistic, tune
from .ridge import Decomposition, Line

_MANY = 1200  # from here, people outnumber dimensions enough for float32, at twice the speed
Rows = NDArray[np.intp]
Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Features:
    """With `standardise`, on each training sample. That is for raw embeddings alone."""

    name: str
    values: Floats
    standardise: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.asarray(self.values, np.float64))

    @cached_property
    def coarse(self) -> Floats:
        """Shifted to a mean of zero, which changes no prediction, and leaves more digits."""
        return np.asarray(self.values - self.values.mean(0), np.float32)

    @property
    def k(self) -> int:
        return int(self.values.shape[1])


def predict(
    features: Features, outcomes: Sequence[Outcome], train: Rows, targets: Rows
) -> list[Floats]:
    """For each outcome, the predictions for `targets`: a number, or a logit for each class.

    A person may be in `train` several times. Nothing but `train` is used to scale or tune.
    """
    people, copies = np.unique(train, return_counts=True)
    values = features.coarse if len(people) >= max(_MANY, 1.5 * features.k) else features.values
    sample = Decomposition(values[people], copies.astype(float), features.standardise)

    def apply(line: Line) -> Floats:
        # Copying most rows takes longer than multiplying all.
        most = 4 * len(targets) > len(values)
        return line.predict(values)[targets] if most else line.predict(values[targets])

    numeric = [outcome.values[people] for outcome in outcomes if not outcome.classes]
    columns: Iterator[Floats] = iter(())
    if numeric:
        columns = iter(apply(sample.ridge(np.column_stack(numeric))).T)

    def logits(outcome: Outcome) -> Floats:
        members = np.eye(len(outcome.classes))[outcome.values[people].astype(int)]
        return apply(logistic(sample, members, tune(sample, members)))

    return [logits(outcome) if outcome.classes else next(columns) for outcome in outcomes]


def cohorts(outcomes: Iterable[Outcome]) -> list[tuple[Rows, list[Outcome]]]:
    """Outcomes that the same people have, and that can therefore share every decomposition."""
    groups: dict[bytes, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(np.isnan(outcome.values).tobytes(), []).append(outcome)
    return [(np.flatnonzero(~np.isnan(group[0].values)), group) for group in groups.values()]


def in_parallel(function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """One small fit on each core is faster than all cores on one."""
    with threadpool_limits(1):
        return list(Parallel(n_jobs=-1, prefer="threads")(map(delayed(function), jobs)))
