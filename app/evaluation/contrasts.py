"""What held-out predictions say beyond one score: differences, groups, and change within people."""

from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import MIN_CLASS, Outcome
from .crossvalidation import HeldOut
from .estimates import Estimate, Interval, correlation, estimate, mean
from .learner import Rows
from .metrics import CROSS_VALIDATED, Score, fisher, with_interval

MIN_GROUP = 20
# Part of the people, or of each one's scores, shares less with the training data than the whole
# does. This covers 95% in tests/evaluation/test_simulations.py.
_PARTS = 1.15


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, on the same people."""

    first: str
    second: str
    interval: Interval


def difference(first: HeldOut, second: HeldOut) -> Difference:
    found = (first.estimate - second.estimate).interval(first.groups, CROSS_VALIDATED)
    return Difference(first.features, second.features, found)


@dataclass(frozen=True)
class GroupResult:
    """Bias is the mean of predicted minus observed. Differences are from the largest group."""

    group: str
    people: int
    score: Interval
    bias: Interval | None
    score_difference: Interval | None
    bias_difference: Interval | None


def by_group(run: HeldOut, by: Outcome) -> list[GroupResult]:
    """For each group that is large enough to score, the largest first."""
    outcome, members = run.outcome, by.values[run.people]
    expected = run.predicted[:, 1] if outcome.classes else run.predicted
    results: list[GroupResult] = []
    largest: tuple[Estimate, Estimate] | None = None
    for number in np.argsort(-by.of(run.people).counts, kind="stable"):
        rows = np.flatnonzero(members == number)
        people, groups = run.people[rows], run.groups[rows]
        rare = outcome.metric == "auc" and outcome.of(people).counts.min() < MIN_CLASS
        if len(rows) < MIN_GROUP or rare:
            continue
        score = estimate(outcome, people, run.decided[rows]).among(rows, len(members))
        bias = mean(expected[rows] - run.truth[rows]).among(rows, len(members))
        signed = outcome.metric != "f1"
        results.append(
            GroupResult(
                by.classes[number],
                len(rows),
                with_interval(outcome, people, run.decided[rows], groups, _PARTS),
                bias.interval(run.groups) if signed else None,
                (score - largest[0]).interval(run.groups, _PARTS) if largest else None,
                (bias - largest[1]).interval(run.groups) if largest and signed else None,
            )
        )
        largest = largest or (score, bias)
    return results


def within_and_between(run: HeldOut, persons: Rows) -> dict[str, Score]:
    """Whether predictions follow each person's ups and downs, and whether they order people."""
    _, first, own, sizes = np.unique(persons[run.people], True, True, True)

    def means(values: Floats) -> Floats:
        return np.asarray(np.bincount(own, values) / sizes)

    between = correlation(means(run.truth), means(run.decided))
    found = {"r_between": fisher(between, run.groups[first], CROSS_VALIDATED)}
    rows = sizes[own] > 1
    truth, decided = ((values - means(values)[own])[rows] for values in (run.truth, run.decided))
    if rows.any() and np.abs(truth).max() > 1e-9 * np.abs(run.truth).max():
        found["r_within"] = fisher(correlation(truth, decided), run.groups[rows], _PARTS)
    return found
