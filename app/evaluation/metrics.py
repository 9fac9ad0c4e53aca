"""Pearson r, AUC and macro F1, with intervals and tests for cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .estimates import Estimate, Interval, estimate
from .learner import Rows
from .summaries import Z95

TITLES = {"r": "Pearson r", "auc": "AUC", "f1": "macro F1", "r_dis": "disattenuated r"}
# In cross-validation each pair of people counts twice, as each helps to predict the other. With no
# signal that doubles the variance of a score, and textbook intervals are too narrow by √2.
CROSS_VALIDATED = float(np.sqrt(2))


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


def score(outcome: Outcome, people: Rows, decided: Floats) -> float:
    known = np.isfinite(outcome.values[people])
    return estimate(outcome, people[known], decided[known]).value


def _clustering(found: Estimate, groups: Rows) -> float:
    """How many rows are worth one independent person.

    A few dozen groups understate the excess, so half is added to it, as simulations show is needed.
    """
    return 1 + 1.5 * max(found.variance(groups) / ((found.influence**2).sum() or np.inf) - 1, 0)


def fisher(found: Estimate, groups: Rows, widening: float) -> Score:
    people = max(len(groups) / _clustering(found, groups), len(np.unique(groups)))
    z, error = (
        np.arctanh(np.clip(found.value, -1 + 1e-12, 1 - 1e-12)),
        widening / np.sqrt(max(people - 3, 1)),
    )
    low, high = np.tanh([z - Z95 * error, z + Z95 * error])
    return Score(found.value, float(low), float(high), 0.0, float(ndtr(-z / error)))


def with_interval(
    outcome: Outcome, people: Rows, decided: Floats, groups: Rows, widening: float = CROSS_VALIDATED
) -> Score:
    """`groups` says which of the `people` are not independent."""
    found, counts = (
        estimate(outcome, people, decided),
        outcome.of(people).counts if outcome.classes else None,
    )
    if counts is None:
        return fisher(found, groups, widening)
    value, widening = found.value, widening * np.sqrt(_clustering(found, groups))
    if outcome.metric == "auc":
        # Every true AUC that is not too far from this one, by its own variance (Newcombe, 2006).
        # A few cases cannot show their variance, as DeLong's interval needs.
        true = np.linspace(0, 1, 10_001)
        spread = 1 + (len(people) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        errors = widening * np.sqrt(true * (1 - true) * spread / max(counts.prod(), 1))
        near = np.append(true[np.abs(value - true) <= Z95 * errors], value)
        return Score(
            value,
            float(near.min()),
            float(near.max()),
            0.5,
            float(ndtr((0.5 - value) / errors[5000])),
        )
    truths, choices = (
        counts / len(people),
        np.bincount(decided.astype(int), None, len(counts)) / len(people),
    )
    weights = 2 / np.maximum(truths + choices, 1e-12) / len(counts)
    chance = float(weights @ (truths * choices))
    by_chance = weights**2 @ (truths * choices * (1 - truths - choices)) + chance**2
    error = widening * np.sqrt(max((found.influence**2).sum(), by_chance / len(people), 1e-12))
    low, high = np.clip([value - Z95 * error, value + Z95 * error], 0, 1)
    return Score(value, float(low), float(high), chance, float(ndtr((chance - value) / error)))


def holm(ps: Sequence[float] | Floats) -> Floats:
    """Probabilities corrected for their number, by Holm's method."""
    order = np.argsort(ps)
    corrected = np.maximum.accumulate(np.asarray(ps)[order] * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(corrected, 1)[np.argsort(order)])
