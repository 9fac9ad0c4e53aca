"""Scores with each person's influence on them, from which any interval or difference follows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Rows


@dataclass(frozen=True)
class Interval:
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """`influence` is how far each row moves the value. Its sum of squares is the variance."""

    value: float
    influence: Floats

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence)

    def among(self, rows: Rows, count: int) -> "Estimate":
        """Of some `rows` among `count`, so that it can be set against an estimate of others."""
        return Estimate(self.value, np.bincount(rows, self.influence, count).astype(float))

    def variance(self, groups: Rows) -> float:
        """Rows of one group are not independent, so they count as one."""
        return float((np.bincount(groups, self.influence) ** 2).sum())

    def interval(self, groups: Rows, widening: float = 1.0, most: float = np.inf) -> Interval:
        count = max(len(np.unique(groups[self.influence != 0])), 3)
        reach = stdtrit(count - 1, 0.975) * np.sqrt(self.variance(groups) * count / (count - 1))
        low, high = np.clip(self.value + widening * reach * np.array([-1, 1]), -most, most)
        return Interval(self.value, float(low), float(high))


def mean(values: Floats) -> Estimate:
    return Estimate(float(values.mean()), (values - values.mean()) / len(values))


def correlation(first: Floats, second: Floats) -> Estimate:
    count = len(first)
    if (first == first[0]).all() or (second == second[0]).all():
        return Estimate(0.0, np.zeros(count))
    a, b = first - first.sum() / count, second - second.sum() / count
    a, b = a / np.sqrt(a @ a), b / np.sqrt(b @ b)
    r = float(a @ b)
    return Estimate(r, a * b - r / 2 * (a * a + b * b))


def _beaten(own: Floats, others: Floats) -> Floats:
    """The share of the other class that each person ranks above."""
    others = np.sort(others)
    return (np.searchsorted(others, own) + np.searchsorted(others, own, "right")) / 2 / len(others)


def _auc(truth: Floats, decided: Floats) -> Estimate:
    """DeLong's."""
    influence, yes = np.zeros(len(truth)), truth == 1
    if yes.all() or not yes.any():
        return Estimate(float("nan"), influence)
    cases = mean(_beaten(decided[yes], decided[~yes]))
    influence[yes], influence[~yes] = (
        cases.influence,
        -mean(_beaten(decided[~yes], decided[yes])).influence,
    )
    return Estimate(cases.value, influence)


def _f1(truth: Floats, decided: Floats, classes: int) -> Estimate:
    true, chosen = truth.astype(int), decided.astype(int)
    totals = np.maximum(
        np.bincount(true, None, classes) + np.bincount(chosen, None, classes), 1e-12
    )
    each = 2 * np.bincount(true, true == chosen, classes) / totals
    influence = (2 * (true == chosen) - each[true]) / totals[true] - each[chosen] / totals[chosen]
    return Estimate(float(each.mean()), influence / classes)


def estimate(outcome: Outcome, people: Rows, decided: Floats) -> Estimate:
    """Pearson r, AUC or macro F1, whichever suits the outcome."""
    truth = outcome.values[people]
    if outcome.metric == "f1":
        return _f1(truth, decided, len(outcome.classes))
    return (_auc if outcome.classes else correlation)(truth, decided)
