"""What more people would add: cross-validation again, with half of them, a quarter and so on."""

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.metrics import TITLES
from ..evaluation.protocol import Point
from ..reports.findings import Analysis, Finding
from ..reports.plots import Series, line_plot
from ..reports.rendering import decimal
from .run import Predictions, Run

_LEAST_ROWS = 25  # below this, a score is mostly luck


def halvings(rows: int) -> list[int]:
    """Smaller training sizes, ascending: 45% of the rows, half of that, and so on."""
    sizes = []
    size = rows * 9 // 20
    while size >= _LEAST_ROWS:
        sizes.append(size)
        size //= 2
    return sizes[::-1]


def analyse(run: Run) -> Analysis:
    by_size: dict[str, dict[int, Predictions]] = {own.name: {} for own in run.sample.outcomes}
    for cohort in run.cohorts:
        for size in halvings(len(cohort.rows)):
            if size == min(map(len, run.folds(cohort, size).trains)):  # a large cluster leaves few
                for name, predictions in run.predict(cohort, size).items():
                    by_size[name][size] = predictions
    for outcome, predictions in zip(run.sample.outcomes, run.predictions, strict=True):
        by_size[outcome.name][_trained_on(predictions.adaptive)] = predictions
    return Analysis([_finding(run, own) for own in by_size.values()])


def _trained_on(held_out: HeldOut) -> int:
    """The rows that the average row's model learnt from."""
    return len(held_out.rows) - round(float(np.bincount(held_out.folds)[held_out.folds].mean()))


def _point(size: int, held_out: HeldOut, k: int) -> Point:
    score = held_out.score
    return Point(size, held_out.features, k, score.score, score.low, score.high)


def _series(label: str, style: str, points: list[Point]) -> Series:
    band = {point.samples: (point.low, point.high) for point in points if style == "main"}
    return Series(label, {point.samples: point.score for point in points}, style, band)


def _finding(run: Run, by_size: dict[int, Predictions]) -> Finding:
    outcome = next(iter(by_size.values())).adaptive.outcome
    width = run.embeddings.k
    adaptive = [_point(size, own.adaptive, width) for size, own in by_size.items()]
    full = [_point(size, own.full, width) for size, own in by_size.items()]
    reduced = [
        _point(size, own.reduced, run.models[outcome.name].k)
        for size, own in by_size.items()
        if own.reduced
    ]
    series = [_series("adaptive", "main", adaptive), _series("all dimensions", "plain", full)]
    if reduced:
        series.insert(1, _series(reduced[0].features, "second", reduced))
    unit = "rows" if run.plan.repeated else "people"
    plot = line_plot(
        f"By number of labelled {unit}", series, f"{unit} trained on", TITLES[outcome.metric]
    )
    about = {"metric": outcome.metric, "design": "folds"}
    return Finding(
        outcome=outcome.name,
        title="What more people would add",
        folded=True,
        details=[_sentence(adaptive)],
        figures={"-by-people": plot},
        records={"curves.csv": [about | vars(point) for point in adaptive + full + reduced]},
    )


def _sentence(curve: list[Point]) -> str:
    if len(curve) < 2:
        return "There are too few people to measure what more of them would add."
    before, last = curve[-2:]
    return (
        f"Training on {last.samples:,} in place of {before.samples:,} took the score from "
        f"{decimal(before.score)} to {decimal(last.score)}. One sample cannot say what the next "
        "doubling would add."
    )
