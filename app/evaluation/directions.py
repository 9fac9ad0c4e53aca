"""Directions in the embedding that go with an outcome, for the guided method."""

from collections.abc import Sequence

import numpy as np

from ..reduction.moments import Moments
from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import cohorts
from .ridge import Decomposition

_OTHER_NAMES = {"female": ("female", "f", "woman", "women", "w", "girl")}


def study_directions(embeddings: Floats, outcomes: Sequence[Outcome]) -> list[Floats]:
    """A ridge slope for each outcome, or for each class of one with more than two."""
    directions: list[Floats] = []
    for people, group in cohorts(outcomes):
        deviation = Moments([embeddings[people]]).deviation
        targets = []
        for outcome in group:
            values = outcome.values[people]
            if outcome.metric == "f1":
                targets += [values == number for number in range(len(outcome.classes))]
            else:
                targets.append(values)
        line = Decomposition(embeddings[people] / deviation).ridge(np.array(targets, float).T)
        directions.extend(line.slope.T / deviation)
    return directions


def contrast_direction(high: Floats, low: Floats, deviation: Floats) -> Floats:
    """A slope from texts at the two ends of a construct: (mean high − mean low) / deviation².

    That is their difference in standardised dimensions, as a slope on raw embeddings.
    """
    return np.asarray((high.mean(0) - low.mean(0)) / deviation**2)


def sign_towards(construct: str, outcome: Outcome) -> int:
    """Of two classes the second is the high one. This is −1 if the first is the construct."""
    if not outcome.classes:
        return 1
    first = outcome.classes[0].casefold().rpartition("= ")[2]  # SPSS's are as in "1 = female"
    return -1 if first in _OTHER_NAMES.get(construct, (construct,)) else 1
