"""How well a finished predictor does on a further sample."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel

from ..errors import InputError
from ..reduction.transform import Floats
from ..tables import names
from ..tables.cells import label_keys
from ..tables.outcomes import Outcome
from .estimates import Estimate, Interval, mean
from .metrics import Score, with_interval
from .predictor import Predicted, chosen_classes


class Validation(BaseModel):
    """How well one outcome was predicted, in `rows` that belong to so many `people`.

    `score` is r, AUC or macro F1, as `metric` says. With predictions x and observations y:

        error = sqrt(mean((x - y)^2))
        bias = mean(x - y), which should be 0
        slope = that of the least-squares line of y on x, which should be 1

    For two classes, x is the second class's probability and y is 0 or 1. More than two classes
    have a score alone.
    """

    outcome: str
    people: int
    rows: int
    metric: str
    score: Score
    error: float | None = None
    bias: Interval | None = None
    slope: Interval | None = None


def validate(
    known: Sequence[Predicted],
    predictions: Sequence[Floats],
    outcomes: Sequence[Outcome],
    ids: Sequence[str],
) -> list[Validation]:
    """A validation for each of the new people's `outcomes`.

    `known` are the predictor's outcomes, and `predictions` has an array for each of them. Rows
    with the same id count as one person in the intervals.
    """
    person_of_row = np.unique(ids, return_inverse=True)[1]
    results = []
    for outcome in outcomes:
        place, observed = counterpart(outcome, known)
        results.append(_validate_one(known[place], predictions[place], observed, person_of_row))
    return results


def counterpart(outcome: Outcome, known: Sequence[Predicted]) -> tuple[int, Outcome]:
    """The outcome's place among the predictor's, and the outcome as the predictor codes it."""
    known_names = [names.plain(other.name) for other in known]
    name = names.plain(outcome.name)
    if name not in known_names:
        raise InputError(
            f"The predictor has no '{outcome.name}'.",
            candidates=[other.name for other in known],
        )
    place = known_names.index(name)
    return place, _in_predictors_terms(outcome, known[place])


def _validate_one(
    known: Predicted, predictions: Floats, outcome: Outcome, person_of_row: NDArray[np.intp]
) -> Validation:
    rows = np.flatnonzero(np.isfinite(outcome.values))
    persons = person_of_row[rows]
    y = outcome.values[rows]
    if outcome.metric == "r":
        x = predictions[rows]
    elif outcome.metric == "auc":
        x = predictions[rows, 1]
    else:
        x = chosen_classes(predictions[rows], known.counts).astype(float)
    # Unlike cross-validated predictions, these share no training people, and need no widening.
    score = with_interval(outcome, rows, x, persons, widening=1)
    result = Validation(
        outcome=known.name,
        people=len(np.unique(persons)),
        rows=len(rows),
        metric=outcome.metric,
        score=score,
    )
    if outcome.metric != "f1":
        result.error = float(np.sqrt(np.mean((x - y) ** 2)))
        result.bias = mean(x - y).interval(persons)
        result.slope = _calibration_slope(x, y).interval(persons)
    return result


def _calibration_slope(x: Floats, y: Floats) -> Estimate:
    """The least-squares slope b of observed y on predicted x. With both centred:

        b = sum(x y) / sum(x^2)
        influence_i = x_i (y_i - b x_i) / sum(x^2)

    The influences' sum of squares is the heteroskedasticity-consistent variance of b (White, 1980).
    Predictions that do not vary get a slope of 0.
    """
    x = x - x.mean()
    y = y - y.mean()
    sum_of_squares = x @ x
    if sum_of_squares == 0:
        return Estimate(0.0, np.zeros(len(x)))
    b = float(x @ y / sum_of_squares)
    return Estimate(b, x * (y - b * x) / sum_of_squares)


def _in_predictors_terms(outcome: Outcome, known: Predicted) -> Outcome:
    """The new people's outcome, coded as the predictor's is.

    They may lack one of its classes, or have only two of a score's values, which read as classes.
    """
    if not (outcome.classes or known.classes):
        return outcome
    new_labels = _comparable(outcome.classes)
    if known.classes:
        known_labels = _comparable(known.classes)
        codes = [known_labels.index_of(label) for label in new_labels]
    else:
        codes = new_labels.cast(pl.Float64, strict=False).to_list()
    if not codes or None in codes:
        raise InputError(
            f"'{outcome.name}' does not hold the values that the predictor knows.",
            candidates=known.classes,
        )
    values = np.full(len(outcome.values), np.nan)
    for place, code in enumerate(codes):
        values[outcome.values == place] = code
    return Outcome(outcome.name, values, tuple(known.classes))


def _comparable(labels: Sequence[str]) -> pl.Series:
    """So that "Yes" matches "yes", and "1.0" matches "1"."""
    return label_keys(pl.Series(labels, dtype=pl.String)).str.strip_suffix(".0")
