"""How often a method classes the examples themselves rightly, each without itself."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..evaluation.threads import in_parallel
from ..reduction.transform import Floats

_MOST = 200
# From one text, the examples and their labels, to that text's chance of each class.
Classify = Callable[[Floats, Floats, NDArray[np.intp]], Floats]


def leave_one_out(classify: Classify, examples: Floats, labels: NDArray[np.intp]) -> list[bool]:
    """An example that is alone in its class is not tried."""
    eligible = np.flatnonzero(np.bincount(labels)[labels] > 1)

    def right(row: int) -> bool:
        chances = classify(examples[row], np.delete(examples, row, 0), np.delete(labels, row))
        return bool(chances.argmax() == labels[row])

    return in_parallel(right, np.random.default_rng(0).permutation(eligible)[:_MOST])
