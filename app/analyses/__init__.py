"""The analyses of `evaluate`. Each module holds one: its computation, its table and its sentences.

To add one, write a module with a function `analyse(run)`, and put it in the list below. Its place
there is its place in the report and in the methods paragraph.
"""

from collections.abc import Callable

from ..reports.findings import Analysis
from . import (
    accuracy,
    baselines,
    clusters,
    controls,
    diaries,
    dimensions,
    explanation,
    groups,
    growth,
    learners,
    questions,
    reliability,
    shareable,
    specificity,
)
from .run import Run

ANALYSES: list[Callable[[Run], Analysis]] = [
    accuracy.analyse,
    controls.analyse,
    clusters.analyse,
    diaries.analyse,
    reliability.analyse,
    groups.analyse,
    questions.analyse,
    learners.analyse,
    growth.analyse,
    dimensions.analyse,
    baselines.analyse,
    specificity.analyse,
    explanation.analyse,
    shareable.analyse,
]
