"""Filling in a request's form from an uploaded plan. This runs in a worker."""

from collections.abc import Collection
from dataclasses import replace

from ...choices import NO_CLUSTERS, NO_ID
from ...errors import InputError
from ...library.reading import Table, open_table, read
from ...library.shipped import shipped
from ...plan.model import Plan
from ...plan.toml import from_toml, plan_text
from ...registry.catalogue import ModelRequest
from .planning import lists_of, marks_of, people_marks_of
from .request import ID, AnalysisRequest, OpenPlan, Upload

_ELSEWHERE = "Delete that line, or run the plan with fewdims evaluate."


def open_plan(task: OpenPlan, _: object) -> AnalysisRequest:
    request = task.request
    plan = from_toml(plan_text(task.plan.path, task.plan.name), task.plan.name)
    plan = _safe_to_run(plan, task.constructs)
    source = replace(
        request.people.source,
        sheet=plan.sheet,
        encoding=plan.encoding,
        named=_named(plan.id_column, *plan.text_columns),
        embeddings=not plan.text_columns,
    )
    table = open_table(source)
    scores = None
    if request.outcomes:
        source = replace(
            request.outcomes.source,
            sheet=plan.outcomes_sheet,
            encoding=plan.encoding,
            named=_named(plan.outcomes_id_column, *plan.outcome_columns),
        )
        scores = open_table(source)
    if request.predictor:
        plan = _for_new_people(plan, scores or table)
    return _showing(read(table, outcomes=scores, plan=plan).plan, request, table, scores)


def _named(*columns: str | None) -> tuple[str, ...]:
    return tuple(column for column in columns if column and column != NO_ID)


def _safe_to_run(plan: Plan, constructs: Collection[str]) -> Plan:
    """A visitor's plan must never make the server open a path, or download or train a network."""
    default = shipped().models[0].encoder
    refused = {
        "encoder": plan.encoder not in (None, default.name),
        "layer": plan.layer not in (None, default.layer),
        "compare": bool(plan.compare),
        "compare_draws": plan.compare_draws is not None,
        "compare_encoder": plan.compare_encoder is not None,
        "vectors": plan.vectors is not None,
    }
    for key, is_refused in refused.items():
        if is_refused:
            raise plan.located(InputError(f"This page cannot use '{key}'. {_ELSEWHERE}"), key)

    def on_offer(like: str, *keys: str) -> str:
        if like.lower() not in constructs:
            error = InputError(f"This page takes only the names of constructs. {_ELSEWHERE}")
            raise plan.located(error, *keys)
        return like.lower()

    outcomes = [
        replace(each, like=on_offer(each.like, "outcomes", each.name, "like"))
        if each.like
        else each
        for each in plan.outcomes
    ]
    likes = {name: on_offer(like, "like", name) for name, like in plan.like.items()}
    return replace(plan, encoder=None, layer=None, outcomes=tuple(outcomes), like=likes)


def _for_new_people(plan: Plan, scores: Table) -> Plan:
    """A predictor needs no controls, groups or clusters, and its people may have no outcomes."""
    present = [each for each in plan.outcomes if all(map(scores.has, each.items or [each.name]))]
    outcomes = tuple(replace(each, cluster=None) for each in present)
    return replace(plan, outcomes=outcomes, controls=(), by=None, cluster=None)


def _showing(
    plan: Plan, request: AnalysisRequest, table: Table, scores: Table | None
) -> AnalysisRequest:
    """The request whose form says what this filled plan does."""
    marks = marks_of(plan)
    like = {each.name: each.like for each in plan.outcomes if each.like and not each.items}
    outcomes = None
    if scores:
        score_marks = _within(scores, marks | {plan.outcomes_id_column or "": ID})
        outcomes = Upload(scores.source, score_marks, like)
        marks = {column: mark for column, mark in marks.items() if column not in score_marks}
    people_marks = _within(table, marks | people_marks_of(plan))
    people = Upload(table.source, people_marks, {} if scores else like)
    ticked = {name for name in ("repeated", "explain", "other_people") if getattr(plan, name)}
    if plan.outcomes_id_column == NO_ID:
        ticked.add("by_order")
    if plan.cluster == NO_CLUSTERS:
        ticked.add("no_clusters")
    request = replace(
        request,
        people=people,
        outcomes=outcomes,
        lists=lists_of(plan),
        ticked=frozenset(ticked),
        saved=plan,
    )
    if len(plan.scales) == 1:
        scale = plan.scales[0]
        request = replace(request, scale=scale.name, scale_like=scale.like or "")
    return _showing_model(request) if plan.domain else request


def _within(table: Table, marks: dict[str, str]) -> dict[str, str]:
    return {column: marks[column] for column in table.columns if column in marks}


def _showing_model(request: AnalysisRequest) -> AnalysisRequest:
    """The domain and the method are spelt as the form's lists spell them."""
    plan = request.saved
    catalogue = ModelRequest(models=request.models).catalogue
    try:
        entry = catalogue.model(plan.domain or "", plan.method, plan.release).entry
    except InputError as error:
        raise plan.located(error, "domain") from None
    plan = replace(plan, domain=entry.domain, method=entry.method)
    chosen = {key: getattr(plan, key) for key in ("domain", "method", "samples", "k")}
    model = {key: str(value) for key, value in chosen.items() if value is not None}
    return replace(request, saved=plan, model=model)
