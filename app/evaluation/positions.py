"""Where a predictor's training texts lay, to tell when new texts are unlike them."""

from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats, Reduction

_GENRE_AXES = 16  # the first principal components mostly tell one kind of text from another
# In standard deviations. One of 50 people moves the mean by about a twenty-fifth of this step, and
# another kind of text moves it by a step or more.
_STEP = 0.5
_LEAST_DEVIATION = 1e-9  # stands in for that of a constant dimension


@dataclass(frozen=True)
class ExactPosition:
    """Each dimension's own figures. They show who was in the sample, so they are private."""

    mean: Floats
    deviation: Floats

    def squared_distance(self, mean: Floats) -> float:
        """Of another sample's `mean`, in standard deviations, averaged over the dimensions."""
        moved = (mean - self.mean) / np.maximum(self.deviation, _LEAST_DEVIATION)
        return float(np.mean(moved**2))


@dataclass(frozen=True)
class CoarsePosition:
    """The sample's mean on a few public `axes`, rounded. Their variances average 1."""

    axes: Floats
    coordinates: Floats

    @staticmethod
    def of(mean: Floats, pca: Reduction | None) -> "CoarsePosition":
        """With no public `pca` there are no axes, and no texts will be called unlike."""
        axes = np.zeros((0, len(mean)))
        if pca:
            axes = pca.matrix[:_GENRE_AXES].astype(float)
            axes /= np.sqrt(np.mean(pca.variance[:_GENRE_AXES]))
        steps = np.round(axes @ mean / _STEP).astype(int)
        return CoarsePosition(axes, steps * _STEP)

    def squared_distance(self, mean: Floats) -> float:
        """Of another sample's `mean`, in standard deviations, averaged over the axes."""
        if not len(self.axes):
            return 0.0
        return float(np.mean((self.axes @ mean - self.coordinates) ** 2))
