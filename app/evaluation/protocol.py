"""The paper's study: scores by sample size and k, and the fewest dimensions that suffice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..rule import ROWS
from ..tables.outcomes import MIN_PEOPLE, Outcome
from .learner import Features, Learner, Rows, penalised, predict
from .metrics import decisions, mean_and_reach, score
from .summaries import FULL, first_k
from .threads import in_parallel

Split = tuple[Rows, Rows]  # rows to train on, and rows to test on
DRAWS = 10  # as in the paper


def grid(
    features: Sequence[Features],
    outcomes: Sequence[Outcome],
    splits: Sequence[Split],
    learner: Learner = penalised,
) -> Floats:
    """Scores by split, features and outcome."""

    def run(split: Split) -> list[float]:
        train, test = split
        scores = []
        for own in features:
            predictions = predict(own, outcomes, train, test, learner)
            for outcome, predicted in zip(outcomes, predictions, strict=True):
                scores.append(score(outcome, test, decisions(outcome, predicted, train)))
        return scores

    return np.array(in_parallel(run, splits)).reshape(len(splits), len(features), len(outcomes))


def bootstrap(
    rows: Rows, draws: int = DRAWS, seed: int = 0, groups: Rows | None = None
) -> dict[int, list[Split]]:
    """For each of the paper's sizes that the rows can supply, samples with replacement.

    All are tested on one fixed quarter of the rows, which holds whole `groups`.
    """
    random = np.random.default_rng(seed)
    order = random.permutation(rows)
    count = max(len(rows) // 4, MIN_PEOPLE)
    tested = np.arange(len(order)) < count
    if groups is not None:
        turn = random.permutation(len(groups))[groups[order]]
        order = order[np.argsort(turn, kind="stable")]
        tested = np.isin(groups[order], groups[order[:count]])
    test = order[tested]
    pool = order[~tested]
    sizes = [size for size in ROWS if size <= len(pool)]
    return {size: [(random.choice(pool, size), test) for _ in range(draws)] for size in sizes}


@dataclass(frozen=True)
class Point:
    """The score of some features, of k dimensions, when trained on so many `samples`."""

    samples: int
    features: str
    k: int
    score: float
    low: float
    high: float


def learning_curves(
    features: Sequence[Features],
    outcomes: Sequence[Outcome],
    rows: Rows,
    draws: int = DRAWS,
    seed: int = 0,
) -> dict[str, list[Point]]:
    """For each outcome, the mean over the draws with its 95% interval."""
    curves: dict[str, list[Point]] = {outcome.name: [] for outcome in outcomes}
    for size, splits in bootstrap(rows, draws, seed, features[0].groups).items():
        means, reaches = mean_and_reach(grid(features, outcomes, splits))
        for i, j in np.argwhere(~np.isnan(means)):
            mean = float(means[i, j])
            reach = float(reaches[i, j])
            point = Point(size, features[i].name, features[i].k, mean, mean - reach, mean + reach)
            curves[outcomes[j].name].append(point)
    return curves


def sufficient_k(points: Sequence[Point]) -> dict[int, int]:
    """`first_k` at each sample size. As in the paper, 768 stands for no reduction."""
    result = {}
    for size in dict.fromkeys(point.samples for point in points):
        row = [point for point in points if point.samples == size]
        width = max(point.k for point in row)
        row = [point for point in row if point.k < width or point.features == FULL]
        best = max(row, key=lambda point: point.score)
        result[size] = first_k({point.k: point.score for point in row}, best.low)
    return result
