"""What the shipped models know of our embeddings, and whom a model has learnt from."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..embedding.encoder import ROBERTA, Encoder
from ..reduction.sketches import BITS
from ..reduction.transform import Floats, Reduction
from ..registry.catalogue import Catalogue
from ..registry.release import Model

_GENRE_COMPONENTS = 16  # the first principal components mostly tell one kind of text from another

shipped = cache(Catalogue)


def linear_basis(model: Model) -> Reduction:
    """Of a model that is one matrix."""
    basis = model.basis
    assert isinstance(basis, Reduction)
    return basis


def shipped_basis() -> Reduction:
    """It knows the width, the spread and the fingerprint of our embeddings."""
    return linear_basis(shipped().model("personality", "pca", "v1"))


def shipped_deviation() -> Floats:
    """Of each dimension. The basis is a rotation of the standardised embedding."""
    return np.asarray(1 / np.linalg.norm(shipped_basis().matrix, axis=0))


def sketch_axes(encoder: Encoder, width: int) -> Floats:
    """Stored sketches depend on these, so they never change."""
    if encoder == ROBERTA:
        return shipped_basis().matrix[_GENRE_COMPONENTS : _GENRE_COMPONENTS + BITS]
    return np.random.RandomState(0).normal(size=(BITS, width))


def recognised(model: Model, vectors: Floats, name: str = "") -> NDArray[np.bool_]:
    """Whose outcomes guided the model. Without its sketches, it goes by the study's file `name`."""
    guiding = [corpus.name for corpus in model.entry.corpora if corpus.outcomes]
    # A copy of a shipped model, in a bucket or a mirror, comes without the sketches.
    originals = (own for own in shipped().models if own.entry.basis == model.entry.basis)
    sketches = next(originals, model).release.sketches
    if not (guiding and sketches):
        return np.full(len(vectors), name in guiding)
    return sketches.recognise(vectors, sketch_axes(model.encoder, vectors.shape[1]))
