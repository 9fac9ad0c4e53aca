"""Which of a scale's items run against the others, as when a reversal was missed."""

import numpy as np
from numpy.typing import NDArray

_NO_LOADING = 1e-9  # rounding, as on an item that everybody answered alike


def against_the_others(scores: NDArray[np.float64]) -> NDArray[np.bool_]:
    """For each item, a row of `scores`, whether it loads against most on their first component.

    An item's correlation with the sum of the rest would not do. Missed reversals cancel in that
    sum, and so the items that are right get the blame as well. In a tie, the first item is right.
    """
    centred = scores - scores.mean(axis=1, keepdims=True)
    components, _, _ = np.linalg.svd(centred, full_matrices=False)
    loadings = components[:, 0]
    signs = np.where(np.abs(loadings) > _NO_LOADING, np.sign(loadings), 0)
    prevailing = np.sign(signs.sum()) or signs[np.flatnonzero(signs)[0]]
    return np.asarray(signs == -prevailing)
