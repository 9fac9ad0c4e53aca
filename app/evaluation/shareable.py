"""The shareable learner, whose slope may be published.

With fewer people than dimensions, a ridge slope is a weighted sum of the participants' embeddings.
Whoever has their texts can solve for the weights, and from those for every score.

This learner is the adaptive one, on the first m directions of a public basis, and on the outcome's
construct if it has one. With those features F, it sees the scores y only through their mean, their
variance and the sums Fᵀy, which is what a regression table shows. (If rows come in groups, their
left-out errors also set a least penalty.) The sums fix y's projection on F. If the texts explain a
share R² of the variance, that projection has a correlation with n people's scores of about

    √(R² + (1 − R²) m / n)

as follows from the formula for adjusted R². The first term is what the predictor tells of anybody.
The second is what it tells of participants alone, and `directions_for` keeps that small.

This is no formal guarantee, such as differential privacy. benchmarks/privacy.py measures it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .adaptive import Adaptive
from .learner import Features, Rows, Training
from .ridge import Line
from .sample import Sample

SHAREABLE = "shareable"

# So m / n is at most a quarter, and the correlation above is under .75 for any R up to .64.
_PEOPLE_PER_DIRECTION = 4
# m is rounded down to one of these, so that most outcomes share a fit. Beyond the last, further
# directions cost much time.
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 192, 256)
# A guess at one of two values can be snapped to the nearer. In benchmarks/privacy.py, this share of
# the directions leaves such guesses about as good as those at numbers.
_SHARE_FOR_CLASSES = 2 / 3
_NORMAL_KURTOSIS = 3
# From sums with 16 exact digits, whole-number scores could be solved for. So each coefficient is
# rounded, in steps of this share of a typical one. An error that is even over a step s has the
# variance s² / 12, so this adds about 2% to the predictions' variance, and takes 1% from their r.
_SLOPE_STEP = 0.5
_INTERCEPT_STEP = 0.05  # in the outcome's standard deviations, or in log odds: too little to matter
_TINY = 1e-100  # stands in for a zero whose logarithm would be taken


@dataclass(frozen=True)
class PublicDirections:
    """Slopes on the embeddings that owe nothing to the sample.

    `basis` has one a row, with the most useful first. `like` has each outcome's construct, if any.
    """

    basis: Floats
    like: Mapping[str, Floats]

    @cached_property
    def matrix(self) -> Floats:
        """The basis, and then each construct at the length of the basis's last row."""
        length = np.linalg.norm(self.basis[-1])
        constructs = [row * length / (np.linalg.norm(row) + _TINY) for row in self.like.values()]
        return np.vstack([self.basis, *constructs])

    def row_of_construct(self, outcome: str) -> int:
        return len(self.basis) + list(self.like).index(outcome)


