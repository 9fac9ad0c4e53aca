"""Pearson r, AUC and macro F1, with intervals for cross-validation."""

from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Rows

TITLES = {"r": "Pearson r", "auc": "AUC", "f1": "macro F1", "r_dis": "disattenuated r"}
Z95 = 1.959964
# In cross-validation each pair of people counts twice, as each helps to predict the other. With no
# signal that doubles the variance of a score, and textbook intervals are too narrow by √2.
_REACH = Z95 * np.sqrt(2)


@dataclass(frozen=True)
class Score:
    score: float
    low: float
    high: float
    chance: float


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
    counts = np.bincount(outcome.values[train].astype(int), minlength=len(outcome.classes))
    handicap = np.where(counts > 0, np.log(np.maximum(counts, 1)), np.inf)
    return np.asarray((predicted - handicap).argmax(1), float)


def pearson(truth: Floats, decided: Floats) -> float:
    a, b = truth - truth.mean(), decided - decided.mean()
    size = np.sqrt((a @ a) * (b @ b))
    return float(a @ b / size) if size > 0 else 0.0


def _beaten(own: Floats, others: Floats) -> Floats:
    """The share of the other class that each person ranks above."""
    others = np.sort(others)
    return (np.searchsorted(others, own) + np.searchsorted(others, own, "right")) / 2 / len(others)


def _confusion(truth: Floats, decided: Floats, classes: int) -> Floats:
    cells = np.bincount((truth * classes + decided).astype(int), minlength=classes**2)
    return cells.reshape(classes, classes).astype(float)


def _f1(confusion: Floats) -> Floats:
    totals = np.maximum(confusion.sum(-1) + confusion.sum(-2), 1e-12)
    return np.asarray((2 * np.diagonal(confusion, axis1=-2, axis2=-1) / totals).mean(-1))


def score(outcome: Outcome, people: Rows, decided: Floats) -> float:
    truth = outcome.values[people]
    if outcome.metric == "r":
        return pearson(truth, decided)
    if outcome.metric == "f1":
        return float(_f1(_confusion(truth, decided, len(outcome.classes))))
    if truth.min() == truth.max():
        return float("nan")
    return float(_beaten(decided[truth == 1], decided[truth == 0]).mean())


def with_interval(outcome: Outcome, people: Rows, decided: Floats) -> Score:
    truth, value = outcome.values[people], score(outcome, people, decided)
    if outcome.metric == "r":  # Fisher's z
        centre, reach = np.arctanh(np.clip(value, -1 + 1e-12, 1 - 1e-12)), _REACH
        reach /= np.sqrt(len(truth) - 3)
        return Score(value, float(np.tanh(centre - reach)), float(np.tanh(centre + reach)), 0.0)
    if outcome.metric == "auc":  # DeLong's variance
        yes, no = decided[truth == 1], decided[truth == 0]
        variance = _beaten(yes, no).var(ddof=1) / len(yes) + _beaten(no, yes).var(ddof=1) / len(no)
        chance, fewest = 0.5, min(len(yes), len(no))
    else:  # a bootstrap of people
        confusion = _confusion(truth, decided, len(outcome.classes))
        shares = confusion.ravel() / len(truth)
        draws = np.random.default_rng(0).multinomial(len(truth), shares, 1000)
        variance = _f1(draws.reshape(-1, *confusion.shape).astype(float)).var()
        chance, fewest = float(_f1(np.outer(confusion.sum(1), confusion.sum(0)))), len(truth)
    reach = max(_REACH * np.sqrt(variance), 1 / fewest)  # a perfect score is not a certain one
    return Score(value, max(value - reach, 0.0), min(value + reach, 1.0), chance)
