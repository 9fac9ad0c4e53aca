"""Scores with each row's influence on them, from which any interval or difference follows.

A row's *influence* is how far it moves an estimate, to first order. The variance of the estimate is
the sum of the squared influences, which is the delta method or infinitesimal jackknife (Efron and
Tibshirani, 1993, An Introduction to the Bootstrap, chapter 21).
"""

from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Rows
from .student import t_quantile

_LEAST_GROUPS = 3  # fewer would give a t distribution with no mean


@dataclass(frozen=True)
class Interval:
    """A value, and the ends of its 95% interval."""

    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    value: float
    influence: Floats

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference of two estimates from the same rows."""
        return Estimate(self.value - other.value, self.influence - other.influence)

    def among(self, rows: Rows, count: int) -> "Estimate":
        """An estimate from some `rows`, as one from all `count`, of which the rest move nothing."""
        return Estimate(self.value, np.bincount(rows, self.influence, count).astype(float))

    def variance(self, groups: Rows) -> float:
        """Σ over the groups of (their rows' summed influence)² (Liang and Zeger, 1986)."""
        return float((np.bincount(groups, self.influence) ** 2).sum())

    def interval(self, groups: Rows, widening: float = 1.0) -> Interval:
        """value ± widening × t × √(variance × G / (G − 1)), for G groups.

        t has G − 1 degrees of freedom (Cameron and Miller, 2015, Journal of Human Resources 50).
        """
        G = max(len(np.unique(groups[self.influence != 0])), _LEAST_GROUPS)
        error = np.sqrt(self.variance(groups) * G / (G - 1))
        reach = float(widening * t_quantile(G - 1) * error)
        return Interval(self.value, self.value - reach, self.value + reach)


def mean(values: Floats) -> Estimate:
    """A row's influence is its distance from the mean, over n."""
    return Estimate(float(values.mean()), (values - values.mean()) / len(values))


def correlation(first: Floats, second: Floats) -> Estimate:
    """Pearson's r, or 0 if either is constant.

    With both centred and scaled to a length of one, as a and b, r = Σab. A row's influence is
    ab − r (a² + b²) / 2 (Devlin, Gnanadesikan and Kettenring, 1975, Biometrika 62).
    """
    if (first == first[0]).all() or (second == second[0]).all():
        return Estimate(0.0, np.zeros(len(first)))
    a = _centred_to_unit_length(first)
    b = _centred_to_unit_length(second)
    r = float(a @ b)
    return Estimate(r, a * b - r / 2 * (a * a + b * b))


def _centred_to_unit_length(values: Floats) -> Floats:
    centred = values - values.sum() / len(values)
    return np.asarray(centred / np.sqrt(centred @ centred))


def _share_beaten(values: Floats, others: Floats) -> Floats:
    """For each value, the share of the others that lie below it. A tie counts as half."""
    others = np.sort(others)
    below = np.searchsorted(others, values)
    below_or_tied = np.searchsorted(others, values, "right")
    return (below + below_or_tied) / 2 / len(others)


def _auc(observed: Floats, decided: Floats) -> Estimate:
    """The mean share of non-cases that a case outranks (DeLong et al., 1988, Biometrics 44)."""
    influence = np.zeros(len(observed))
    case = observed == 1
    if case.all() or not case.any():
        return Estimate(float("nan"), influence)
    of_cases = mean(_share_beaten(decided[case], decided[~case]))
    of_others = mean(_share_beaten(decided[~case], decided[case]))
    influence[case] = of_cases.influence
    influence[~case] = -of_others.influence
    return Estimate(of_cases.value, influence)


def _macro_f1(observed: Floats, decided: Floats, classes: int) -> Estimate:
    """The mean over the classes of F = 2 × hits / T, where T = members + times chosen.

    A row adds 1 to T of its true class and of its chosen class, which lowers each one's F by F / T.
    If they are the same class, it also adds a hit, which raises F by 2 / T.
    """
    true = observed.astype(int)
    chosen = decided.astype(int)
    hit = true == chosen
    T = np.bincount(true, None, classes) + np.bincount(chosen, None, classes)
    T = np.maximum(T, 1e-12)
    F = 2 * np.bincount(true, hit, classes) / T
    influence = (2 * hit - F[true]) / T[true] - F[chosen] / T[chosen]
    return Estimate(float(F.mean()), influence / classes)


def estimate(outcome: Outcome, rows: Rows, decided: Floats) -> Estimate:
    """Pearson r, AUC or macro F1, whichever suits the outcome."""
    observed = outcome.values[rows]
    if outcome.metric == "f1":
        return _macro_f1(observed, decided, len(outcome.classes))
    if outcome.metric == "auc":
        return _auc(observed, decided)
    return correlation(observed, decided)
