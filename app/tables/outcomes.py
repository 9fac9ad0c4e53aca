"""Each person's outcomes: numbers, or labels of two or more classes."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .answers import UnusableError

MIN_PEOPLE = 20  # with fewer, a cross-validated score is mostly noise
MIN_CLASS = 5  # with fewer, a training fold may hold next to nobody of the class


@dataclass(frozen=True)
class Outcome:
    """`values` has NaN where missing. With `classes`, it holds their positions."""

    name: str
    values: NDArray[np.float64]
    classes: tuple[str, ...] = ()
    alpha: float | None = None  # Cronbach's, if it is the sum of a scale's items
    against: tuple[str, ...] = ()  # those of its items that run against the others

    @property
    def metric(self) -> str:
        if not self.classes:
            return "r"
        return "auc" if len(self.classes) == 2 else "f1"

    @property
    def people(self) -> int:
        return int(np.isfinite(self.values).sum())

    @property
    def counts(self) -> NDArray[np.intp]:
        known = self.values[np.isfinite(self.values)].astype(int)
        return np.bincount(known, minlength=len(self.classes))

    def as_numeric(self) -> "Outcome":
        """With two classes as the numbers 0 and 1."""
        return Outcome(self.name, self.values)

    def of(self, people: NDArray[np.intp] | NDArray[np.bool_]) -> "Outcome":
        return replace(self, values=self.values[people])

    def without_rare_classes(self, least: int = MIN_CLASS) -> "Outcome":
        if not self.classes:
            return self
        kept = np.flatnonzero(self.counts >= least)
        values = np.where(np.isin(self.values, kept), np.searchsorted(kept, self.values), np.nan)
        if len(kept) < 2:
            raise UnusableError(f"it needs two values with at least {least} people each")
        return replace(self, values=values, classes=tuple(self.classes[i] for i in kept))

    def usable(self) -> "Outcome":
        outcome = self.without_rare_classes()
        if outcome.people < MIN_PEOPLE:
            raise UnusableError(
                f"only {outcome.people} people have it, and {MIN_PEOPLE} are needed"
            )
        if not np.nanstd(outcome.values):
            raise UnusableError("everybody has the same value")
        return outcome
