"""The `Plan` that a request's form states, and the form that shows a plan."""

from collections.abc import Sequence
from dataclasses import replace

from ...choices import NO_CLUSTERS
from ...errors import InputError
from ...plan.keywords import with_analyses, with_reading
from ...plan.model import Coding, Plan, PlannedControl, PlannedOutcome
from ...rule import parse_count
from .request import (
    CLASSES,
    CLUSTER,
    CONTROL,
    CONTROL_CLASSES,
    GROUP,
    ID,
    ITEM,
    REVERSED,
    SCORE,
    TEXT,
    AnalysisRequest,
)

_SCALE = "scale"  # its name, unless it is given one
_DEFAULT_METHOD = "pca"  # which the form sends unless another is chosen


def plan_of(request: AnalysisRequest) -> Plan:
    """What the form cannot show, such as a coding or a second scale, comes from the saved plan."""
    saved = request.saved
    groups = request.having(GROUP)
    if len(groups) > 1:
        raise InputError("Only one column can give the groups to compare.")
    plan = replace(
        saved,
        id_column=request.people.id_column(),
        outcomes_id_column=request.outcomes.id_column() if request.outcomes else None,
        text_columns=tuple(_in_saved_order(request.having(TEXT), saved.text_columns)),
        outcomes=_outcomes(request),
        controls=_controls(request),
        by=groups[0] if groups else None,
        cluster=_cluster(request),
        repeated="repeated" in request.ticked,
        explain="explain" in request.ticked,
        other_people="other_people" in request.ticked,
        missing=tuple(request.lists["missing"]),
        real=tuple(request.lists["real"]),
    )
    if plan.cluster != saved.cluster:
        plan = with_reading(plan, cluster=plan.cluster)
    if request.lists["only"] != lists_of(saved)["only"]:
        plan = with_reading(plan, only=request.lists["only"])
    plan = with_reading(plan, labels=_lines(request.labels), range=_lines(request.range))
    return _with_model(plan, request.model)


def marks_of(plan: Plan) -> dict[str, str]:
    """The mark of each column but the ids and texts."""
    marks = _item_marks(plan)
    for outcome in plan.outcomes:
        if not outcome.items:
            marks[outcome.name] = CLASSES if outcome.coding.kind == "classes" else SCORE
    if plan.stated_cluster:
        marks[plan.stated_cluster] = CLUSTER
    if plan.by:
        marks[plan.by] = GROUP
    for control in plan.controls:
        marks[control.name] = CONTROL_CLASSES if control.coding.kind == "classes" else CONTROL
    return marks


def people_marks_of(plan: Plan) -> dict[str, str]:
    return {plan.id_column or "": ID} | dict.fromkeys(plan.text_columns, TEXT)


def lists_of(plan: Plan) -> dict[str, list[str]]:
    only = [f"{column}={value}" for column, values in plan.only.items() for value in values]
    return {"missing": list(plan.missing), "real": list(plan.real), "only": only}


def _lines(typed: str) -> list[str]:
    return [line for line in typed.splitlines() if line.strip()]


def _with_model(plan: Plan, model: dict[str, str]) -> Plan:
    method = model.get("method", _DEFAULT_METHOD)
    as_saved = model.get("domain") == plan.domain and method == (plan.method or _DEFAULT_METHOD)
    release = plan.release if as_saved else None
    plan = replace(plan, domain=None, method=None, samples=None, k=None, release=release)
    if "domain" not in model:
        return plan
    return with_analyses(
        plan,
        domain=model["domain"],
        method=method,
        samples=parse_count(model["samples"]) if "samples" in model else None,
        k=parse_count(model["k"], "The number of dimensions") if "k" in model else None,
    )


def _in_saved_order(names: Sequence[str], saved: Sequence[str]) -> list[str]:
    return [name for name in saved if name in names] + [name for name in names if name not in saved]


def _coding(saved: Coding, as_classes: bool) -> Coding:
    """The saved one, unless the column is now marked as another kind."""
    if as_classes == (saved.kind == "classes"):
        return saved
    return Coding(kind="classes") if as_classes else Coding()


def _cluster(request: AnalysisRequest) -> str | None:
    """A column has one mark, so a plan's clusters may show as a control or as the groups."""
    marked = list(dict.fromkeys(request.having(CLUSTER)))
    if len(marked) > 1:
        raise InputError("Only one column can give the clusters.")
    if "no_clusters" in request.ticked:
        if marked:
            raise InputError(
                f"'{marked[0]}' is marked as clusters, but “There are no clusters” is ticked."
            )
        return NO_CLUSTERS
    if marked:
        return marked[0]
    saved = request.saved.stated_cluster
    has_two_roles = request.saved.covariates.count(saved or "") > 1
    if has_two_roles and saved in request.having(CONTROL, CONTROL_CLASSES, GROUP):
        return saved
    return None


def _controls(request: AnalysisRequest) -> tuple[PlannedControl, ...]:
    saved = {control.name: control for control in request.saved.controls}
    classes = request.having(CONTROL_CLASSES)
    controls = []
    for name in _in_saved_order(request.having(CONTROL, CONTROL_CLASSES), list(saved)):
        control = saved.get(name, PlannedControl(name=name))
        controls.append(replace(control, coding=_coding(control.coding, name in classes)))
    return tuple(controls)


def _outcomes(request: AnalysisRequest) -> tuple[PlannedOutcome, ...]:
    saved = {each.name: each for each in request.saved.outcomes if not each.items}
    classes = request.having(CLASSES)
    outcomes = _scales(request)
    for name in request.having(SCORE, CLASSES):
        outcome = saved.get(name, PlannedOutcome(name=name))
        coding = _coding(outcome.coding, name in classes)
        outcomes.append(replace(outcome, coding=coding, like=request.scores.like.get(name)))
    places = {each.name: place for place, each in enumerate(request.saved.outcomes)}
    return tuple(sorted(outcomes, key=lambda each: places.get(each.name, len(places))))


def _item_marks(plan: Plan) -> dict[str, str]:
    marks = {}
    for scale in plan.scales:
        for item in scale.items:
            marks[item] = REVERSED if item in scale.reversed else ITEM
    return marks


def _scales(request: AnalysisRequest) -> list[PlannedOutcome]:
    """The form makes one scale of all the items, so it cannot change a plan that has several."""
    saved = request.saved.scales
    turned = tuple(request.having(REVERSED))
    items = (*request.having(ITEM), *turned)
    if not items:
        return []
    marks = {item: REVERSED if item in turned else ITEM for item in items}
    unchanged = marks == _item_marks(request.saved)
    if len(saved) > 1:
        if not unchanged:
            raise InputError(
                "The plan has several scales, so their items cannot be changed on this page. Mark "
                "them as they were, or change the plan's file and give it again."
            )
        return saved
    scale = PlannedOutcome(name=_SCALE, items=items, reversed=turned)
    if saved and set(items) == set(saved[0].items):
        scale = replace(saved[0], reversed=turned)
    return [replace(scale, name=request.scale or _SCALE, like=request.scale_like or None)]
