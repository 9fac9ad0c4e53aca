"""Whether predictions follow each person's ups and downs, and whether they order people.

Write ȳ and p̄ for a person's mean outcome and mean prediction. The r *between* people correlates
those means. The r *within* people correlates y − ȳ with p − p̄ over all rows, which is the repeated
measures correlation of Bland and Altman (1995, BMJ 310).
"""

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import correlation
from ..evaluation.learner import Rows
from ..evaluation.metrics import CROSS_VALIDATED, OF_A_PART, Score, fisher
from ..reduction.transform import Floats
from ..reports.findings import Analysis, Finding, Result
from ..reports.rendering import interval
from .run import Run


def analyse(run: Run) -> Analysis:
    ordered = [held_out for held_out in run.headlines if held_out.outcome.metric != "f1"]
    if not (run.plan.repeated and ordered):
        return Analysis()
    findings = [_finding(run, held_out) for held_out in ordered]
    methods = "We also correlated people’s mean predictions with their mean outcomes"
    if any(len(finding.results) > 1 for finding in findings):
        methods += ", and each row’s deviations from those means"
    return Analysis(findings, [f"{methods}."])


def _finding(run: Run, held_out: HeldOut) -> Finding:
    persons = np.unique(run.sample.persons[held_out.rows], return_inverse=True)[1]

    def result(metric: str, scope: str, score: Score, rows: Rows) -> Result:
        return Result(
            title="Pearson r",
            scope=scope,
            score=score,
            people=len(np.unique(persons[rows])),
            rows=len(rows),
            features=held_out.features,
            metric=metric,
        )

    first_rows = np.unique(persons, return_index=True)[1]
    observed_means = _means(held_out.observed, persons)
    predicted_means = _means(held_out.decided, persons)
    r = correlation(observed_means, predicted_means)
    between = fisher(r, held_out.groups[first_rows], CROSS_VALIDATED)
    results = [result("r_between", "between people", between, first_rows)]
    sentences = [f"Between people’s means, r is {interval(between)}."]

    rows = np.flatnonzero(np.bincount(persons)[persons] > 1)
    observed = (held_out.observed - observed_means[persons])[rows]
    predicted = (held_out.decided - predicted_means[persons])[rows]
    rounding = 1e-9 * np.abs(held_out.observed).max()
    if np.abs(observed).max(initial=0) > rounding:
        within = fisher(correlation(observed, predicted), held_out.groups[rows], OF_A_PART)
        results.append(result("r_within", "within people", within, rows))
        sentences.append(f"Within people, r is {interval(within)}.")
    return Finding(outcome=held_out.outcome.name, results=results, sentences=sentences)


def _means(values: Floats, persons: Rows) -> Floats:
    return np.asarray(np.bincount(persons, values) / np.bincount(persons))
