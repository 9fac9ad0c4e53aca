"""Recognising the texts that a private predictor learnt from.

The signs that reduction/sketches.py keeps cannot tell very short texts of one kind apart, such as
lists of feelings. So a private predictor keeps each text's place on the same axes. A text is a
member's if it lies much nearer to that one than any other member's does.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..reduction.transform import Floats

# Distances are root mean squares over the standardised axes, so two people lie about √2 apart.
_SHARE_OF_GAP = 0.5  # of the way to the member's nearest neighbour
_ALWAYS_SAME = 0.15  # as far as a cosine of .99, to allow for another precision or computer
_NEVER_SAME = 0.6  # so that an outlying member does not claim everybody around them
_LEAST_DEVIATION = 1e-9  # stands in for that of a constant axis
_BLOCK = 1024  # rows at a time, to bound the memory


@dataclass(frozen=True)
class Members:
    """`places` has a row for each training row: where it lies on some axes, from their mean."""

    places: NDArray[np.float16]

    @staticmethod
    def of(centred: Floats, axes: Floats) -> "Members":
        return Members((centred @ axes.T).astype(np.float16))

    def recognise(self, centred: Floats, axes: Floats) -> NDArray[np.bool_]:
        """Which of some embeddings, `centred` on the training mean, are members'."""
        members = self.places.astype(np.float32)
        scale = np.maximum(members.std(0), _LEAST_DEVIATION)
        members /= scale
        places = (centred @ axes.T / scale).astype(np.float32)

        found = []
        for start in range(0, len(places), _BLOCK):
            to_members = _distances(places[start : start + _BLOCK], members)
            nearest = to_members.argmin(1)
            between_members = _distances(members[nearest], members)
            between_members[between_members < _ALWAYS_SAME] = np.inf  # itself, and its copies
            reach = np.clip(_SHARE_OF_GAP * between_members.min(1), _ALWAYS_SAME, _NEVER_SAME)
            found.append(to_members.min(1) < reach)
        return np.concatenate(found)


def _distances(a: Floats, b: Floats) -> Floats:
    """From each row of a to each row of b, by |a − b|² = |a|² + |b|² − 2 a·b."""
    squares = (a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T
    return np.asarray(np.sqrt(np.maximum(squares, 0) / a.shape[1]))
