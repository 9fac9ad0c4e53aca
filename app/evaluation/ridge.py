"""Ridge tuned by leave-one-out, from one decomposition for all penalties and outcomes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..reduction.transform import Floats
from .threads import computed_once

ALPHAS = np.logspace(-2, 6, 33)
# From this many people, each has about the average leverage, and so none need be worked out.
_EVEN_LEVERAGE = 2700
_BATCH = 200  # rows


@dataclass(frozen=True)
class Line:
    """One column of `slope` for each outcome."""

    slope: Floats
    intercept: Floats

    def predict(self, X: Floats) -> Floats:
        return X @ self.slope.astype(X.dtype) + self.intercept

    def column(self, index: int) -> "Line":
        return Line(self.slope[:, [index]], self.intercept[[index]])


def _batches(groups: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The rows that share a group. A batch has groups of one size, each on a line."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    batches = []
    for size in np.unique(sizes[sizes > 1]):
        rows, step = order[starts[sizes == size, None] + np.arange(size)], max(_BATCH // size, 1)
        batches += np.split(rows, range(step, len(rows), step))
    return batches


class Decomposition:
    """The principal axes of a training sample, in which ridge is one division.

    `copies` says how often a bootstrap drew each person. Leaving a person out then leaves out all
    of their copies, so that none helps to predict another. So it does with rows of one of `groups`.

    The large products are made in the float type of `X`.
    """

    def __init__(
        self,
        X: Floats,
        copies: Floats | None = None,
        standardise: bool = False,
        groups: NDArray[np.intp] | None = None,
    ) -> None:
        self.copies = np.ones(len(X)) if copies is None else copies
        self.centre = self.copies.astype(X.dtype) @ X / float(self.copies.sum())
        self._root = np.sqrt(self.copies, dtype=X.dtype)[:, None]
        Z = self._weighted = X - self.centre
        if self.copies.max() > 1:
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
        self._shrink = (1 / (self.variance[:, None] + ALPHAS)).astype(X.dtype)
        self.together = [] if groups is None else _batches(groups)

    @computed_once
    def _scores(self) -> Floats:
        return np.asarray(
            self._axes * np.sqrt(self.variance) if self._wide else self._weighted @ self._axes
        )

    @computed_once
    def _leverage(self) -> Floats:
        return np.asarray(self._scores**2 @ self._shrink + self.copies[:, None] / self.copies.sum())

    def along(self, coefficients: Floats) -> Floats:
        """Each person's position on the axes, times the coefficients."""
        small = coefficients.astype(self._axes.dtype)
        weighted = self._scores @ small if self._wide else self._weighted @ (self._axes @ small)
        return np.asarray(weighted / self._root, float)

    def across(self, values: Floats) -> Floats:
        """The transpose of `along`."""
        rows = (values / self._root).astype(self._axes.dtype).T
        return np.asarray(
            rows @ self._scores if self._wide else rows @ self._weighted @ self._axes, float
        ).T

    def line(self, coefficients: Floats, at_centre: Floats) -> Line:
        if self._wide:
            dual = self._axes @ (coefficients / np.sqrt(self.variance)[:, None])
            slope = self._weighted.T @ dual
        else:
            slope = self._axes @ coefficients
        slope = slope / self._scale[:, None]
        return Line(slope, at_centre - self.centre @ slope)

    def project(self, Y: Floats) -> tuple[Floats, Floats, Floats]:
        """The columns' means, their weighted deviations, and those times each axis's scores."""
        mean = self.copies @ Y / self.copies.sum()
        return mean, (Y - mean) * self._root, self.across((Y - mean) * self.copies[:, None])

    def project_slopes(self, slopes: Floats) -> Floats:
        """As `project` gives for the predictions of some slopes, which are rows."""
        scaled = (slopes * self._scale).T.astype(self._axes.dtype)
        if self._wide:
            return np.asarray(self._scores.T @ (self._weighted @ scaled))
        return np.asarray(self.variance[:, None] * (self._axes.T @ scaled), float)

    def errors(self, Y: Floats) -> Floats:
        """The mean squared leave-one-out error, for each penalty and outcome."""
        _, weighted, projected = self.project(Y)
        shrink, total = self._shrink, self.copies.sum()
        if len(Y) >= _EVEN_LEVERAGE and sum(rows.size for rows in self.together) < len(Y) / 50:
            kept = self.variance[:, None].astype(float) * shrink
            left = (weighted**2).sum(0) - (shrink * (2 - kept)).T @ projected**2
            leverage = (1 + kept.sum(0)) * (self.copies @ self.copies) / total**2
            return np.asarray(np.maximum(left, 0) / total / (1 - leverage[:, None]) ** 2)
        paths = shrink[:, :, None] * projected[:, None].astype(shrink.dtype)
        fitted = self._scores @ paths.reshape(len(shrink), len(ALPHAS) * Y.shape[1])
        misses = weighted[:, None] - fitted.reshape(len(Y), len(ALPHAS), -1)
        residuals = misses / (1 - self._leverage)[:, :, None]
        for rows in self.together:
            own, root, size = self._scores[rows], self._root[rows], rows.shape[1]
            hat = np.empty((len(rows), size, size, len(ALPHAS)))
            for i in range(size):
                pairs = (own[:, i, None] * own[:, i:]).reshape(rows[:, i:].size, -1) @ shrink
                hat[:, i, i:] = hat[:, i:, i] = pairs.reshape(len(rows), -1, len(ALPHAS))
            kept = (1 + 1e-9) * np.eye(size) - root * root.swapaxes(1, 2) / total
            kept = kept[:, None] - np.moveaxis(hat, 3, 1)
            residuals[rows] = np.linalg.solve(kept, misses[rows].swapaxes(1, 2)).swapaxes(1, 2)
        return np.asarray((residuals**2).sum(0) / total)

    def ridge(self, Y: Floats, alphas: Floats | None = None) -> Line:
        """Each column of Y gets the penalty that suits it, unless `alphas` are given."""
        alphas = ALPHAS[self.errors(Y).argmin(0)] if alphas is None else alphas
        mean, _, projected = self.project(Y)
        return self.line(projected / (self.variance[:, None] + alphas), mean)
