"""How the library understands a request's files. This runs in a worker."""

from dataclasses import replace
from functools import lru_cache

from ...errors import InputError, Remedy, TooLargeError
from ...library.features import reduce
from ...library.predicting import open_predictor, predict
from ...library.reading import Study, Table, open_table, read, suggest_roles
from ...library.shipped import shipped
from ...registry.catalogue import ModelRequest
from .planning import plan_of
from .request import (
    CLASSES,
    ID,
    ITEM,
    MAX_COLUMNS,
    REVERSED,
    SCORE,
    TEXT,
    AnalysisRequest,
    FilePreview,
    MakePreview,
    Preview,
    Upload,
)

_open = lru_cache(maxsize=2)(open_table)  # each change of marks is checked on the same tables


def preview(task: MakePreview, _: object) -> Preview:
    request = task.request
    shown = Preview(FilePreview(), FilePreview() if request.outcomes else None)
    try:
        _check(request, shown)
    except TooLargeError:
        raise
    except InputError as error:
        shown.problem = error
    return shown


def _show(upload: Upload, shown: FilePreview) -> Table:
    try:
        table = _open(upload.source)
    except InputError as error:
        shown.sheets = error.candidates if f"{upload.source.prefix}sheet" in error.settings else []
        raise
    shown.columns = table.first_cells(MAX_COLUMNS)
    shown.wording = dict(zip(table.header.cells, table.header.wording, strict=False))
    shown.sheets = list(table.header.sheets)
    shown.sheet = table.header.sheet
    shown.embeddings = table.holds_embeddings
    shown.doubtful_encoding = bool(table.header.notes and not shown.sheets)
    shown.marks = dict(upload.marks or {})
    return table


def _check(request: AnalysisRequest, shown: Preview) -> None:
    people = request.people
    outcomes = request.outcomes
    table = _show(people, shown.people)
    shown.notes = list(table.header.notes)
    if people.marks is None:
        shown.people.marks = suggest_roles(table, None)[0]
    scores = _show(outcomes, shown.outcomes) if outcomes and shown.outcomes else None
    if outcomes and shown.outcomes and outcomes.marks is None:
        shown.outcomes.marks = suggest_roles(table, scores)[1]
    if people.marks is None and {ID, TEXT} <= {*shown.people.marks.values()}:
        people = replace(people, marks=shown.people.marks)  # the visitor is about to check them
    if people.marks is not None and not (table.holds_embeddings or people.having(TEXT)):
        raise people.source.error("mark at least one of its columns as texts.")
    if outcomes and outcomes.marks is not None:
        if not outcomes.having(SCORE, CLASSES, ITEM, REVERSED):
            raise outcomes.source.error("mark at least one of its columns as an outcome.")
        if people.having(ID) and not outcomes.having(ID):
            raise outcomes.source.error("mark the column that names the people, or add one.")
    shown.by_order = bool(
        outcomes and not (people.having(ID) and (outcomes.having(ID) or outcomes.marks is None))
    )
    study = read(table, outcomes=scores, plan=plan_of(replace(request, people=people)))
    shown.notes = study.notes
    if outcomes and shown.outcomes and outcomes.marks is None:
        shown.outcomes.marks |= {o.name: CLASSES if o.classes else SCORE for o in study.outcomes}
    _check_numbers(study, outcomes or people)
    if request.predictor:
        if (
            open_predictor(request.predictor, "The predictor").record.encoder
            != shipped().models[0].encoder
        ):
            raise InputError("This page applies only predictors that were made with roberta-base.")
        if study.texts is None:  # so that wrong embeddings are refused now
            predict(study, predictor=request.predictor, quiet=True)
        return
    catalogue = ModelRequest(models=request.models).catalogue
    if "domain" in request.model:
        ModelRequest(**request.model).select_from(catalogue, study.labelled)
    if study.texts is None:
        entry = catalogue.model(request.model.get("domain", catalogue.domains[0])).entry
        reduce(study, domain=entry.domain, k=entry.sizes[0], models=request.models, quiet=True)


def _check_numbers(study: Study, upload: Upload) -> None:
    for outcome in study.outcomes:
        if outcome.name in upload.having(SCORE) and len(outcome.classes) > 2:
            raise upload.source.error(
                f"'{outcome.name}' holds labels such as '{outcome.classes[0][:40]}'. Mark it as "
                "classes, which have no order, or export it as numbers.",
                Remedy("To give their order", "labels", [f"{outcome.name}=LOWEST,...,HIGHEST"]),
            )
