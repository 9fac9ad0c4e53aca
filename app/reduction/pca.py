"""The paper's method: principal components of standardised embeddings."""

import numpy as np

from .moments import Moments
from .transform import Floats, Reduction

_NOISE = 1e-9  # of the largest variance


def components(covariance: Floats, limit: int) -> tuple[Floats, Floats]:
    """Variances and components above rounding noise, each with its largest entry positive."""
    variance, vectors = np.linalg.eigh(covariance)
    count = min(limit, int((variance > _NOISE * variance[-1]).sum()))
    rows = vectors.T[::-1][:count]
    signs = np.sign(rows[np.arange(count), np.abs(rows).argmax(1)])
    return variance[::-1][:count], rows * signs[:, None]


def basis(mean: Floats, matrix: Floats, variance: Floats) -> Reduction:
    """A LayerNorm leaves one dimension fewer than the width. That last row is zeros."""
    if len(matrix) == len(mean) - 1:
        matrix, variance = np.vstack([matrix, np.zeros(len(mean))]), np.append(variance, 0)
    return Reduction(mean=mean, matrix=matrix, variance=variance)


def fit_pca(moments: Moments) -> Reduction:
    variance, rows = components(moments.correlation, min(moments.count, len(moments.mean)) - 1)
    return basis(moments.mean, rows / moments.deviation, variance)
