"""The paired difference of two scores, as several analyses report it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import Estimate, Interval
from ..evaluation.metrics import CROSS_VALIDATED
from ..reports.tables import interval_columns

FILE = "differences.csv"


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, on the same rows and folds.

    A useless `baseline` scores below chance in cross-validation, because leaving a person out
    tilts its model against them. That is no credit to `first`, so chance then takes its place.
    """

    first: HeldOut
    second: HeldOut
    baseline: bool = True

    @property
    def from_chance(self) -> bool:
        return self.baseline and self.second.score.score < self.second.score.chance

    @cached_property
    def interval(self) -> Interval:
        """Each row's influence on the difference is the difference of its two influences."""
        subtracted = self.second.estimate
        if self.from_chance:
            subtracted = Estimate(self.second.score.chance, 0 * subtracted.influence)
        paired = self.first.estimate - subtracted
        return paired.interval(self.first.groups, CROSS_VALIDATED)

    @property
    def record(self) -> dict[str, Any]:
        return {
            "first": self.first.features,
            "second": self.second.features,
            "metric": self.first.outcome.metric,
            **interval_columns(self.interval, "difference"),
        }
