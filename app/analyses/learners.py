"""The adaptive learner beside simpler ones, on the same folds.

They are ridge or logistic regression on all dimensions, on the paper's reduction if the plan has a
domain, and on log(1 + the number of words) if there are texts.
"""

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..reports.findings import Analysis, Finding, Table
from ..reports.methods import features_sentences, listing, model_record
from ..reports.rendering import decimal, interval
from . import differences
from .differences import Difference
from .run import Predictions, Run

WORD_COUNT = "word-count"


def analyse(run: Run) -> Analysis:
    findings = [_finding(run, *pair) for pair in zip(run.predictions, _by_length(run), strict=True)]
    return Analysis(findings, _methods(run))


def _by_length(run: Run) -> list[HeldOut | None]:
    if run.sample.texts is None:
        return [None] * len(run.sample.outcomes)
    words = [sum(len(message.split()) for message in person) for person in run.sample.texts]
    return [*run.cross_validate(run.sample.features(WORD_COUNT, np.log1p(words)[:, None]))]


def _finding(run: Run, predictions: Predictions, by_length: HeldOut | None) -> Finding:
    headline = predictions.adaptive
    others = {"all dimensions": predictions.full}
    note = (
        "Differences are paired, so one whose interval leaves out zero is more than chance. A "
        "score below chance counts as chance."
    )
    if predictions.reduced:
        others[predictions.reduced.features] = predictions.reduced
        k = run.models[headline.outcome.name].k
        note = f"{predictions.reduced.features} is the reduction to {k} features. {note}"
    sentences = []
    if by_length:
        others["word count alone"] = by_length
        above_chance = headline.score.low > headline.score.chance
        if above_chance and Difference(headline, by_length).interval.low <= 0:
            alone = decimal(by_length.score.score)
            sentences.append(f"Word count alone scores {alone}, which is not clearly less.")

    leads = {title: Difference(headline, other) for title, other in others.items()}
    rows = [["adaptive", interval(headline.score), ""]]
    for title, lead in leads.items():
        rows.append([title, interval(lead.second.score), interval(lead.interval)])
    results = [run.result(other, title, for_comparison=True) for title, other in others.items()]
    return Finding(
        outcome=headline.outcome.name,
        results=results,
        sentences=sentences,
        title="Other learners",
        folded=True,
        table=Table(["Learner", results[0].title, "Adaptive minus this"], rows),
        note=note,
        records={differences.FILE: [lead.record for lead in leads.values()]},
        predictions=list(others.values()),
    )


def _methods(run: Run) -> list[str]:
    kinds = {"penalised logistic" if own.classes else "ridge" for own in run.sample.outcomes}
    inputs = ["to all standardised dimensions"]
    if run.sample.texts is not None:
        inputs.append("to word count")
    if run.models:
        inputs.append("to reduced features, which were not standardised again")
    sentences = [
        f"For comparison, we fitted {listing(sorted(kinds, reverse=True), 'or')} regression, tuned "
        f"within the training data, {listing(inputs)}."
    ]
    if run.models:
        sentences += features_sentences({}, [model_record(own) for own in run.models.values()])
    return sentences
