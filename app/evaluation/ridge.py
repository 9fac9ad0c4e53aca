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

    def predict(self, X: Floats) -> Floats:
        return X @ self.slope.astype(X.dtype) + self.intercept


class Decomposition:
    """The principal axes of a training sample, in which ridge is one division.

    `copies` says how often a bootstrap drew each person. Leaving a person out then leaves out all
    of their copies, so that none helps to predict another.

    The large products are made in the float type of `X`.
    """

    def __init__(self, X: Floats, copies: Floats | None = None, standardise: bool = False) -> None:
        self.copies = np.ones(len(X)) if copies is None else copies
        self.centre = self.copies.astype(X.dtype) @ X / float(self.copies.sum())
        self._root = np.sqrt(self.copies, dtype=X.dtype)[:, None]
        Z = self._weighted = X - self.centre
        Z *= self._root
        self._scale = np.ones(X.shape[1], X.dtype)
        if standardise:
            deviation = np.sqrt(np.einsum("ij,ij->j", Z, Z) / float(self.copies.sum()))
            varies = deviation > 1000 * np.finfo(X.dtype).eps * np.abs(self.centre) + 1e-12
            self._scale[varies] = deviation[varies]
            Z /= self._scale
        self._wide = X.shape[1] >= len(X)
        variance, axes = np.linalg.eigh(Z @ Z.T if self._wide else Z.T @ Z)
        kept = variance > max(variance[-1], 0) * 1e-13
        self.variance, self._axes = variance[kept], axes[:, kept]
        self._scores = self._axes * np.sqrt(self.variance) if self._wide else Z @ self._axes
        self._shrink = (1 / (self.variance[:, None] + ALPHAS)).astype(self._scores.dtype)
        self._leverage = self._scores**2 @ self._shrink + (self.copies / self.copies.sum())[:, None]

    def along(self, coefficients: Floats) -> Floats:
        """Each person's position on the axes, times the coefficients."""
        return np.asarray(
            self._scores @ coefficients.astype(self._scores.dtype) / self._root, float
        )

    def across(self, values: Floats) -> Floats:
        """The transpose of `along`."""
        return np.asarray(
            (values / self._root).astype(self._scores.dtype).T @ self._scores, float
        ).T

    def line(self, coefficients: Floats, at_centre: Floats) -> Line:
        if self._wide:
            dual = self._axes @ (coefficients / np.sqrt(self.variance)[:, None])
            slope = self._weighted.T @ dual
        else:
            slope = self._axes @ coefficients
        slope = slope / self._scale[:, None]
        return Line(slope, at_centre - self.centre @ slope)

    def _project(self, Y: Floats) -> tuple[Floats, Floats, Floats]:
        mean = self.copies @ Y / self.copies.sum()
        weighted = (Y - mean) * self._root
        return mean, weighted, self._scores.T @ weighted.astype(self._scores.dtype)

    def errors(self, Y: Floats) -> Floats:
        """The mean squared leave-one-out error, for each penalty and outcome."""
        _, weighted, projected = self._project(Y)
        shrink, leverage = self._shrink, self._leverage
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
