"""Ridge regression tuned by leave-one-out, from one decomposition for all penalties and outcomes.

This follows Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, 3.4.1,
except that our d is the square of theirs.

    X   the n training rows, with p features each
    Z   X centred and, if asked, standardised
    y   one outcome, centred
    λ   the penalty

Ridge takes the slope β that minimises |y − Zβ|² + λ|β|². Write Z = U diag(√d) Vᵀ. The columns of
V are the sample's principal *axes*, d has each axis's sum of squares, and t = Uᵀy is the outcome
on those axes. Then

    slope       β = V diag(√d / (d + λ)) t
    fitted      ŷ = H y, with the hat matrix H = 11ᵀ/n + U diag(d / (d + λ)) Uᵀ

U, d and V depend on neither λ nor y, so every further penalty or outcome costs next to nothing.

A bootstrap sample holds some rows several times. Each is kept once, with a count c of its copies.
Then n = Σc, means are weighted by c, and that row of Z, of y and of the 1 in H is multiplied by √c.
That gives the same sums of squares as the copies would.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..reduction.transform import Floats
from .threads import computed_once

# Four to each power of ten. Beside the sums of squares of 50 standardised embeddings, the least is
# as good as no penalty. The greatest leaves a slope that is flat, but still orders people.
PENALTIES = np.logspace(-2, 6, 33)
# From this many rows, no one row has much leverage under a penalty that could be the best. Errors
# by generalised cross-validation are then those of leave-one-out, to a fraction of a percent.
_EVEN_LEVERAGE_ROWS = 2700
# Generalised cross-validation takes rows as independent, so nearly all of them must be. A few
# stray copies among thousands of rows cannot move the best penalty.
_NEGLIGIBLE_SHARE_GROUPED = 1 / 50
# An axis with less than this share of the largest sum of squares is float64's rounding noise. So X
# may be float32 only if it has many more rows than features, and with them no empty axes.
_ROUNDING_NOISE = 1e-13
# Groups of one size are solved together, in batches of about this many rows, to bound the memory.
_BATCH_ROWS = 200


@dataclass(frozen=True)
class Line:
    """A linear predictor. `slope` has one column, and `intercept` one entry, for each target."""

    slope: Floats
    intercept: Floats

    def predict(self, X: Floats) -> Floats:
        return X @ self.slope.astype(X.dtype) + self.intercept

    def then(self, other: "Line") -> "Line":
        """The line that applies `other` to this one's predictions."""
        return Line(self.slope @ other.slope, self.intercept @ other.slope + other.intercept)

    def columns(self, start: int, stop: int) -> "Line":
        return Line(self.slope[:, start:stop], self.intercept[start:stop])


@dataclass(frozen=True)
class Projection:
    """Some outcomes, one a column, as a `Decomposition` sees them."""

    mean: Floats
    y: Floats  # centred, and multiplied by √c
    t: Floats  # Uᵀy, with one row an axis


