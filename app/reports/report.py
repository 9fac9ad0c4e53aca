"""The report of `fewdims.evaluate`."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from ..evaluation.baselines.comparison import BaselineScore
from ..evaluation.evaluate import OutcomeResult
from ..evaluation.predictor import FittedPredictor
from ..tables.frames import to_pandas
from ..tables.output import write_csv
from . import tables
from .apa import apa_table
from .baselines import baselines_section
from .explanation import explanation
from .folder import write_folder
from .methods import methods_paragraph
from .outcome import cross_correlations, sections
from .rendering import render


def _rounded(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.Float64).round(6))


def _csv(table: pl.DataFrame) -> bytes:
    write_csv(table, buffer := io.BytesIO())
    return buffer.getvalue()


class Report:
    """What `fewdims.evaluate` found. In Jupyter it shows itself.

    `scores`, `predictions`, `differences`, `groups` and `curves` are data frames with the columns
    of results.csv and the other files. `methods` is a paragraph for a paper, `summary` has a line
    for each outcome, and `record` says what ran. Give the report to `fewdims.predict` as its
    predictor.
    """

    def __init__(
        self,
        ids: Sequence[str],
        results: Sequence[OutcomeResult],
        compared: Sequence[BaselineScore],
        predictor: FittedPredictor,
        record: Mapping[str, Any],
        explained: Sequence[Sequence[str]] | None,
        inputs: Sequence[Path],
        pandas: bool,
    ) -> None:
        self.record, self.fitted_ = record, predictor
        self._results, self._compared, self._inputs = results, compared, inputs
        self._sections = sections(results)
        self.summary = [section.summary for section in self._sections]
        self.methods = methods_paragraph(record, list(record["models"].values()), results)
        self.explanation = (
            explanation([r.headline for r in results], ids, explained) if explained else None
        )
        self._tables = {
            "results.csv": _rounded(tables.scores(results, record["reliabilities"])),
            "predictions.csv": tables.predictions(ids, results),
            "differences.csv": _rounded(tables.differences(results)),
            "groups.csv": _rounded(tables.groups(results)),
            "curves.csv": _rounded(tables.curves(results)),
            "comparison.csv": _rounded(pl.DataFrame(map(asdict, compared))),
        }
        shown: list[Any] = [to_pandas(t) if pandas else t for t in self._tables.values()]
        self.scores, self.predictions, self.differences, self.groups, self.curves, _ = shown

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def _repr_html_(self) -> str:
        frame = Markup('<iframe sandbox title="Report" width="100%" height="700" srcdoc="{}">')
        return f"{frame.format(self.html)}</iframe>"  # so that its styles stay its own

    @cached_property
    def html(self) -> str:
        """The page, which holds no texts and no ids."""
        return render(
            "report.html",
            sections=self._sections,
            crossed=cross_correlations(self._results),
            baselines={
                name: baselines_section([row for row in self._compared if row.outcome == name])
                for name in (result.outcome.name for result in self._results)
            },
            corrected=self._tables["results.csv"]
            .filter(metric="r_dis", features="adaptive")
            .to_dicts(),
            record=self.record,
            methods=self.methods,
        )

    def save(self, folder: str | Path) -> None:
        """Write report.html, the tables, the figures and predictor.npz into a folder."""
        files = {name: _csv(table) for name, table in self._tables.items() if len(table)}
        files |= {"report.html": self.html.encode(), "table.docx": apa_table(self._sections)}
        files["predictor.npz"] = self.fitted_.to_bytes()
        for number, section in enumerate(self._sections, 1):
            stem = (
                f"figure-{number}-{re.sub(r'[^a-z0-9]+', '-', section.outcome.name.lower())[:30]}"
            )
            for ending, plot in (("", section.figure), ("-by-people", section.by_people)):
                files |= {f"{stem.rstrip('-')}{ending}.svg": plot.svg().encode()} if plot else {}
        if self.explanation:
            files["explanation-private.html"] = self.explanation.encode()
        write_folder(Path(folder), files, self.record, self._inputs)
