"""Clusters, such as schools, and the search for a column of them that accounts for a finding.

If a school's pupils write alike and score alike, a model predicts their scores by telling their
school. That is no effect of language, and it shows as a slope of prediction on outcome that is
steep between the schools and flat within them. A column that merely measures the outcome again,
such as one of its items or bands, has the same slope between its levels as within them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..reduction.transform import Floats
from ..tables import names
from ..tables.cells import as_numbers
from ..tables.degrees import in_order
from ..tables.outcomes import MIN_CLASS, MIN_PEOPLE
from .classes import regressed
from .controls import Partial
from .covariates import Adjustment, Covariates, level_means, spline_columns
from .estimates import correlation
from .learner import Features, Rows, indicators
from .metrics import CROSS_VALIDATED, effective_count
from .student import upper_tail
from .summaries import Z95

# With fewer, intervals that treat clusters as the sample are too wide to use, or too narrow to
# trust (Cameron and Miller, 2015, Journal of Human Resources 50, put the line at 20 to 50).
FEW_CLUSTERS = 30
# An outcome that never varies within clusters has only them to be learnt from. With fewer levels
# than this, such a column is more likely the outcome under another name.
LEAST_CLUSTERS = 10
# A learner tunes itself by leaving whole clusters out. That takes time by the square of their size,
# and matters only if they are small enough to be learnt by heart.
_SMALL_CLUSTER = 100
_Z99 = 2.326  # one-sided at 1%, as a file has many columns to try
_TEXTS_DIFFER = 0.001  # the p value at which texts differ by level, which needs no outcome
_IN_ORDER = 0.01  # the p value at which levels' means follow their numbers, as codes' would not
_MOST = 1 / 2  # of the slope is gone within the levels
_MUCH = 1 / 4  # of the covariance lies between the levels, and the rest is not significant
_AXES = 48  # random axes, which keep most of what 768 dimensions say about a column


@dataclass(frozen=True, eq=False)
class Clusters:
    """A column's `cells`, one for each row of a sample. A row with none is never scored."""

    name: str
    cells: pl.Series

    @cached_property
    def labelled(self) -> Rows:
        return np.flatnonzero(self.cells.is_not_null().to_numpy())

    @cached_property
    def levels(self) -> Rows:
        """Each row's cluster, numbered by its first row."""
        labels = self.cells.drop_nulls().rank("dense").to_numpy()
        _, first, which = np.unique(labels, return_index=True, return_inverse=True)
        levels = np.arange(len(self.cells))
        levels[self.labelled] = self.labelled[first][which]
        return levels

    def count(self, rows: Rows) -> int:
        return len(np.unique(self.levels[rows]))

    def are_few(self, rows: Rows) -> bool:
        return effective_count(self.levels[rows]) < FEW_CLUSTERS


def tuned_by(clusters: Clusters | None, features: Features) -> Features:
    """The features, with the rows that a learner leaves out together when it tunes itself."""
    if clusters and np.bincount(clusters.levels).max() <= _SMALL_CLUSTER:
        return replace(features, groups=clusters.levels)
    return features