class Decomposition:
    """Z = U diag(√d) Vᵀ for one training sample.

    `copies` is c. Rows that share one of `groups`, such as one person's diary entries, are left out
    together when a penalty is tried, so that none of them helps to predict another.

    Only the smaller of U and V is computed, from ZZᵀ or ZᵀZ, and the other is reached through Z.
    The large products are made in the float type of X.
    """

    def __init__(
        self,
        X: Floats,
        copies: Floats | None = None,
        standardise: bool = False,
        groups: NDArray[np.intp] | None = None,
    ) -> None:
        self.copies = np.ones(len(X)) if copies is None else copies
        self.n = float(self.copies.sum())
        self.centre = self.copies.astype(X.dtype) @ X / self.n
        self._root_copies = np.sqrt(self.copies, dtype=X.dtype)[:, None]
        self._batches = [] if groups is None else _batches_of_groups(groups)

        Z = X - self.centre
        if self.copies.max() > 1:
            Z *= self._root_copies
        self._scale = np.ones(X.shape[1], X.dtype)
        if standardise:
            self._scale = self._standard_deviations(Z)
            Z /= self._scale
        self._Z = Z

        self._wide = X.shape[1] >= len(X)
        d, vectors = np.linalg.eigh(Z @ Z.T if self._wide else Z.T @ Z)
        real = d > max(d[-1], 0) * _ROUNDING_NOISE
        self.d = d[real]
        self._root_d = np.sqrt(self.d, dtype=float)[:, None]
        self._eigenvectors = vectors[:, real]  # U if the sample is wide, and V if it is not

    def _standard_deviations(self, centred: Floats) -> Floats:
        """Of each feature, or 1 where it varies by no more than rounding would explain."""
        deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred) / self.n)
        # A sum over thousands of rows can be off by about a thousand of the mean's last digit.
        rounding = 1000 * np.finfo(centred.dtype).eps * np.abs(self.centre) + 1e-12
        return np.where(deviation > rounding, deviation, 1).astype(centred.dtype)

    @property
    def has_groups(self) -> bool:
        return bool(self._batches)

    @computed_once
    def _positions(self) -> Floats:
        """ZV = U diag(√d): where each row lies on each axis."""
        if self._wide:
            return np.asarray(self._eigenvectors * np.sqrt(self.d))
        return np.asarray(self._Z @ self._eigenvectors)

    def fitted(self, coefficients: Floats) -> Floats:
        """Each row's centred prediction, from a slope whose `coefficients` are on the axes."""
        coefficients = coefficients.astype(self._Z.dtype)
        if self._wide:
            weighted = self._positions @ coefficients
        else:
            weighted = self._Z @ (self._eigenvectors @ coefficients)
        return np.asarray(weighted / self._root_copies, float)

    def sums_on_axes(self, values: Floats) -> Floats:
        """Σᵢ (row i's position on an axis) × values[i]. This is the transpose of `fitted`."""
        rows = (values / self._root_copies).astype(self._Z.dtype).T
        sums = rows @ self._positions if self._wide else rows @ self._Z @ self._eigenvectors
        return np.asarray(sums, float).T

    def line(self, coefficients: Floats, mean: Floats) -> Line:
        """The slope V × `coefficients` in the units of X, which predicts `mean` at the centre."""
        if self._wide:  # V = ZᵀU diag(1/√d)
            slope = self._Z.T @ (self._eigenvectors @ (coefficients / self._root_d))
        else:
            slope = self._eigenvectors @ coefficients
        slope = slope / self._scale[:, None]
        return Line(slope, mean - self.centre @ slope)

    def project(self, Y: Floats) -> Projection:
        mean = self.copies @ Y / self.n
        centred = Y - mean
        t = self.sums_on_axes(centred * self.copies[:, None]) / self._root_d
        return Projection(mean, centred * self._root_copies, t)

    def project_slopes(self, slopes: Floats) -> Floats:
        """UᵀZβ for each row of `slopes`: the t that their predictions would have.

        The slopes are in the units of X. Times each feature's scale, they are β in those of Z.
        """
        standardised = (slopes * self._scale).T.astype(self._Z.dtype)
        if self._wide:
            return np.asarray(self._eigenvectors.T @ (self._Z @ standardised), float)
        return np.asarray(self._root_d * (self._eigenvectors.T @ standardised), float)

    def ridge(self, Y: Floats, penalties: Floats | None = None) -> Line:
        """Each column of Y gets the penalty with the least error, unless `penalties` are given."""
        if penalties is None:
            penalties = PENALTIES[self.errors(Y).argmin(0)]
        outcomes = self.project(Y)
        coefficients = self._root_d * outcomes.t / (self.d[:, None] + penalties)
        return self.line(coefficients, outcomes.mean)

    def errors(self, Y: Floats) -> Floats:
        """The mean squared error on rows that are left out, by penalty and outcome.

        It is exact, but for thousands of rows, where a close approximation is much faster.
        """
        grouped_rows = sum(batch.size for batch in self._batches)
        independent = grouped_rows < _NEGLIGIBLE_SHARE_GROUPED * len(Y)
        if len(Y) >= _EVEN_LEVERAGE_ROWS and independent:
            return self._generalised_errors(self.project(Y))
        return self._left_out_errors(self.project(Y))

    @computed_once
    def _inverse(self) -> Floats:
        """1 / (d + λ), by axis and penalty."""
        return np.asarray(1 / (self.d[:, None] + PENALTIES), self._Z.dtype)

    def _generalised_errors(self, outcomes: Projection) -> Floats:
        """Generalised cross-validation (Golub, Heath and Wahba, 1979, Technometrics 21).

            error = |y − ŷ|² / n / (1 − h̄)²

        With k = d / (d + λ), the fitted share of each axis, |y − ŷ|² = |y|² − Σ k (2 − k) t². The
        mean leverage h̄ is (1 + Σ k) / n, times the mean count of copies that leave with a row.
        """
        k = self.d[:, None].astype(float) * self._inverse
        squares = (outcomes.y**2).sum(0) - (k * (2 - k)).T @ outcomes.t**2
        mean_copies = self.copies @ self.copies / self.n
        mean_leverage = (1 + k.sum(0)) / self.n * mean_copies
        return np.asarray(np.maximum(squares, 0) / self.n / (1 - mean_leverage[:, None]) ** 2)

    def _left_out_errors(self, outcomes: Projection) -> Floats:
        """Exact leave-one-out, with no refitting (Allen, 1974, Technometrics 16).

        A fit without row i misses it by (yᵢ − ŷᵢ) / (1 − Hᵢᵢ). Likewise, a fit without a group g of
        rows misses them by (I − H_gg)⁻¹ (y − ŷ)_g, where H_gg is their block of the hat matrix.
        """
        residuals = self._residuals(outcomes)  # by row, penalty and outcome
        leverage = self._positions**2 @ self._inverse + self.copies[:, None] / self.n
        misses = residuals / (1 - leverage)[:, :, None]
        for rows in self._batches:
            # A hair more than I keeps a group that is the whole sample from dividing by zero.
            identity = (1 + 1e-9) * np.eye(rows.shape[1])
            by_penalty = residuals[rows].swapaxes(1, 2)  # by group, penalty, row and outcome
            solved = np.linalg.solve(identity - self._hat_blocks(rows), by_penalty)
            misses[rows] = solved.swapaxes(1, 2)
        return np.asarray((misses**2).sum(0) / self.n)

    def _residuals(self, outcomes: Projection) -> Floats:
        """y − ŷ, by row, penalty and outcome."""
        rows, count = outcomes.y.shape
        numerators = (self._root_d * outcomes.t).astype(self._Z.dtype)
        coefficients = self._inverse[:, :, None] * numerators[:, None, :]
        fitted = self._positions @ coefficients.reshape(len(self.d), len(PENALTIES) * count)
        return np.asarray(outcomes.y[:, None, :] - fitted.reshape(rows, len(PENALTIES), count))

    def _hat_blocks(self, rows: NDArray[np.intp]) -> Floats:
        """H_gg by group and penalty. Each line of `rows` is a group.

        Hᵢⱼ = √(cᵢcⱼ) / n + Σ (ZV)ᵢ (ZV)ⱼ / (d + λ), with the sum over the axes.
        """
        groups, size = rows.shape
        positions = self._positions[rows]
        blocks = np.empty((groups, size, size, len(PENALTIES)))
        for i in range(size):  # H is symmetric, so only j ≥ i is worked out
            products = positions[:, i, None] * positions[:, i:]
            entries = products.reshape(groups * (size - i), -1) @ self._inverse
            entries = entries.reshape(groups, size - i, len(PENALTIES))
            blocks[:, i, i:] = entries
            blocks[:, i:, i] = entries
        roots = self._root_copies[rows]
        from_the_mean = roots * roots.swapaxes(1, 2) / self.n
        return np.asarray(np.moveaxis(blocks, 3, 1) + from_the_mean[:, None])


def _batches_of_groups(groups: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The groups of two or more rows. A batch has groups of one size, with each one on a line."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    batches = []
    for size in np.unique(sizes[sizes > 1]):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        step = max(_BATCH_ROWS // size, 1)
        batches += np.split(rows, range(step, len(rows), step))
    return batches
