"""The task suite's score, by which methods are compared."""

from collections.abc import Sequence

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Features, Learner, Rows, cohorts, penalised
from .protocol import Split, grid

DRAWS = 20
MIN_TEST = 200


def draws(people: Rows, samples: int) -> list[Split]:
    orders = (np.random.default_rng(seed).permutation(people) for seed in range(DRAWS))
    return [(order[:samples], order[samples:]) for order in orders]


def suite_scores(
    features: Sequence[Features],
    outcomes: Sequence[Outcome],
    samples: int,
    learner: Learner = penalised,
) -> dict[str, Floats]:
    """For each outcome that leaves enough people to test on, the mean r of each set of features.

    Ridge trains on `samples` random people and is tested on all the others. Classes count as 0
    and 1. The draws depend only on the people and `samples`, so every method sees the same ones.
    """
    scores: dict[str, Floats] = {}
    for people, group in cohorts(outcome.as_numeric() for outcome in outcomes):
        if len(people) - samples >= MIN_TEST:
            means = grid(features, group, draws(people, samples), learner).mean(0)
            scores |= {outcome.name: means[:, index] for index, outcome in enumerate(group)}
    return scores
