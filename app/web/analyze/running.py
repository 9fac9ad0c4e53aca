"""One job, from the uploads to the files of results. This runs in a worker."""

import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...library.evaluating import evaluate
from ...library.features import reduce
from ...library.predicting import predict, read_new_people
from ...library.reading import Study, open_table, read
from ...plan.toml import save_plan
from ...reports.findings import Finding
from ..wording import for_the_page
from .request import OUTCOMES, PEOPLE, AnalysisRequest, Results, ResultTable, RunAnalysis, Score
from .summarising import other_notes
from .tables import predictor_of

# Participants' words and scores stay out of the zip, which is likeliest to be passed on.
_PRIVATE = ("explanation-private.html", "predictor-private.npz")


def run(task: RunAnalysis, progress: Callable[[str, float], object]) -> Results:
    request = task.request
    folder = request.results
    tables = {file: open_table(source) for file, source in request.sources.items()}
    options: dict[str, Any] = {"cache": request.vectors, "quiet": True, "progress": progress}
    options["precision"] = request.plan.precision
    folder.mkdir()
    request.vectors.mkdir()
    predictor = predictor_of(request)
    if predictor:
        study, _ = read_new_people(
            tables[PEOPLE], tables.get(OUTCOMES), request.plan, predictor.fitted_
        )
        output = folder / "predictions.csv"
        predictions = predict(study, predictor=predictor, output=output, **options)
        results = Results(list(map(Score, predictions.summary)), warnings=predictions.notes)
    else:
        study = read(tables[PEOPLE], outcomes=tables.get(OUTCOMES), plan=request.plan)
        results = _analyse(request, study, options | {"models": request.models})
    if not (folder / "plan.toml").exists():
        save_plan(study.plan, folder / "plan.toml")
    files = sorted(file for file in folder.iterdir() if file.name not in _PRIVATE)
    with zipfile.ZipFile(folder / "fewdims.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    of_reading = {*study.notes, *study.shareable_notes}
    warnings = [note for note in dict.fromkeys(results.warnings) if note not in of_reading]
    return replace(results, warnings=list(map(for_the_page, warnings)), notes=other_notes(study))


def _record(table: Path) -> dict[str, Any]:
    return dict(json.loads(table.with_suffix(".csv.json").read_bytes()))


def _analyse(request: AnalysisRequest, study: Study, options: dict[str, Any]) -> Results:
    """Features if there is a domain, and a report if there is an outcome."""
    plan = study.plan
    results = Results()
    if plan.domain:
        features = request.results / "features.csv"
        reduce(
            study,
            output=features,
            domain=plan.domain,
            method=plan.method,
            samples=plan.samples,
            k=plan.k,
            release=plan.release,
            **options,
        )
        record = _record(features)
        results = Results(
            methods=record["methods"], reason=record["model"]["reason"], warnings=record["notes"]
        )
    if study.outcomes:
        report = evaluate(study, output=request.results, **options)
        scores = [Score(each.summary, _tables(each.findings)) for each in report.sections]
        warnings = [*results.warnings, *report.record["notes"]]
        results = replace(results, scores=scores, methods=report.methods, warnings=warnings)
    (request.results / "methods.txt").write_text(results.methods + "\n", "utf-8")
    return results


def _tables(findings: Sequence[Finding]) -> list[ResultTable]:
    """The parts of the report that are not folded away, without their figures."""
    return [
        ResultTable(
            title=finding.title,
            paragraphs=list(finding.details),
            columns=list(finding.table.columns) if finding.table else [],
            rows=[list(row) for row in finding.table.rows] if finding.table else [],
            note=finding.note,
        )
        for finding in findings
        if finding.title and not finding.folded and (finding.table or finding.details)
    ]
