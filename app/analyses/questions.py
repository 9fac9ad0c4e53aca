"""Which of several open questions predicts best, among the people who answered all of them."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ..evaluation.clusters import tuned_by
from ..evaluation.crossvalidation import HeldOut, cross_validate
from ..evaluation.folds import renumbered
from ..reports.findings import Analysis, Finding, Table
from ..reports.methods import listing
from ..reports.rendering import interval
from ..tables.outcomes import MIN_PEOPLE
from . import differences
from .differences import Difference
from .run import Run


def analyse(run: Run) -> Analysis:
    sample = run.sample
    if not sample.questions:
        return Analysis()
    first_dimensions = np.array([vectors[:, 0] for vectors in sample.questions.values()])
    answered = np.asarray(np.isfinite(first_dimensions).all(0))
    by_outcome: dict[str, list[HeldOut]] = {}
    for cohort in run.cohorts:
        rows = cohort.rows[answered[cohort.rows]]
        outcomes = [own for own in cohort.outcomes if own.of(rows).people >= MIN_PEOPLE]
        if not outcomes or len(np.unique(renumbered(sample.groups, rows))) < MIN_PEOPLE:
            continue
        folds = run.folds(replace(cohort, rows=rows))
        for name, vectors in sample.questions.items():
            features = tuned_by(cohort.clusters, run.sample.features(name, np.nan_to_num(vectors)))
            for held_out in cross_validate(features, outcomes, folds, {name: run.adaptive}):
                by_outcome.setdefault(held_out.outcome.name, []).append(held_out)
    if not by_outcome:
        return Analysis()
    methods = "Each open question was also used alone, among the people who answered all of them."
    return Analysis([_finding(run, questions) for questions in by_outcome.values()], [methods])


def _finding(run: Run, questions: list[HeldOut]) -> Finding:
    first = run.result(questions[0])
    pairs = [Difference(*pair, baseline=False) for pair in combinations(questions, 2)]
    rows = [[own.features, interval(own.score)] for own in questions]
    for pair in pairs:
        rows.append(
            [f"{pair.first.features} minus {pair.second.features}", interval(pair.interval)]
        )
    figures = [f"{interval(own.score)} from {own.features}" for own in questions]
    return Finding(
        outcome=questions[0].outcome.name,
        # A question is a column's name, which must not pass for a learner's in results.csv.
        results=[
            replace(run.result(own, f"{own.features} alone"), features=None) for own in questions
        ],
        sentences=[f"By question, {first.title} is {listing(figures)}."],
        title="By open question",
        table=Table(["Question", first.title], rows),
        note=f"For the {first.people:,} people who answered every question.",
        records={differences.FILE: [pair.record for pair in pairs]},
    )