class Shareable:
    """A learner for one `sample`, to be trained on its own `features`."""

    def __init__(self, sample: Sample, directions: PublicDirections) -> None:
        self._persons = sample.persons
        self._directions = directions
        values = sample.embeddings @ directions.matrix.T
        self.features: Features = sample.features(SHAREABLE, values, standardise=False)

    def __call__(self, training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
        by_columns: dict[tuple[int, ...], list[Outcome]] = {}
        for outcome in outcomes:
            by_columns.setdefault(self.columns(outcome, training.rows), []).append(outcome)
        lines: dict[str, Line] = {}
        for columns, together in by_columns.items():
            lines |= self._fit(training, list(columns), together)
        return [lines[outcome.name] for outcome in outcomes]

    def columns(self, outcome: Outcome, rows: Rows) -> tuple[int, ...]:
        """The features that an outcome may be fitted on, when it is learnt from these `rows`."""
        rows = rows[np.isfinite(outcome.values[rows])]
        people = np.count_nonzero(np.bincount(self._persons[rows]))
        allowed = directions_for(people * _share_allowed(outcome.of(rows)))
        columns = list(range(min(allowed, len(self._directions.basis))))
        if outcome.name in self._directions.like:
            columns.append(self._directions.row_of_construct(outcome.name))
        return tuple(columns)

    def on_embeddings(self, weights: Floats) -> Floats:
        """Rows of an intercept and slopes on the features, as the same on the embeddings."""
        return np.hstack([weights[:, :1], weights[:, 1:] @ self._directions.matrix])

    def _fit(
        self, training: Training, columns: list[int], outcomes: Sequence[Outcome]
    ) -> dict[str, Line]:
        features = replace(training.features, values=training.values[:, columns])
        rows = np.repeat(training.rows, training.copies.astype(int))
        last_column = np.eye(len(columns))[-1]
        like = {own.name: last_column for own in outcomes if own.name in self._directions.like}
        fitted = Adaptive(None, like)(Training(features, rows, exact=True), outcomes)

        centre = features.values[rows].mean(0)
        deviation = features.values[rows].std(0)
        lines = {}
        for outcome, line in zip(outcomes, fitted, strict=True):
            coarse = _coarse(line, outcome.of(rows), centre, deviation)
            slope = np.zeros((training.features.k, len(coarse.intercept)))
            slope[columns] = coarse.slope
            lines[outcome.name] = Line(slope, coarse.intercept)
        return lines


def directions_for(people: float) -> int:
    """m, for so many people with evenly spread scores."""
    allowed = people / _PEOPLE_PER_DIRECTION
    return max((size for size in _SIZES if size <= allowed), default=_SIZES[0])


def _share_allowed(outcome: Outcome) -> float:
    """Of the directions that evenly spread numbers would get. The outcome has no gaps.

    If only a share p of people stand out, far fewer sums are enough to find them (Candès, Romberg
    and Tao, 2006, IEEE Transactions on Information Theory 52). To name them takes nH bits, with

        H = −p log₂ p − (1 − p) log₂ (1 − p)

    The share is H². With H itself, benchmarks/privacy.py still found rare classes.
    """
    distinct = len(np.unique(outcome.values))
    if distinct < 2:
        return 0.0
    p = min(_share_that_stands_out(outcome), 0.5)
    entropy = float(-p * np.log2(p) - (1 - p) * np.log2(1 - p))
    if outcome.classes or distinct == 2:
        return min(entropy**2, _SHARE_FOR_CLASSES)
    return entropy**2


def _share_that_stands_out(outcome: Outcome) -> float:
    """The rarest class, or those without the commonest score, or those in a long tail.

    If a share p of the scores are normal and the rest are zero, their kurtosis is 3 / p. So that
    gives p for a long tail.
    """
    values = outcome.values
    shares = np.unique(values, return_counts=True)[1] / len(values)
    if outcome.classes:
        return float(shares.min())
    squares = (values - values.mean()) ** 2
    kurtosis = np.mean(squares**2) / np.mean(squares) ** 2
    return float(min(1 - shares.max(), _NORMAL_KURTOSIS / kurtosis))


def _coarse(line: Line, outcome: Outcome, centre: Floats, deviation: Floats) -> Line:
    """The line with rounded coefficients. The features have that `centre` and `deviation`."""
    if len(outcome.classes) == 2:
        # The two logits have one direction, and to round it twice would show it more exactly.
        line = Line(line.slope - line.slope[:, :1], line.intercept - line.intercept[0])
    standardised = line.slope * deviation[:, None]
    typical = np.sqrt(np.mean(standardised**2, axis=0))
    slope = _rounded(line.slope, _SLOPE_STEP * typical / (deviation[:, None] + _TINY))

    intercept = line.intercept + centre @ (line.slope - slope)  # the mean prediction stays
    known = outcome.values[np.isfinite(outcome.values)]
    unit = 1.0 if outcome.classes or not len(known) else float(known.std())
    return Line(slope, _rounded(intercept, _INTERCEPT_STEP * unit))


def _rounded(values: Floats, steps: Floats | float) -> Floats:
    """Each step becomes the nearest power of two, since its own digits come from the sample."""
    powers = 2.0 ** np.round(np.log2(steps + _TINY))
    return np.asarray(np.round(values / powers) * powers)
