"""Scores by the number of dimensions, in the protocol of Ganesan et al. (2021)."""

from dataclasses import replace

from ..evaluation.metrics import TITLES
from ..evaluation.protocol import Point, learning_curves, sufficient_k
from ..evaluation.summaries import FULL
from ..reports.findings import Analysis, Finding
from ..reports.methods import listing
from ..reports.plots import Series, line_plot
from ..tables.outcomes import Outcome
from .run import Run

_SHADES = 8  # in the style sheet, from the faintest


def analyse(run: Run) -> Analysis:
    draws = run.plan.draws
    if not (draws and run.models):
        return Analysis()
    findings = []
    for cohort in run.cohorts:
        outcomes = cohort.outcomes
        models = [run.models[outcome.name] for outcome in outcomes]
        sizes = sorted({*models[0].model.entry.sizes, *(model.k for model in models)})
        features = [*map(run.reduced, sizes), run.embeddings]
        if cohort.clusters:
            features = [replace(own, groups=cohort.clusters.levels) for own in features]
        curves = learning_curves(features, outcomes, cohort.rows, draws, run.plan.seed)
        for outcome, model in zip(outcomes, models, strict=True):
            if curves[outcome.name]:
                findings.append(_finding(outcome, curves[outcome.name], model.k))
    methods = (
        f"Curves by dimensions average {draws} bootstrap training samples of each size, tested on "
        "a fixed set of other people."
    )
    return Analysis(findings, [methods] if findings else [])


def _finding(outcome: Outcome, points: list[Point], k: int) -> Finding:
    sufficient = sufficient_k(points)
    series = []
    for number, size in enumerate(sufficient, 1):
        scores = {
            own.k: own.score for own in points if own.samples == size and own.features != FULL
        }
        shade = 1 + (_SHADES - 1) * number // len(sufficient)
        series.append(Series(f"{size:,} people", scores, f"shade{shade}"))
    title = "By number of dimensions, in the paper’s protocol"
    plot = line_plot(title, series, "dimensions (k)", TITLES[outcome.metric], (k, f"used: {k}"))
    fewest = listing([f"{own} at {size:,} people" for size, own in sufficient.items()])
    about = {"metric": outcome.metric, "design": "protocol"}
    return Finding(
        outcome=outcome.name,
        title="How many dimensions suffice",
        plots=[plot],
        note=(
            f"The fewest dimensions that do as well as the best are {fewest}. These samples repeat "
            "people and share a small test set, so read the curves for their shape and not their "
            "height."
        ),
        records={"curves.csv": [about | vars(point) for point in points]},
    )
