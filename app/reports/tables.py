"""The tables of a report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import Interval
from ..evaluation.evaluate import OutcomeResult
from ..evaluation.summaries import disattenuated


def _numbers(interval: Interval | None, name: str = "score", prefix: str = "") -> dict[str, Any]:
    values = (interval.score, interval.low, interval.high) if interval else (None,) * 3
    return dict(zip((name, f"{prefix}low", f"{prefix}high"), values, strict=True))


def scores(results: Sequence[OutcomeResult], reliabilities: Any) -> pl.DataFrame:
    def rows(result: OutcomeResult) -> Iterator[dict[str, Any]]:
        name, metric = result.outcome.name, result.outcome.metric
        for features, run in result.runs.items():
            yield {"outcome": name, "features": features, "metric": metric} | _numbers(run.score)
            if reliabilities and metric == "r":
                corrected = {
                    k: disattenuated(r, reliabilities) for k, r in _numbers(run.score).items()
                }
                yield {"outcome": name, "features": features, "metric": "r_dis"} | corrected
        for level, score in result.levels.items():
            yield {"outcome": name, "features": ADAPTIVE, "metric": level} | _numbers(score)

    return pl.DataFrame([row for result in results for row in rows(result)])


def differences(results: Sequence[OutcomeResult]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "outcome": r.outcome.name,
            "first": d.first,
            "second": d.second,
            "metric": r.outcome.metric,
        }
        | _numbers(d.interval, "difference")
        for r in results
        for d in r.differences
    )


def groups(results: Sequence[OutcomeResult]) -> pl.DataFrame:
    rows = [
        {
            "outcome": r.outcome.name,
            "group": g.group,
            "people": g.people,
            "metric": r.outcome.metric,
        }
        | _numbers(g.score)
        | _numbers(g.bias, "bias", "bias_")
        | _numbers(g.score_difference, "score_difference", "score_difference_")
        | _numbers(g.bias_difference, "bias_difference", "bias_difference_")
        for r in results
        for g in r.groups
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def curves(results: Sequence[OutcomeResult]) -> pl.DataFrame:
    return pl.DataFrame(
        {"outcome": r.outcome.name, "metric": r.outcome.metric, "design": design} | asdict(point)
        for r in results
        for design, points in (("folds", r.growth), ("protocol", r.curves))
        for point in points
    )


def predictions(ids: Sequence[str], results: Sequence[OutcomeResult]) -> pl.DataFrame:
    """`observed` and `predicted` are the very numbers that were scored."""
    everybody = pl.Series(ids)

    def rows(run: HeldOut) -> pl.DataFrame:
        labels = pl.Series(run.outcome.classes, dtype=pl.String)
        columns: dict[str, Any] = {
            "probability": None,
            "observed_class": None,
            "predicted_class": None,
        }
        if run.outcome.classes:
            chosen = (
                run.predicted.argmax(1) if run.outcome.metric == "auc" else run.decided.astype(int)
            )
            columns = {
                "probability": run.predicted[np.arange(len(chosen)), chosen].round(6),
                "observed_class": labels.gather(run.truth.astype(int)),
                "predicted_class": labels.gather(chosen),
            }
        whose = {"user_id": everybody.gather(run.people), "outcome": run.outcome.name}
        scored = {"fold": run.folds + 1, "observed": run.truth, "predicted": run.decided}
        return pl.DataFrame(whose | {"features": run.features} | scored | columns)

    return pl.concat(
        (rows(run) for r in results for run in r.runs.values()), how="vertical_relaxed"
    )
