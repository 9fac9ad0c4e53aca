"""What a fit keeps of a corpus, in memory that does not grow with its people."""

from collections.abc import Iterable

import numpy as np

from .transform import Floats


class Moments:
    """Running sums for the mean and covariance, and a seeded random sample of `keep` people."""

    def __init__(self, blocks: Iterable[Floats], keep: int = 0) -> None:
        self.count = 0
        random, lots = np.random.default_rng(0), np.empty(0)
        for block in blocks:
            block = block[~np.isnan(block[:, 0])]
            if not len(block):
                continue
            if not self.count:
                # Sums are taken around the first person, so that large means cost no precision.
                self._origin = block[0].astype(np.float64)
                self._sum = np.zeros_like(self._origin)
                self._products = np.zeros((len(self._origin),) * 2)
                self.sample = block[:0]
            shifted = block - self._origin
            self.count += len(block)
            self._sum += shifted.sum(0)
            self._products += shifted.T @ shifted
            if keep:
                lots = np.concatenate([lots, random.random(len(block))])
                drawn = np.sort(np.argsort(lots)[:keep])
                self.sample, lots = np.concatenate([self.sample, block])[drawn], lots[drawn]

    @property
    def mean(self) -> Floats:
        return np.asarray(self._origin + self._sum / self.count)

    @property
    def covariance(self) -> Floats:
        shift = self._sum / self.count
        return np.asarray(self._products / self.count - np.outer(shift, shift))

    @property
    def deviation(self) -> Floats:
        """One for a constant dimension, as in scikit-learn's StandardScaler."""
        deviation = np.sqrt(np.maximum(self.covariance.diagonal(), 0))
        return np.where(deviation > 1e-12, deviation, 1.0)

    @property
    def correlation(self) -> Floats:
        return self.covariance / np.outer(self.deviation, self.deviation)
