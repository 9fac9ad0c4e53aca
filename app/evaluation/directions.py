"""Directions in the embedding that go with an outcome, for the guided method."""

from collections.abc import Sequence

import numpy as np

from ..reduction.moments import Moments
from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import cohorts
from .ridge import Decomposition


def study_directions(embeddings: Floats, outcomes: Sequence[Outcome]) -> list[Floats]:
    """A ridge slope for each outcome, or for each class of one with more than two."""
    directions: list[Floats] = []
    for people, group in cohorts(outcomes):
        deviation = Moments([embeddings[people]]).deviation
        columns = [
            outcome.values[people] == np.arange(len(outcome.classes))[:, None]
            if outcome.metric == "f1"
            else outcome.values[people]
            for outcome in group
        ]
        line = Decomposition(embeddings[people] / deviation).ridge(np.vstack(columns).T * 1.0)
        directions.extend(line.slope.T / deviation)
    return directions


def contrast_direction(high: Floats, low: Floats, deviation: Floats) -> Floats:
    """From texts at the two ends of a construct: their difference, in standardised units."""
    return np.asarray((high.mean(0) - low.mean(0)) / deviation**2)


def facing(outcome: Outcome, construct: str) -> int:
    """Of two classes the second is the high one, unless the first is named as the construct."""
    first = outcome.classes[0].casefold().rpartition("= ")[2] if outcome.classes else ""
    named = {"female": ("female", "f", "woman", "women", "w", "girl")}.get(construct, (construct,))
    return -1 if first in named else 1
