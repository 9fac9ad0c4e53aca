"""The guided method: PCA after stretching the directions that predicted outcomes elsewhere.

Ridge regression on its features is ridge on the embedding with a prior that favours those
directions, so it needs fewer people when the outcome is like theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .moments import Moments
from .pca import basis, components
from .transform import Floats, Reduction


@dataclass(frozen=True)
class Guide:
    """Directions that together get `strength` times the embedding's total standard deviation."""

    directions: Sequence[Floats]
    strength: float


def fit_guided(corpora: Sequence[Moments], guides: Sequence[Guide], mean: Floats) -> Reduction:
    """Spread is measured within corpora, each counting alike, so genre earns no component."""
    width = len(mean)
    deviation = np.sqrt(np.mean([corpus.deviation**2 for corpus in corpora], axis=0))
    scaled = [corpus.covariance / np.outer(deviation, deviation) for corpus in corpora]
    pooled = np.mean([each * width / np.trace(each) for each in scaled], axis=0)
    stretch = [np.eye(width)]
    for guide in guides:
        rows = np.reshape(guide.directions, (-1, width)) * deviation
        variance = ((rows @ pooled) * rows).sum(1)
        shares = width / (len(rows) * np.maximum(variance, 1e-300))
        stretch.append(rows * guide.strength * np.sqrt(shares)[:, None])
    appended = np.vstack(stretch)
    rank = min(sum(corpus.count - 1 for corpus in corpora), width - 1)
    variance, rows = components(appended @ pooled @ appended.T, rank)
    return basis(mean, rows @ appended / deviation, variance)


def pooled_rows(rows: Floats, pca: Reduction, count: int) -> Floats:
    """The `count` leading principal components of the features that some `rows` give.

    Their covariance is RΣRᵀ, where R is the rows and Σ is the embeddings' covariance. A whole PCA
    gives Σ. Its matrix is M = Vᵀ diag(1/s), for orthonormal components V with variances v, and
    dimensions with the standard deviations s. So Σ = diag(s²) Mᵀ diag(v) M diag(s²).
    """
    s_squared = 1 / (pca.matrix.astype(float) ** 2).sum(0)
    loadings = (rows * s_squared) @ pca.matrix.T * np.sqrt(pca.variance)
    _, mixes = components(loadings @ loadings.T, count)
    return np.asarray(mixes @ rows)
