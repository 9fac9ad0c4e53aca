"""The CSV files of a report, gathered from the findings."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import Interval
from .findings import Finding

_DECIMALS = 6
_NO_CLASSES = pl.DataFrame(
    schema={"probability": pl.Float64, "observed_class": pl.String, "predicted_class": pl.String}
)


def interval_columns(found: Interval | None, name: str, prefix: str = "") -> dict[str, Any]:
    """A value and the ends of its interval, as cells of a row."""
    return {
        name: found.score if found else None,
        f"{prefix}low": found.low if found else None,
        f"{prefix}high": found.high if found else None,
    }


def _rounded(rows: Sequence[Any]) -> pl.DataFrame:
    table = pl.DataFrame(rows, infer_schema_length=None)
    return table.with_columns(pl.col(pl.Float64).round(_DECIMALS))


def results(findings: Sequence[Finding]) -> pl.DataFrame:
    rows = []
    for finding in findings:
        for result in finding.results:
            if result.features:
                row = {"outcome": finding.outcome, "features": result.features}
                rows.append(
                    row | {"metric": result.metric} | interval_columns(result.score, "score")
                )
    return _rounded(rows)


def records(findings: Sequence[Finding]) -> dict[str, pl.DataFrame]:
    """Each further file, by its name."""
    rows: dict[str, list[dict[str, Any]]] = {}
    for finding in findings:
        for name, own in finding.records.items():
            rows.setdefault(name, []).extend({"outcome": finding.outcome, **row} for row in own)
    return {name: _rounded(own) for name, own in rows.items() if own}


def predictions(ids: Sequence[str], findings: Sequence[Finding]) -> pl.DataFrame:
    """`observed` and `predicted` are the very numbers that were scored."""
    runs = [run for finding in findings for run in finding.predictions]
    which_run = np.repeat(np.arange(len(runs)), [len(run.rows) for run in runs])
    table = pl.DataFrame(
        {
            "user_id": pl.Series(ids).gather(np.concatenate([run.rows for run in runs])),
            "outcome": pl.Series([run.outcome.name for run in runs]).gather(which_run),
            "features": pl.Series([run.features for run in runs]).gather(which_run),
            "fold": np.concatenate([run.folds for run in runs]) + 1,
            "observed": np.concatenate([run.observed for run in runs]),
            "predicted": np.concatenate([run.decided for run in runs]),
        }
    )
    return table.hstack(pl.concat([_classes(run) for run in runs]))


def _classes(run: HeldOut) -> pl.DataFrame:
    """The labels, and the probability of the predicted one. A number has empty cells."""
    if not run.outcome.classes:
        return _empty_cells(len(run.rows))
    labels = pl.Series(run.outcome.classes, dtype=pl.String)
    chosen = run.predicted.argmax(1) if run.outcome.metric == "auc" else run.decided.astype(int)
    columns = {
        "probability": run.predicted[np.arange(len(chosen)), chosen].round(_DECIMALS),
        "observed_class": labels.gather(run.observed.astype(int)),
        "predicted_class": labels.gather(chosen),
    }
    return pl.DataFrame(columns, _NO_CLASSES.schema)


_empty_cells = lru_cache(maxsize=1)(_NO_CLASSES.clear)
