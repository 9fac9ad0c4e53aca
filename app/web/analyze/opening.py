"""Giving a request an uploaded plan. This runs in a worker."""

from collections.abc import Collection
from dataclasses import replace

from ...errors import InputError
from ...library.reading import Table, read
from ...library.shipped import shipped
from ...plan.model import Plan
from ...plan.toml import from_toml, plan_text
from ...registry.catalogue import ModelRequest
from .request import OUTCOMES, PEOPLE, AnalysisRequest, OpenPlan
from .tables import cached_table

_ELSEWHERE = "Delete that line, or run the plan with fewdims evaluate."


def open_plan(task: OpenPlan, _: object) -> AnalysisRequest:
    """A plan that does not fit the files is opened too, so that it can be mended on the page."""
    plan = from_toml(plan_text(task.plan.path, task.plan.name), task.plan.name)
    plan = _safe_to_run(plan, task.constructs)
    plan = _with_listed_model(plan, task.request.models)
    request = task.request.following(plan)
    try:
        tables = {file: cached_table(source) for file, source in request.sources.items()}
        if request.predictor:
            plan = _for_new_people(plan, tables.get(OUTCOMES, tables[PEOPLE]))
        plan = read(tables[PEOPLE], outcomes=tables.get(OUTCOMES), plan=plan).plan
    except InputError:
        if plan.categorical or plan.labels or plan.range or plan.like:
            raise  # only reading moves these to their outcomes, where the form can show them
    # Once the plan is edited, the lines of its file no longer say what it holds.
    return replace(request, plan=replace(plan, file=None), same_order=request.by_order)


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


def _with_listed_model(plan: Plan, models: str | None) -> Plan:
    """The domain and the method are spelt as the form's lists spell them."""
    if not plan.domain:
        return plan
    catalogue = ModelRequest(models=models).catalogue
    try:
        entry = catalogue.model(plan.domain, plan.method, plan.release).entry
    except InputError as error:
        raise plan.located(error, "domain") from None
    return replace(plan, domain=entry.domain, method=entry.method)
