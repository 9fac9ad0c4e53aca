"""Pearson r, AUC and macro F1, with intervals and tests for cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .estimates import Estimate, Interval, estimate
from .learner import Rows
from .summaries import Z95

TITLES = {"r": "Pearson r", "auc": "AUC", "f1": "macro F1"}
# In cross-validation each pair of people counts twice, as each helps to predict the other. With no
# signal that doubles the variance of a score, and textbook intervals are too narrow by √2.
CROSS_VALIDATED = float(np.sqrt(2))
# Part of the people, or of each one's scores, shares less with the training data than all do.
OF_A_PART = 1.15
# A few dozen groups understate how far their rows depend on each other, so half is added.
_FEW_GROUPS = 1.5
_AUC_GRID = np.linspace(0, 1, 10_001)


@dataclass(frozen=True)
class Score(Interval):
    """`p` is the one-sided probability of so high a score by `chance`."""

    chance: float
    p: float


def mean_and_reach(draws: Floats) -> tuple[Floats, Floats]:
    """The mean along the first axis, and how far its 95% interval reaches on each side."""
    return draws.mean(0), Z95 * draws.std(0, ddof=1) / np.sqrt(len(draws))


def decisions(outcome: Outcome, predicted: Floats, train: Rows) -> Floats:
    """What is scored: the number, the second class's log odds, or the class chosen."""
    if outcome.metric == "r":
        return predicted
    if outcome.metric == "auc":
        return predicted[:, 1] - predicted[:, 0]
    # Macro F1 weighs classes alike, so the choice must not favour the common ones.
    counts = outcome.of(train).counts
    handicap = np.where(counts > 0, np.log(np.maximum(counts, 1)), np.inf)
    return np.asarray((predicted - handicap).argmax(1), float)


def score(outcome: Outcome, rows: Rows, decided: Floats) -> float:
    known = np.isfinite(outcome.values[rows])
    return estimate(outcome, rows[known], decided[known]).value


def with_interval(
    outcome: Outcome, rows: Rows, decided: Floats, groups: Rows, widening: float = CROSS_VALIDATED
) -> Score:
    """`groups` says which of the `rows` are not independent."""
    found = estimate(outcome, rows, decided)
    if outcome.metric == "r":
        return fisher(found, groups, widening)
    counts = outcome.of(rows).counts
    widening *= np.sqrt(_design_effect(found, groups))
    if outcome.metric == "auc":
        return _newcombe(found.value, counts, widening)
    return _f1_interval(found, counts, decided, widening)


def _design_effect(found: Estimate, groups: Rows) -> float:
    """How many rows are worth one independent person: variance with groups over that without."""
    independent = (found.influence**2).sum()
    if not independent:
        return 1.0
    excess = max(found.variance(groups) / independent - 1, 0)
    return float(1 + _FEW_GROUPS * excess)


def fisher(found: Estimate, groups: Rows, widening: float) -> Score:
    """Fisher's (1921) interval: atanh r is normal, with a standard error of 1 / √(n − 3).

    n is the number of rows over the design effect, and never less than the number of groups.
    """
    n = max(len(groups) / _design_effect(found, groups), len(np.unique(groups)))
    z = np.arctanh(np.clip(found.value, -1 + 1e-12, 1 - 1e-12))
    error = widening / np.sqrt(max(n - 3, 1))
    low = float(np.tanh(z - Z95 * error))
    high = float(np.tanh(z + Z95 * error))
    return Score(found.value, low, high, chance=0.0, p=_upper_tail(z / error))


def _newcombe(auc: float, counts: Rows, widening: float) -> Score:
    """Every true AUC θ that lies within 1.96 of its own standard errors of the observed one.

    With m and n people in the two classes (Newcombe, 2006, Statistics in Medicine 25, method 5),

        variance = θ(1 − θ) [1 + ((m + n)/2 − 1) ((1 − θ)/(2 − θ) + θ/(1 + θ))] / mn

    DeLong's interval would need the cases to show their own variance, which a few cannot.
    """

    def error(theta: Floats) -> Floats:
        shape = (1 - theta) / (2 - theta) + theta / (1 + theta)
        variance = theta * (1 - theta) * (1 + (counts.sum() / 2 - 1) * shape)
        return np.asarray(widening * np.sqrt(variance / max(counts.prod(), 1)))

    near = np.append(_AUC_GRID[np.abs(auc - _AUC_GRID) <= Z95 * error(_AUC_GRID)], auc)
    p = _upper_tail((auc - 0.5) / float(error(np.array(0.5))))
    return Score(auc, float(near.min()), float(near.max()), chance=0.5, p=p)


def _f1_interval(found: Estimate, counts: Rows, decided: Floats, widening: float) -> Score:
    """By the delta method, but never narrower than it would be if the choices were guesses.

    Say a share a of the n rows are in a class, and it is chosen for a share b. With K classes and
    the weight v = 2 / (K (a + b)), guessing gives a macro F1 with

        mean = Σ v a b,    variance = (Σ v² a b (1 − a − b) + mean²) / n
    """
    n = counts.sum()
    a = counts / n
    b = np.bincount(decided.astype(int), None, len(counts)) / n
    v = 2 / (len(counts) * np.maximum(a + b, 1e-12))
    chance = float(v @ (a * b))
    variance_by_chance = (v**2 @ (a * b * (1 - a - b)) + chance**2) / n
    error = widening * np.sqrt(max((found.influence**2).sum(), variance_by_chance, 1e-12))
    low = float(max(found.value - Z95 * error, 0))
    high = float(min(found.value + Z95 * error, 1))
    return Score(found.value, low, high, chance, p=_upper_tail((found.value - chance) / error))


def _upper_tail(z: float) -> float:
    """Of the standard normal distribution."""
    return math.erfc(z / math.sqrt(2)) / 2


def holm(ps: Sequence[float] | Floats) -> Floats:
    """Holm's (1979) correction: the i-th least of m is multiplied by m − i + 1, keeping order."""
    order = np.argsort(ps)
    multiplied = np.asarray(ps)[order] * np.arange(len(order), 0, -1)
    corrected = np.minimum(np.maximum.accumulate(multiplied), 1)
    return np.asarray(corrected[np.argsort(order)])
