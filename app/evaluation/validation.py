"""How well a finished predictor does on new people."""

from collections.abc import Sequence

import numpy as np
import polars as pl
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
    """Calibration is `bias`, predicted minus observed, and the `slope` of observed on predicted.

    For two classes, these and the root mean square `error` are of the second class's probability.
    """

    outcome: str
    people: int
    metric: str
    score: Score
    error: float | None = None
    bias: Interval | None = None
    slope: Interval | None = None


def validate(
    known: Sequence[Predicted],
    found: Sequence[Floats],
    outcomes: Sequence[Outcome],
    ids: Sequence[str],
) -> list[Validation]:
    by_name = {
        names.plain(own.name): (own, values) for own, values in zip(known, found, strict=True)
    }
    persons = np.unique(ids, return_inverse=True)[1]
    results = []
    for outcome in outcomes:
        if names.plain(outcome.name) not in by_name:
            raise InputError(
                f"The predictor has no '{outcome.name}'.", candidates=[o.name for o in known]
            )
        own, values = by_name[names.plain(outcome.name)]
        outcome = _in_its_terms(outcome, own)
        people = np.flatnonzero(np.isfinite(outcome.values))
        values, groups, truth = values[people], persons[people], outcome.values[people]
        if outcome.classes:
            values = (
                values[:, 1]
                if outcome.metric == "auc"
                else chosen_classes(values, own.counts) * 1.0
            )
        score = with_interval(outcome, people, values, groups, widening=1)
        result = Validation(
            outcome=own.name, people=len(people), metric=outcome.metric, score=score
        )
        if outcome.metric != "f1":
            x, y = values - values.mean(), truth - truth.mean()
            slope = float(x @ y / (spread := x @ x or np.inf))
            result.slope = Estimate(slope, x * (y - slope * x) / spread).interval(groups)
            result.bias = mean(values - truth).interval(groups)
            result.error = float(np.sqrt(np.mean((values - truth) ** 2)))
        results.append(result)
    return results


def _in_its_terms(outcome: Outcome, own: Predicted) -> Outcome:
    """The new people may lack a class, or have only two of a score's values."""
    if not (outcome.classes or own.classes):
        return outcome
    ours, theirs = (
        label_keys(pl.Series(c, dtype=pl.String)).str.strip_suffix(".0")
        for c in (own.classes, outcome.classes)
    )
    places = (
        [ours.index_of(key) for key in theirs]
        if own.classes
        else theirs.cast(pl.Float64, strict=False).to_list()
    )
    if not places or None in places:
        raise InputError(
            f"'{outcome.name}' does not hold the values that the predictor knows.",
            candidates=own.classes,
        )
    values = np.append(np.array(places, float), np.nan)[
        np.nan_to_num(outcome.values, nan=-1).astype(int)
    ]
    return Outcome(outcome.name, values, tuple(own.classes))
