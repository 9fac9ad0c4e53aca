"""One job, from the uploads to the files of results. This runs in a worker."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...library.evaluating import evaluate
from ...library.features import reduce
from ...library.predicting import predict
from ...library.reading import Study, open_table, read
from .planning import plan_of
from .request import AnalysisRequest, Results, RunAnalysis

# Participants' words and scores stay out of the zip, which is likeliest to be passed on.
_PRIVATE = ("explanation-private.html", "predictor-private.npz")


def run(task: RunAnalysis, progress: Callable[[str, float], object]) -> Results:
    request = task.request
    folder = request.results
    scores = open_table(request.outcomes.source) if request.outcomes else None
    study = read(open_table(request.people.source), outcomes=scores, plan=plan_of(request))
    options: dict[str, Any] = {"cache": request.uploads, "quiet": True, "progress": progress}
    options["precision"] = study.plan.precision
    folder.mkdir()
    if request.predictor:
        output = folder / "predictions.csv"
        predictions = predict(study, predictor=request.predictor, output=output, **options)
        results = Results(predictions.summary, notes=predictions.notes)
    else:
        results = _analyse(request, study, options | {"models": request.models})
    files = sorted(file for file in folder.iterdir() if file.name not in _PRIVATE)
    with zipfile.ZipFile(folder / "fewdims.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    return results


def _record(table: Path) -> dict[str, Any]:
    return dict(json.loads(table.with_suffix(".csv.json").read_bytes()))


def _analyse(request: AnalysisRequest, study: Study, options: dict[str, Any]) -> Results:
    """Features if there is a domain, and a report if there is an outcome."""
    plan = study.plan
    results = Results([])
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
        results = Results([], record["methods"], record["model"]["reason"], record["notes"])
    if study.outcomes:
        report = evaluate(study, output=request.results, **options)
        notes = [note for note in report.record["notes"] if note not in study.shareable_notes]
        results = Results(report.summary, report.methods, results.reason, notes)
    (request.results / "methods.txt").write_text(results.methods + "\n", "utf-8")
    return results
