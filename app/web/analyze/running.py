"""One job, from the uploads to the files of results. This runs in a worker."""

import json
import zipfile
from collections.abc import Callable
from typing import Any

from ...library.evaluating import evaluate
from ...library.features import reduce
from ...library.reading import open_table, read
from .request import Results, RunAnalysis


def run(task: RunAnalysis, progress: Callable[[str, float], object]) -> Results:
    request, folder = task.request, task.request.results
    scores = request.outcomes and open_table(request.outcomes.source)
    study = read(open_table(request.people.source), outcomes=scores, **request.marks())
    options: dict[str, Any] = {"models": request.models, "cache": request.uploads, **request.model}
    options |= {"quiet": True, "progress": progress}
    folder.mkdir()
    reduce(study, output=folder / "features.csv", **options)
    record = json.loads((folder / "features.csv.json").read_bytes())
    report = evaluate(study, output=folder, **options) if study.outcomes else None
    methods = report.methods if report else record["methods"]
    (folder / "methods.txt").write_text(methods + "\n", "utf-8")
    files = sorted(folder.iterdir())
    with zipfile.ZipFile(folder / "fewdims.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    return Results(report.summary if report else [], methods, record["model"]["reason"])
