"""What the shipped models know of our embeddings, and whom a model has learnt from."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..embedding.encoder import ROBERTA, Encoder
from ..errors import InputError, Remedy
from ..reduction.sketches import BITS, Sketches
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


def shipped_original(model: Model) -> Model | None:
    """The shipped model that this is, or that it is a copy of, as in a bucket or a mirror."""
    return next((own for own in shipped().models if own.entry.basis == model.entry.basis), None)


def _learnt_from_outcomes(model: Model) -> bool:
    return any(corpus.outcomes for corpus in model.entry.corpora)


def guiding_sketches(model: Model) -> Sketches | None:
    """Of the people whose outcomes guided the model. A published copy comes without them."""
    if not _learnt_from_outcomes(model):
        return None
    return (shipped_original(model) or model).release.sketches


def recognised(model: Model, vectors: Floats, other_people: bool = False) -> NDArray[np.bool_]:
    """Whose outcomes guided the model.

    If it has no record of them, it takes the user's word that these are `other_people`.
    """
    sketches = guiding_sketches(model)
    if sketches:
        return sketches.recognise(vectors, sketch_axes(model.encoder, vectors.shape[1]))
    if _learnt_from_outcomes(model) and not other_people:
        raise InputError(
            f"The model {model} learnt from some people's outcomes, and has no record of who they "
            "were. If any of them are in this study, its accuracy would be inflated, so leave "
            "them out.",
            Remedy("If none of them are in this study", "other_people", True),
        )
    return np.zeros(len(vectors), bool)
