"""The report of `fewdims.evaluate`, and its files."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from ..evaluation.baselines.comparison import BaselineScore
from ..evaluation.crossvalidation import CrossValidation
from ..evaluation.evaluate import OutcomeResult
from ..evaluation.metrics import TITLES
from ..evaluation.protocol import sufficient_k
from ..evaluation.summaries import disattenuated
from ..files import check_output_file, check_output_folder, write_bytes
from ..tables.frames import to_pandas
from ..tables.output import read_record, write_csv
from .baselines import baselines_section
from .methods import methods_paragraph
from .outcome import outcome_plots, verdicts
from .rendering import decimal, render

FILES = ("results.csv", "predictions.csv", "curves.csv", "results.csv.json", "report.html")
COMPARISON = "comparison.csv"


def _interval(validated: CrossValidation) -> str:
    score = validated.score
    return f"{decimal(score.score)} [{decimal(score.low)}, {decimal(score.high)}]"


def _summary(finding: OutcomeResult) -> str:
    outcome = finding.full.outcome
    return (
        f"{outcome.name}: {TITLES[outcome.metric]} {_interval(finding.reduced)} with "
        f"{finding.reduced.features}, {_interval(finding.full)} with no reduction "
        f"({len(finding.full.people):,} people)"
    )


def _results(findings: Sequence[OutcomeResult], reliabilities: Any) -> list[dict[str, Any]]:
    rows = []
    for validated in (v for finding in findings for v in (finding.reduced, finding.full)):
        names = {"outcome": validated.outcome.name, "features": validated.features}
        numbers = {key: getattr(validated.score, key) for key in ("score", "low", "high")}
        rows.append(names | {"metric": validated.outcome.metric} | numbers)
        if reliabilities and validated.outcome.metric == "r":
            corrected = {key: disattenuated(r, reliabilities) for key, r in numbers.items()}
            rows.append(names | {"metric": "r_dis"} | corrected)
    return rows


def _predictions(ids: Sequence[str], validated: CrossValidation) -> pl.DataFrame:
    outcome = validated.outcome
    truth = outcome.values[validated.people]
    if outcome.classes:
        chosen = validated.predicted.argmax(1) if outcome.metric == "auc" else validated.decided
        observed, predicted = ([outcome.classes[int(i)] for i in v] for v in (truth, chosen))
        probability = [row[int(i)] for row, i in zip(validated.predicted, chosen, strict=True)]
    else:
        observed, predicted = ([f"{x:.10g}" for x in v] for v in (truth, validated.predicted))
        probability = [None] * len(truth)
    return pl.DataFrame(
        {
            "user_id": [ids[person] for person in validated.people],
            "outcome": outcome.name,
            "features": validated.features,
            "fold": validated.folds + 1,
            "observed": observed,
            "predicted": predicted,
            "probability": pl.Series(probability, dtype=pl.Float64),
        }
    )


def _csv(table: pl.DataFrame) -> bytes:
    write_csv(table.with_columns(pl.col(pl.Float64).round(6)), buffer := io.BytesIO())
    return buffer.getvalue()


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    check_output_folder(folder)
    for name in (*FILES, COMPARISON) if folder.is_dir() else ():
        check_output_file(folder / name, *inputs)


class Report:
    """What `fewdims.evaluate` found. In Jupyter it shows itself.

    `scores`, `predictions` and `curves` are data frames with the columns of results.csv,
    predictions.csv and curves.csv. `methods` is a paragraph for a paper, `summary` has a line for
    each outcome, and `record` says what ran.
    """

    def __init__(
        self,
        ids: Sequence[str],
        results: Sequence[OutcomeResult],
        compared: Sequence[BaselineScore],
        record: Mapping[str, Any],
        inputs: Sequence[Path],
        pandas: bool,
    ) -> None:
        self.record, self._results, self._compared, self._inputs = record, results, compared, inputs
        metrics = {result.full.outcome.metric for result in results}
        self.methods = methods_paragraph(record, list(record["models"].values()), metrics)
        self.summary = list(map(_summary, results))
        curves = [
            {"outcome": r.full.outcome.name, "metric": r.full.outcome.metric, "design": design}
            | asdict(point)
            for r in results
            for design, points in (("folds", r.growth), ("protocol", r.curves))
            for point in points
        ]
        tables = [
            pl.DataFrame(_results(results, record["reliabilities"])),
            pl.concat(_predictions(ids, v) for r in results for v in (r.reduced, r.full)),
            pl.DataFrame(curves),
        ]
        self._tables = [table.with_columns(pl.col(pl.Float64).round(6)) for table in tables]
        shown: list[Any] = [to_pandas(table) if pandas else table for table in self._tables]
        self.scores, self.predictions, self.curves = shown

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def _repr_html_(self) -> str:
        frame = Markup('<iframe sandbox title="Report" width="100%" height="700" srcdoc="{}">')
        return f"{frame.format(self.html)}</iframe>"  # so that its styles stay its own

    @property
    def html(self) -> str:
        """The page, which holds no texts and no ids."""
        results = self._results
        return render(
            "report.html",
            sections=[(r, verdicts(r), outcome_plots(r), sufficient_k(r.curves)) for r in results],
            baselines={
                name: baselines_section([row for row in self._compared if row.outcome == name])
                for name in (result.full.outcome.name for result in results)
            },
            corrected=self._tables[0].filter(metric="r_dis").to_dicts(),
            record=self.record,
            titles=TITLES,
            methods=self.methods,
        )

    def save(self, folder: str | Path) -> None:
        """Write report.html and the tables into a folder."""
        check_folder(folder := Path(folder), self._inputs)
        record = json.dumps(self.record, indent=2).encode() + b"\n"
        compared_before = read_record(folder / FILES[0]).get("comparison")
        contents = [*map(_csv, self._tables), record, self.html.encode()]
        for name, content in zip(FILES, contents, strict=True):
            write_bytes(folder / name, content)
        if self._compared:
            write_bytes(folder / COMPARISON, _csv(pl.DataFrame(map(asdict, self._compared))))
        elif compared_before:  # the old table would pass for this run's
            (folder / COMPARISON).unlink(missing_ok=True)
