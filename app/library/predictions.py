"""The data frame that `fewdims.predict` returns."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..evaluation.predictor import Predicted, chosen_classes
from ..evaluation.validation import Validation
from ..reduction.transform import Floats

# A type checker is to allow the methods of a polars frame and those of a pandas frame.
if TYPE_CHECKING:
    _AnyFrame = Any
else:
    _AnyFrame = object


def prediction_table(
    ids: list[str], outcomes: Sequence[Predicted], predicted: Sequence[Floats]
) -> pl.DataFrame:
    """The ids, then a column for each outcome, then the probability of each class."""
    columns = {"user_id": pl.Series(ids)}
    probabilities = {}
    for outcome, values in zip(outcomes, predicted, strict=True):
        if not outcome.classes:
            columns[outcome.name] = pl.Series(values)
            continue
        labels = pl.Series(outcome.classes).gather(chosen_classes(values, outcome.counts))
        no_text = pl.Series(np.isnan(values[:, 0]))
        columns[outcome.name] = labels.set(no_text, None)
        for label, column in zip(outcome.classes, values.T, strict=True):
            probabilities[f"p_{outcome.name}_{label}"] = pl.Series(column)
    return pl.DataFrame(columns | probabilities).fill_nan(None)


class Predictions(_AnyFrame):  # type: ignore[misc]
    """A polars or pandas frame of predictions, with what is known of their accuracy.

    `validation` has the figures for each outcome that the new people came with, and `summary` has
    their sentences. `notes` are warnings, such as that the texts are unlike the training texts.

    A frame that is made from this one, as by filtering, is a plain frame: the figures would not
    describe its rows.
    """

    validation: list[Validation]
    summary: list[str]
    notes: list[str]


class PolarsPredictions(pl.DataFrame, Predictions):
    @classmethod
    def _from_pydf(cls, py_df: Any) -> pl.DataFrame:
        """polars makes every derived frame through this."""
        return pl.DataFrame._from_pydf(py_df)

    def __reduce__(self) -> tuple[Any, ...]:
        """polars would pickle the table alone."""
        return as_predictions, (self.clone(), self.validation, self.summary, self.notes)


@cache
def _pandas_predictions() -> type[Predictions]:
    """The class is made on first use, because pandas is optional."""
    import pandas

    class PandasPredictions(pandas.DataFrame, Predictions):  # type: ignore[misc]
        _metadata = ["validation", "summary", "notes"]  # noqa: RUF012  # attributes, not columns

        def __reduce__(self) -> tuple[Any, ...]:
            """pickle cannot find this class by its name."""
            return as_predictions, (self.copy(), self.validation, self.summary, self.notes)

    return PandasPredictions


def as_predictions(
    frame: Any, validation: list[Validation], summary: list[str], notes: list[str]
) -> Predictions:
    kind = PolarsPredictions if isinstance(frame, pl.DataFrame) else _pandas_predictions()
    predictions = kind(frame)
    predictions.validation = validation
    predictions.summary = summary
    predictions.notes = notes
    return predictions
