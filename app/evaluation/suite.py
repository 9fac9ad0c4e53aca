"""The task suite's score, by which methods are compared."""

from collections.abc import Sequence

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Features, cohorts
from .protocol import grid

DRAWS = 20
MIN_TEST = 200


def suite_scores(
    features: Sequence[Features], outcomes: Sequence[Outcome], samples: int
) -> dict[str, Floats]:
    """For each outcome that leaves enough people to test on, the mean r of each set of features.

    Ridge trains on `samples` random people and is tested on all the others. Classes count as 0
    and 1. The draws depend only on the people and `samples`, so every method sees the same ones.
    """
    scores = {}
    for people, group in cohorts(Outcome(outcome.name, outcome.values) for outcome in outcomes):
        if len(people) - samples >= MIN_TEST:
            orders = (np.random.default_rng(seed).permutation(people) for seed in range(DRAWS))
            splits = [(order[:samples], order[samples:]) for order in orders]
            means = grid(features, group, splits).mean(0)
            scores |= {outcome.name: means[:, index] for index, outcome in enumerate(group)}
    return scores
