"""Ridge tuned by leave-one-out, from one decomposition for all penalties and outcomes."""

from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats

ALPHAS = np.logspace(-2, 6, 33)


@dataclass(frozen=True)
class Line:
    """One column of `slope` for each outcome."""

    slope: Floats
    intercept: Floats

    def predict(self, X: Floats, scale: Floats) -> Floats:
        """`scale` is what the training sample's columns were divided by."""
        return X @ (self.slope / scale[:, None]) + self.intercept


class Decomposition:
    """The principal axes of a training sample, in which ridge is one division.

    `copies` says how often a bootstrap drew each person. Leaving a person out then leaves out all
    of their copies, so that none helps to predict another.
    """

    def __init__(self, X: Floats, copies: Floats | None = None) -> None:
        self.copies = np.ones(len(X)) if copies is None else copies
        self.centre = self.copies @ X / self.copies.sum()
        self._root = np.sqrt(self.copies)[:, None]
        self._weighted = (X - self.centre) * self._root
        self._wide = X.shape[1] >= len(X)
        Z = self._weighted
        variance, axes = np.linalg.eigh(Z @ Z.T if self._wide else Z.T @ Z)
        kept = variance > max(variance[-1], 0) * 1e-13
        self.variance, self._axes = variance[kept], axes[:, kept]
        self._scores = self._axes * np.sqrt(self.variance) if self._wide else Z @ self._axes

    @property
    def scores(self) -> Floats:
        """Each person's position on the axes."""
        return np.asarray(self._scores / self._root)

    def line(self, coefficients: Floats, at_centre: Floats) -> Line:
        if self._wide:
            dual = self._axes @ (coefficients / np.sqrt(self.variance)[:, None])
            slope = self._weighted.T @ dual
        else:
            slope = self._axes @ coefficients
        return Line(slope, at_centre - self.centre @ slope)

    def _project(self, Y: Floats) -> tuple[Floats, Floats, Floats]:
        mean = self.copies @ Y / self.copies.sum()
        weighted = (Y - mean) * self._root
        return mean, weighted, self._scores.T @ weighted

    def errors(self, Y: Floats) -> Floats:
        """The mean squared leave-one-out error, for each penalty and outcome."""
        _, weighted, projected = self._project(Y)
        shrink = 1 / (self.variance[:, None] + ALPHAS)
        leverage = self._scores**2 @ shrink + (self.copies / self.copies.sum())[:, None]
        paths = (shrink[:, :, None] * projected[:, None]).reshape(
            len(shrink), len(ALPHAS) * Y.shape[1]
        )
        fitted = (self._scores @ paths).reshape(len(Y), len(ALPHAS), -1)
        residuals = (weighted[:, None] - fitted) / (1 - leverage)[:, :, None]
        return np.asarray((residuals**2).sum(0) / self.copies.sum())

    def ridge(self, Y: Floats, alphas: Floats | None = None) -> Line:
        """Each column of Y gets the penalty that suits it, unless `alphas` are given."""
        alphas = ALPHAS[self.errors(Y).argmin(0)] if alphas is None else alphas
        mean, _, projected = self._project(Y)
        return self.line(projected / (self.variance[:, None] + alphas), mean)
