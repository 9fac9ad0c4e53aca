"""Nearest class mean by cosine, with the means refined on the unlabelled texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..evaluation.logistic import softmax
from ..reduction.moments import Moments
from ..reduction.pca import components
from ..reduction.transform import Floats
from .estimate import leave_one_out

ENCODER, LAYER = "sentence-transformers/all-mpnet-base-v2", 12
# Chosen on HuffPost's validation classes, with even and uneven shares, and banking77's train split.
_DIMENSIONS, _FADE = 256, 0.3
_NAME_WEIGHT, _TEXTS_WEIGHT = 2, 4  # each counts as this many examples
_SHARPNESS, _ROUNDS = 20, 6
_SOFTENING = 0.5  # refining on its own guesses leaves the method too sure of them
_ESTIMATE_TEXTS = 500


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-24)[:, None])


def spoken_names(classes: Sequence[str]) -> list[str] | None:
    """Labels as words, or None if they are codes such as 1, B or theme3, which say nothing."""
    names = [" ".join(re.findall(r"[^\W\d_]+", label.lower())) for label in classes]
    return names if len(set(names)) == len(names) and min(map(len, names)) > 1 else None


@dataclass(frozen=True)
class NearestMean:
    """Texts, examples and class names, in a space fitted on the first two."""

    texts: Floats
    examples: Floats
    labels: NDArray[np.intp]
    names: Floats  # zeros if they are not used

    @staticmethod
    def of(
        texts: Floats, examples: Floats, labels: NDArray[np.intp], names: Floats | None
    ) -> "NearestMean":
        texts, examples, classes = _unit(texts), _unit(examples), int(labels.max()) + 1
        moments = Moments([texts, examples])
        variance, axes = components(moments.covariance, _DIMENSIONS)
        # Classes differ along about as many axes as there are classes. Later ones count for less.
        knee = variance[min(classes, len(variance) - 1)] if len(variance) else 1.0
        matrix = axes.T * np.minimum(variance / knee, 1) ** _FADE
        named = np.zeros((classes, len(matrix))) if names is None else _unit(names)
        return NearestMean(
            (texts - moments.mean) @ matrix,
            (examples - moments.mean) @ matrix,
            labels,
            _unit((named - named.mean(0)) @ matrix),
        )

    def probabilities(self) -> Floats:
        """Texts are centred between the classes, not on their own mean: with one common class,
        that mean lies inside it. The classes' shares are estimated along the way."""
        members = np.eye(len(self.names))[self.labels]
        guesses: Floats = np.zeros((len(self.texts), len(self.names)))
        for step in range(_ROUNDS):
            guessed = guesses.sum(0)[:, None]
            counts = members.sum(0)[:, None] + guessed
            weights = 1 / counts[:, 0] / len(counts)
            centre = members @ weights @ self.examples + guesses @ weights @ self.texts
            texts = _unit(self.texts - centre)
            means = members.T @ _unit(self.examples - centre) + _NAME_WEIGHT * self.names
            means += _TEXTS_WEIGHT * guesses.T @ texts / (guessed + 5)
            logits = _SHARPNESS * texts @ _unit(means).T + (np.log(counts.T) if step else 0)
            guesses = softmax(logits)
        return softmax(logits * _SOFTENING)

    def leave_one_out(self) -> list[bool]:
        texts = np.random.default_rng(0).permutation(self.texts)[:_ESTIMATE_TEXTS]

        def classify(text: Floats, examples: Floats, labels: NDArray[np.intp]) -> Floats:
            return NearestMean(
                np.vstack([text, texts]), examples, labels, self.names
            ).probabilities()[:1]

        return leave_one_out(classify, self.examples, self.labels)
