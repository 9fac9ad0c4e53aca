"""Controls as columns of a regression, and taking them out of outcomes and embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Rows

# A number's values are categories if there are few enough of them to afford: up to a dozen with
# three people each, or any number with ten each. Categories fit any shape, and site codes too.
_FEW_VALUES = 12
_PEOPLE_EACH_FOR_FEW = 3
_PEOPLE_EACH_FOR_MANY = 10
# The quantiles for four knots (Harrell, 2015, Regression Modeling Strategies, table 2.3).
_KNOTS = (0.05, 0.35, 0.65, 0.95)
_REDUNDANT = 1e-9  # a direction with less than this share of a column's length is rounding noise


def affords_categories(values: int, people: int) -> bool:
    each = _PEOPLE_EACH_FOR_FEW if values <= _FEW_VALUES else _PEOPLE_EACH_FOR_MANY
    return people >= each * values


def spline_columns(x: Floats) -> Floats:
    """A natural cubic spline: a smooth curve that is straight beyond its outer knots.

    With knots ξ₁ … ξ_K, and dₖ = ((x − ξₖ)₊³ − (x − ξ_K)₊³) / (ξ_K − ξₖ), its columns are x and
    each dₖ − d_{K−1} (Hastie, Tibshirani and Friedman, 2009, equations 5.4 and 5.5).
    """
    x = (x - np.nanmean(x)) / (np.nanstd(x) or 1)
    knots = np.unique(np.nanquantile(x, _KNOTS))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    d = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.asarray(np.nan_to_num(np.hstack([x[:, None], d[:, :-1] - d[:, -1:]])))


def level_means(values: Floats, levels: Rows) -> Floats:
    """The mean row of `values` at each level. Every level from 0 up must occur."""
    order = np.argsort(levels, kind="stable")
    sizes = np.bincount(levels)
    sums = np.add.reduceat(values[order], np.cumsum(sizes) - sizes)
    return np.asarray(sums / sizes[:, None].astype(values.dtype))


@dataclass(frozen=True)
class Covariates:
    """Each row's level of the categories that have most, and its `columns` for all else.

    The first need no indicator columns, so they may have thousands of levels.
    """

    levels: Rows
    columns: Floats

    @staticmethod
    def of(controls: Sequence[Outcome], rows: int, within: Rows | None = None) -> "Covariates":
        """A control with classes is categories, and any other a spline. `within` adds classes."""
        factors = [np.nan_to_num(own.values).astype(np.intp) for own in controls if own.classes]
        if within is not None:
            factors.append(within)
        factors.sort(key=lambda factor: len(np.unique(factor)))
        levels = factors.pop() if factors else np.zeros(rows, np.intp)
        columns = [spline_columns(control.values) for control in controls if not control.classes]
        columns += [(factor[:, None] == np.unique(factor)[1:]).astype(float) for factor in factors]
        return Covariates(levels, np.hstack([np.empty((rows, 0)), *columns]))

    def take(self, rows: Rows) -> "Covariates":
        return Covariates(self.levels[rows], self.columns[rows])


class Adjustment:
    """Least squares on some rows' covariates.

    Each level's mean is taken out of the values and of the other columns, and the one is regressed
    on the other. That gives the residuals of the whole regression (Frisch and Waugh, 1933,
    Econometrica 1). `rank` is the number of parameters that it fits, with the intercept.
    """

    def __init__(self, covariates: Covariates) -> None:
        self._present, self._levels = np.unique(covariates.levels, return_inverse=True)
        self._column_means = level_means(covariates.columns, self._levels)
        centred = covariates.columns - self._column_means[self._levels]
        U, s, Vt = np.linalg.svd(centred, full_matrices=False)
        kept = s > _REDUNDANT * np.sqrt(len(centred))
        self._basis = U[:, kept]
        self._to_basis = Vt[kept].T / s[kept]
        self.rank = len(self._present) + int(kept.sum())

    def residuals(self, values: Floats) -> Floats:
        """Of each column of `values`, which has these rows."""
        centred = values - level_means(values, self._levels)[self._levels]
        basis = self._basis.astype(values.dtype)
        return np.asarray(centred - basis @ (basis.T @ centred))

    def predict(self, values: Floats, others: Covariates) -> Floats:
        """What the regression of `values` expects of other rows. A new level counts as average."""
        slope = self._to_basis @ (self._basis.T @ values)
        intercepts = level_means(values, self._levels) - self._column_means @ slope
        places = np.minimum(np.searchsorted(self._present, others.levels), len(self._present) - 1)
        known = self._present[places] == others.levels
        own = np.where(known[:, None], intercepts[places], intercepts[self._levels].mean(0))
        return np.asarray(own + others.columns @ slope)
