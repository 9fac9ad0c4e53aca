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

Split = tuple[Rows, Rows]  # people to train on, and people to test on
DRAWS = 10


def grid(
    features: Sequence[Features],
    outcomes: Sequence[Outcome],
    splits: Sequence[Split],
    learner: Learner = penalised,
) -> Floats:
    """Scores by split, features and outcome."""

    def run(split: Split) -> list[list[float]]:
        train, test = split
        return [
            [
                score(outcome, test, decisions(outcome, predicted, train))
                for outcome, predicted in zip(
                    outcomes, predict(f, outcomes, *split, learner), strict=True
                )
            ]
            for f in features
        ]

    return np.array(in_parallel(run, splits)).reshape(len(splits), len(features), len(outcomes))


def bootstrap(
    people: Rows, draws: int = DRAWS, seed: int = 0, groups: Rows | None = None
) -> dict[int, list[Split]]:
    """For each size that the people can supply, samples with replacement and one fixed test set."""
    random = np.random.default_rng(seed)
    test, pool = np.split(random.permutation(people), [max(len(people) // 4, MIN_PEOPLE)])
    if groups is not None:
        order = np.concatenate([test, pool])
        order = order[np.argsort(random.permutation(len(groups))[groups[order]], kind="stable")]
        tested = np.isin(groups[order], groups[order[: len(test)]])
        test, pool = order[tested], order[~tested]
    return {
        size: [(random.choice(pool, size), test) for _ in range(draws)]
        for size in ROWS
        if size <= len(pool)
    }


@dataclass(frozen=True)
class Point:
    samples: int
    features: str
    k: int
    score: float
    low: float
    high: float


def learning_curves(
    features: Sequence[Features],
    outcomes: Sequence[Outcome],
    people: Rows,
    draws: int = DRAWS,
    seed: int = 0,
    largest: int = ROWS[-1],
) -> dict[str, list[Point]]:
    """For each outcome, the mean over the draws with its 95% interval."""
    splits = bootstrap(people, draws, seed, features[0].groups)
    splits = {size: drawn for size, drawn in splits.items() if size <= largest}
    scores = grid(features, outcomes, [split for drawn in splits.values() for split in drawn])
    scores = scores.reshape(len(splits), draws, len(features), len(outcomes))
    means, reaches = mean_and_reach(scores.swapaxes(0, 1))
    return {
        outcome.name: [
            Point(size, f.name, f.k, float(mean), float(mean - reach), float(mean + reach))
            for i, size in enumerate(splits)
            for f, mean, reach in zip(features, means[i, :, j], reaches[i, :, j], strict=True)
            if not np.isnan(mean)
        ]
        for j, outcome in enumerate(outcomes)
    }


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