class Search:
    """Among columns of labels or codes, for one sample. `persons` says whose each row is."""

    def __init__(self, columns: Iterable[Clusters], embeddings: Floats, persons: Rows) -> None:
        self._embeddings = embeddings
        self._people = len(np.unique(persons))
        self._candidates = [
            column for column in columns if self._could_be_clusters(column, persons)
        ]

    def __bool__(self) -> bool:
        return bool(self._candidates)

    def _could_be_clusters(self, column: Clusters, persons: Rows) -> bool:
        """It labels most people, each with one label, and some of them with the same."""
        levels = column.levels[column.labelled]
        theirs = persons[column.labelled]
        count = len(np.unique(levels))
        people = len(np.unique(theirs))
        one_each = len(np.unique(levels * len(persons) + theirs)) == people
        if not (one_each and 1 < count < people and 2 * people >= self._people):
            return False
        return not in_order(column.cells.drop_nulls().unique().to_list())  # a rating is an amount

    def ids(self) -> Clusters | None:
        """A column that is named as people's ids, and repeats. It needs no other evidence."""
        for column in self._candidates:
            if names.is_surely_id(column.name) and column.count(column.labelled) >= MIN_PEOPLE:
                return column
        return None

    def behind(self, finding: Partial) -> Clusters | None:
        """The column that most clearly accounts for a significant finding, if any does."""
        evidence = {column: self._evidence(column, finding) for column in self._candidates}
        for column in sorted(evidence, key=evidence.__getitem__, reverse=True):
            if evidence[column] > _Z99 and self._holds_clusters(column, finding):
                return column
        return None

    def _evidence(self, column: Clusters, finding: Partial) -> float:
        """The z of the slope between levels minus that within (Mundlak, 1978, Econometrica 46).

        Split the outcome into its levels' means B and the rest W. The prediction's slopes on those
        differ with a standard error of s √(1/ΣB² + 1/ΣW²), where s is its residual deviation. The
        result is 0 unless the column also takes most of the finding away, or its significance.
        """
        kept = np.isin(finding.rows, column.labelled)
        rows = finding.rows[kept]
        levels = np.unique(column.levels[rows], return_inverse=True)[1]
        count = levels.max(initial=-1) + 1
        if column.name == finding.outcome.name or not 1 < count < len(rows):
            return 0
        if len(rows) - np.bincount(levels).max() < MIN_CLASS:  # too few to learn from
            return 0
        values = finding.outcome.values[rows]
        lowest, highest = _ranges(values, levels)
        if (lowest == highest).all():
            y = spline_columns(values)
            are_people = count >= LEAST_CLUSTERS and self._texts_differ(rows, levels, y)
            return np.inf if are_people else 0
        if not finding.outcome.classes and _are_bands(lowest, highest):
            return 0

        observed = finding.observed[kept] - finding.observed[kept].mean(0)
        predicted = finding.predicted[kept] - finding.predicted[kept].mean(0)
        B = level_means(observed, levels)[levels]
        W = observed - B
        squares_between = (B**2).sum()
        squares_within = (W**2).sum()
        between = (B * predicted).sum()
        within = (W * predicted).sum()
        if between <= 0 or min(squares_between, squares_within) <= 1e-12 * (observed**2).sum():
            return 0
        slope_between = between / squares_between
        slope_within = within / squares_within
        slope = (between + within) / (squares_between + squares_within)

        predicted_within = predicted - level_means(predicted, levels)[levels]
        r_within = within / np.sqrt(squares_within * (predicted_within**2).sum() or np.inf)
        holds_within = r_within * np.sqrt(len(rows) - count) > Z95 * CROSS_VALIDATED
        takes_most = slope_within < _MOST * slope
        takes_significance = between > _MUCH * (between + within) and not holds_within
        if not (takes_most or takes_significance):
            return 0
        s = (predicted - slope_between * B - slope_within * W).std()
        error = s * np.sqrt(1 / squares_between + 1 / squares_within)
        return float((slope_between - slope_within) / max(error, 1e-300))

    def _holds_clusters(self, column: Clusters, finding: Partial) -> bool:
        """Unless its name says so, it could be another measure, such as a rating or an age.

        Texts and outcome follow an amount smoothly. Clusters write each in their own way.
        """
        if names.is_id(column.name) or names.is_grouping(column.name):
            return True
        rows = np.intersect1d(finding.rows, column.labelled)
        levels = np.unique(column.levels[rows], return_inverse=True)[1]
        count = levels.max() + 1
        y = regressed(finding.outcome, indicators(finding.outcome, rows))
        numbers = as_numbers(column.cells.gather(rows))
        if numbers.has_nulls() or count == 2:
            return self._texts_differ(rows, levels, y)
        x = numbers.to_numpy()
        varies_within = not np.allclose(level_means(y, levels)[levels], y)
        if varies_within and _follows(y, x, levels):
            return False
        trend = spline_columns(x) if count >= LEAST_CLUSTERS else x[:, None]
        return self._texts_differ(rows, levels, np.hstack([y, trend]))

    @cached_property
    def _sketch(self) -> Floats:
        spread = self._embeddings.std(0)
        axes = np.random.default_rng(0).normal(size=(len(spread), _AXES))
        return np.asarray(self._embeddings @ (axes / np.where(spread > 0, spread, 1)[:, None]))

    def _texts_differ(self, rows: Rows, levels: Rows, given: Floats) -> bool:
        """Whether the embeddings differ between the levels by more than some columns explain.

        This is an analysis of covariance, with the sums of squares added over the axes. Those are
        correlated, and count as (tr S)² / tr(S²) independent ones, where S is their covariance
        (Box, 1954, Annals of Mathematical Statistics 25).
        """
        from scipy.special import fdtrc

        without = Adjustment(Covariates(np.zeros(len(rows), np.intp), given))
        with_levels = Adjustment(Covariates(levels, given))
        added = with_levels.rank - without.rank
        left = len(rows) - with_levels.rank
        before = without.residuals(self._sketch[rows])
        total = (before**2).sum()
        if min(added, left) < 1 or not total:
            return False
        after = max((with_levels.residuals(self._sketch[rows]) ** 2).sum(), 1e-12 * total)
        F = ((total - after) / added) / (after / left)
        axes = total**2 / ((before.T @ before) ** 2).sum()
        return bool(fdtrc(added * axes, left * axes, F) < _TEXTS_DIFFER)


def _follows(y: Floats, x: Floats, levels: Rows) -> bool:
    """Whether the levels' mean outcomes rise or fall with their numbers x.

    Their correlation r, over all rows, is tested by t = r √(df / (1 − r²)), with df = levels − 2.
    """
    r = max(abs(correlation(means[levels], x).value) for means in level_means(y, levels).T)
    df = int(levels.max()) - 1
    return 2 * upper_tail(r * (df / max(1 - r**2, 1e-12)) ** 0.5, df) < _IN_ORDER


def _ranges(values: Floats, levels: Rows) -> tuple[Floats, Floats]:
    """The lowest and the highest value at each level."""
    lowest = np.full(levels.max() + 1, np.inf)
    highest = -lowest
    np.minimum.at(lowest, levels, values)
    np.maximum.at(highest, levels, values)
    return lowest, highest


def _are_bands(lowest: Floats, highest: Floats) -> bool:
    """Whether the levels only cut the outcome into bands, such as mild and severe."""
    order = np.lexsort((highest, lowest))
    return bool((highest[order][:-1] <= lowest[order][1:]).all())
