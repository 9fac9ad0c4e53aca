"""Accuracy and bias in each group, such as women and men, from the same held-out predictions.

Bias is the mean of predicted minus observed. For two classes, it is of the second's probability.

Cross-validation doubles the variance of a score, because people help to predict each other. A group
that is a share s of the rows is only that share of the training data, so its variance grows by
1 + s. The difference between two groups needs no widening: the pairs of people that lie across the
groups raise both scores alike, which cancels the rest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import Estimate, Interval, estimate, mean
from ..evaluation.learner import Rows
from ..evaluation.metrics import TITLES, with_interval
from ..reports.findings import Analysis, Finding, Result, Table
from ..reports.methods import listing
from ..reports.rendering import amount, interval
from ..reports.tables import interval_columns
from ..tables.outcomes import MIN_CLASS, MIN_PEOPLE, Outcome
from .run import Run

_MOST_IN_A_SENTENCE = 6


@dataclass(frozen=True)
class _Group:
    """Its estimates have an influence for every scored row, so that groups can be subtracted."""

    name: str
    result: Result
    score: Estimate
    bias: Estimate | None  # three or more classes have none


def analyse(run: Run) -> Analysis:
    by = run.sample.by
    if by is None:
        return Analysis()
    findings = [_finding(run, held_out, by) for held_out in run.headlines]
    if not any(finding.results for finding in findings):
        return Analysis(findings)
    methods = (
        f"Accuracy was also computed within each group of {by.name} that had {MIN_PEOPLE} people, "
        "with intervals widened by √(1 + the group’s share)."
    )
    return Analysis(findings, [methods])


def _large_groups(run: Run, held_out: HeldOut, by: Outcome) -> list[_Group]:
    """The largest first."""
    groups = []
    for number in np.argsort(-by.of(held_out.rows).counts, kind="stable"):
        members = np.flatnonzero(by.values[held_out.rows] == number)
        own = held_out.outcome.of(held_out.rows[members])
        rare_class = own.metric == "auc" and own.counts.min() < MIN_CLASS
        if run.sample.people_in(held_out.rows[members]) >= MIN_PEOPLE and not rare_class:
            groups.append(_group(run, held_out, members, by.name, by.classes[number]))
    return groups


def _group(run: Run, held_out: HeldOut, members: Rows, by: str, name: str) -> _Group:
    outcome = held_out.outcome
    rows = held_out.rows[members]
    decided = held_out.decided[members]
    share = len(rows) / len(held_out.rows)
    result = Result(
        title=TITLES[outcome.metric],
        scope=f"{by}: {name}",
        score=with_interval(outcome, rows, decided, held_out.groups[members], (1 + share) ** 0.5),
        people=run.sample.people_in(rows),
        rows=len(rows),
    )
    score = estimate(outcome, rows, decided).among(members, len(held_out.rows))
    if outcome.metric == "f1":
        return _Group(name, result, score, None)
    expected = held_out.predicted[:, 1] if outcome.classes else held_out.predicted
    bias = mean((expected - held_out.observed)[members]).among(members, len(held_out.rows))
    return _Group(name, result, score, bias)


def _finding(run: Run, held_out: HeldOut, by: Outcome) -> Finding:
    name = held_out.outcome.name
    groups = _large_groups(run, held_out, by)
    if not groups:
        return Finding(outcome=name, sentences=[f"No group of {by.name} is large enough to score."])

    largest = groups[0]
    own_rows = []
    difference_rows = []
    records: list[dict[str, Any]] = []
    for group in groups:
        bias = group.bias.interval(held_out.groups) if group.bias else None
        own_rows.append([group.name, f"{group.result.people:,}", *_cells(group.result.score, bias)])
        score_difference = None
        bias_difference = None
        if group is not largest:
            score_difference = (group.score - largest.score).interval(held_out.groups)
            if group.bias and largest.bias:
                bias_difference = (group.bias - largest.bias).interval(held_out.groups)
            label = f"{group.name} minus {largest.name}"
            difference_rows.append([label, "", *_cells(score_difference, bias_difference)])
        record = {
            "group": group.name,
            "people": group.result.people,
            "metric": held_out.outcome.metric,
            **interval_columns(group.result.score, "score"),
            **interval_columns(bias, "bias", "bias_"),
            **interval_columns(score_difference, "score_difference", "score_difference_"),
            **interval_columns(bias_difference, "bias_difference", "bias_difference_"),
        }
        records.append(record)

    return Finding(
        outcome=name,
        results=[group.result for group in groups],
        sentences=[_sentence(by.name, groups)],
        title=f"By {by.name}",
        table=Table(["Group", "People", largest.result.title, "Bias"], own_rows + difference_rows),
        note=(
            "Bias is the mean of predicted minus observed. Any imperfect predictor pulls groups "
            f"with different means towards each other. Groups of under {MIN_PEOPLE} people are "
            "not shown."
        ),
        records={"groups.csv": records},
    )


def _cells(score: Interval, bias: Interval | None) -> list[str]:
    return [interval(score), interval(bias, amount) if bias else ""]


def _sentence(by: str, groups: list[_Group]) -> str:
    figures = [f"{interval(group.result.score)} for {group.name}" for group in groups]
    if len(figures) > _MOST_IN_A_SENTENCE:
        further = len(figures) - _MOST_IN_A_SENTENCE
        figures[_MOST_IN_A_SENTENCE:] = [f"the report has {further} more"]
    return f"By {by}, {groups[0].result.title} is {listing(figures)}."
