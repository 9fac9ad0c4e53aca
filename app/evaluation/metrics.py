"""Pearson r, AUC and macro F1, with intervals and tests for cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .estimates import Estimate, Interval, estimate
from .learner import Rows
from .student import t_quantile, upper_tail
from .summaries import Z95

TITLES = {"r": "Pearson r", "auc": "AUC", "f1": "macro F1"}
# With no signal, a held-out covariance is Σᵢ Σⱼ Kᵢⱼ yᵢ yⱼ, where Kᵢⱼ is the weight of j's outcome
# in i's prediction. K is close to symmetric, so each pair's term comes twice. That doubles the
# variance that textbook intervals assume. With a signal, the excess is smaller, so this errs on the
# wide side.
CROSS_VALIDATED = math.sqrt(2)
_NORMAL = 1e9  # degrees of freedom, for rows that are all independent
_AUC_GRID = np.linspace(0, 1, 10_001)


@dataclass(frozen=True)
class Score(Interval):
    """`p` is two-sided: twice the probability of so high a score by `chance`, and at most 1.

    So it is under .05 just when the 95% interval lies above chance.
    """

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
    dependence = _Dependence.of(found, groups)
    widening *= math.sqrt(dependence.design_effect)
    if outcome.metric == "auc":
        return _newcombe(found.value, counts, widening, dependence.df)
    return _f1_interval(found, counts, decided, widening, dependence.df)


def effective_count(groups: Rows) -> float:
    """How many groups of one size these are worth: (Σm)² / Σm², for sizes m (Kish, 1965)."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes**2).sum())


@dataclass(frozen=True)
class _Dependence:
    """How many rows are worth one independent person, and the degrees of freedom behind that."""

    design_effect: float
    df: float

    @staticmethod
    def of(found: Estimate, groups: Rows) -> "_Dependence":
        """The design effect is the variance with groups over that without, and at least 1.

        With an effective count of G groups, the former is multiplied by G / (G − 1), and has G − 1
        degrees of freedom (Cameron and Miller, 2015, Journal of Human Resources 50).
        """
        G = effective_count(groups)
        if len(groups) == G:
            return _Dependence(1.0, _NORMAL)
        df = max(G - 1, 1)
        independent = (found.influence**2).sum() or np.inf
        return _Dependence(max(found.variance(groups) * (df + 1) / df / independent, 1.0), df)


def _two_sided(t: float, df: float) -> float:
    return min(2 * upper_tail(t, df), 1.0)


def fisher(found: Estimate, groups: Rows, widening: float, spent: float = 0) -> Score:
    """Fisher's (1921) interval: atanh r is normal, with a standard error of 1 / √(n − 3).

    n is the number of rows over the design effect. For a partial r, the share of it that was
    `spent` on covariates does not count (Fisher, 1924, Metron 3).
    """
    dependence = _Dependence.of(found, groups)
    n = len(groups) * (1 - spent) / dependence.design_effect
    z = math.atanh(min(max(found.value, -1 + 1e-12), 1 - 1e-12))
    error = widening / math.sqrt(max(n - 3, 1))
    reach = t_quantile(dependence.df) * error
    p = _two_sided(z / error, dependence.df)
    return Score(found.value, math.tanh(z - reach), math.tanh(z + reach), chance=0.0, p=p)


def _newcombe(auc: float, counts: Rows, widening: float, df: float) -> Score:
    """Every true AUC θ that lies within 1.96 of its own standard errors of the observed one.

    With m and n people in the two classes (Newcombe, 2006, Statistics in Medicine 25, method 5),

        variance = θ(1 − θ) [1 + ((m + n)/2 − 1) ((1 − θ)/(2 − θ) + θ/(1 + θ))] / mn

    DeLong's interval would need the cases to show their own variance, which a few cannot.
    """

    def error(theta: Floats) -> Floats:
        shape = (1 - theta) / (2 - theta) + theta / (1 + theta)
        variance = theta * (1 - theta) * (1 + (counts.sum() / 2 - 1) * shape)
        return np.asarray(widening * np.sqrt(variance / max(counts.prod(), 1)))

    near = np.append(_AUC_GRID[np.abs(auc - _AUC_GRID) <= t_quantile(df) * error(_AUC_GRID)], auc)
    p = _two_sided((auc - 0.5) / float(error(np.array(0.5))), df)
    return Score(auc, float(near.min()), float(near.max()), chance=0.5, p=p)


def _f1_interval(
    found: Estimate, counts: Rows, decided: Floats, widening: float, df: float
) -> Score:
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
    low = float(max(found.value - t_quantile(df) * error, 0))
    high = float(min(found.value + t_quantile(df) * error, 1))
    return Score(found.value, low, high, chance, p=_two_sided((found.value - chance) / error, df))


def holm(ps: Sequence[float] | Floats) -> Floats:
    """Holm's (1979) correction: the i-th least of m is multiplied by m − i + 1, keeping order."""
    order = np.argsort(ps)
    multiplied = np.asarray(ps)[order] * np.arange(len(order), 0, -1)
    corrected = np.minimum(np.maximum.accumulate(multiplied), 1)
    return np.asarray(corrected[np.argsort(order)])
