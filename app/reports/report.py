"""The report of `fewdims.evaluate`."""

import io
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from ..evaluation.predictor import FittedPredictor
from ..evaluation.predictor_file import PRIVATE_FILE, PUBLIC_FILE, to_bytes
from ..plan.model import Plan
from ..plan.toml import to_toml
from ..tables.frames import to_pandas
from ..tables.output import write_csv
from . import tables
from .apa import apa_table
from .findings import Analysis
from .folder import write_folder
from .methods import embedding_sentence
from .rendering import render
from .verdicts import sections

_NAME_CHARACTERS = 30  # of an outcome, in the name of its figures' files


class Report:
    """What `fewdims.evaluate` found. In Jupyter it shows itself.

    `scores`, `predictions`, `differences`, `groups` and `curves` are data frames with the columns
    of results.csv and the other files. `methods` is a paragraph for a paper, `summary` has a line
    for each outcome, `plan` is the design with every guess filled in, and `record` says what ran.
    Give the report to `fewdims.predict` to use its private predictor.
    """

    def __init__(
        self,
        *,
        ids: Sequence[str],
        analyses: Sequence[Analysis],
        plan: Plan,
        predictor: FittedPredictor,
        record: Mapping[str, Any],
        inputs: Sequence[Path],
        pandas: bool,
    ) -> None:
        self.plan = plan
        self.record = record
        self.fitted_ = predictor
        self._ids = ids
        self._analyses = analyses
        self._inputs = inputs
        self._pandas = pandas

        findings = [finding for analysis in analyses for finding in analysis.findings]
        self.sections = sections(findings)
        self._findings = [finding for section in self.sections for finding in section.findings]
        self._overall = [finding for finding in findings if finding.outcome is None]
        self.summary = [section.summary for section in self.sections]
        methods = [sentence for analysis in analyses for sentence in analysis.methods]
        self.methods = " ".join([embedding_sentence(record), *methods])

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def _repr_html_(self) -> str:
        frame = Markup('<iframe sandbox title="Report" width="100%" height="700" srcdoc="{}">')
        return f"{frame.format(self.html)}</iframe>"  # so that its styles stay its own

    @cached_property
    def _tables(self) -> dict[str, pl.DataFrame]:
        return {
            "results.csv": tables.results(self._findings),
            "predictions.csv": tables.predictions(self._ids, self._findings),
            **tables.records(self._findings),
        }

    def _frame(self, name: str) -> Any:
        table = self._tables.get(name, pl.DataFrame())
        return to_pandas(table) if self._pandas else table

    @property
    def scores(self) -> Any:
        return self._frame("results.csv")

    @property
    def predictions(self) -> Any:
        return self._frame("predictions.csv")

    @property
    def differences(self) -> Any:
        return self._frame("differences.csv")

    @property
    def groups(self) -> Any:
        return self._frame("groups.csv")

    @property
    def curves(self) -> Any:
        return self._frame("curves.csv")

    @cached_property
    def html(self) -> str:
        """The page, which holds no texts and no ids."""
        return render(
            "report.html",
            sections=self.sections,
            overall=self._overall,
            record=self.record,
            methods=self.methods,
        )

    def save(self, folder: str | Path) -> None:
        """Write report.html, the tables, the figures, the plan and both predictors in a folder."""
        files = {name: _csv(table) for name, table in self._tables.items()}
        files["report.html"] = self.html.encode()
        files["table.docx"] = apa_table(self.sections)
        files["plan.toml"] = to_toml(self.plan, Path(folder)).encode()
        files[PUBLIC_FILE] = to_bytes(self.fitted_.for_publishing())
        files[PRIVATE_FILE] = to_bytes(self.fitted_)
        files |= self._figures()
        for analysis in self._analyses:
            files |= analysis.files
        write_folder(Path(folder), files, self.record, self._inputs)

    def _figures(self) -> dict[str, bytes]:
        files = {}
        for number, section in enumerate(self.sections, 1):
            name = re.sub(r"[^a-z0-9]+", "-", section.name.lower())[:_NAME_CHARACTERS]
            stem = f"figure-{number}-{name}".rstrip("-")
            for finding in section.findings:
                for ending, plot in finding.figures.items():
                    files[f"{stem}{ending}.svg"] = plot.svg().encode()
        return files


def _csv(table: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    write_csv(table, buffer)
    return buffer.getvalue()
