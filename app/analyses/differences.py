"""The paired difference of two scores, as several analyses report it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import Interval
from ..evaluation.metrics import CROSS_VALIDATED
from ..reports.tables import interval_columns

FILE = "differences.csv"


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, on the same rows and folds."""

    first: HeldOut
    second: HeldOut

    @cached_property
    def interval(self) -> Interval:
        """Each row's influence on the difference is the difference of its two influences."""
        paired = self.first.estimate - self.second.estimate
        return paired.interval(self.first.groups, CROSS_VALIDATED)

    @property
    def record(self) -> dict[str, Any]:
        return {
            "first": self.first.features,
            "second": self.second.features,
            "metric": self.first.outcome.metric,
            **interval_columns(self.interval, "difference"),
        }
