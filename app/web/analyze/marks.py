"""A column's mark is its role in the plan. Reading marks from a plan, and changing them there."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from hashlib import sha256

from ...plan.model import Coding, Plan, PlannedControl, PlannedOutcome

UNUSED = ""
ID = "id"
TEXT = "text"
SCORE = "score"
CLASSES = "classes"
CONTROL = "control"
CONTROL_CLASSES = "control-classes"
GROUP = "by"
CLUSTER = "cluster"
NEW_SCALE = "new-scale"
AS_BLOCK = "as-block"  # an item that joins its block's scale, once the block is ticked

_KEY_CHARACTERS = 16  # 64 bits, so that no two names share a key

Rename = Callable[[str], str | None]


def key(kind: str, *names: str) -> str:
    """For a field or a choice. It follows the names, whatever their place and their characters."""
    digest = sha256(repr(names).encode()).hexdigest()
    return f"{kind}-{digest[:_KEY_CHARACTERS]}"


def item_of(scale: str) -> str:
    return key("item", scale)


def outcome_marks(plan: Plan) -> dict[str, str]:
    """An item of several scales shows the first."""
    marks: dict[str, str] = {}
    for outcome in reversed(plan.outcomes):
        if outcome.items:
            marks |= dict.fromkeys(outcome.items, item_of(outcome.name))
        else:
            marks[outcome.name] = CLASSES if outcome.coding.kind == "classes" else SCORE
    return marks


def covariate_marks(plan: Plan) -> dict[str, str]:
    """A column with several roles shows one, and keeps all until its mark is changed."""
    marks = {}
    if plan.stated_cluster:
        marks[plan.stated_cluster] = CLUSTER
    if plan.by:
        marks[plan.by] = GROUP
    for control in plan.controls:
        marks[control.name] = CONTROL_CLASSES if control.coding.kind == "classes" else CONTROL
    return marks


def with_outcome_columns(plan: Plan, rename: Rename) -> Plan:
    """Each outcome and item under its new name, or left out if it gets None."""

    def renamed(columns: Sequence[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(rename, columns)))

    outcomes = []
    for outcome in plan.outcomes:
        name = outcome.name if outcome.items else rename(outcome.name)
        items = renamed(outcome.items)
        if name and (items or not outcome.items):
            turned = renamed(outcome.reversed)
            outcomes.append(replace(outcome, name=name, items=items, reversed=turned))
    return replace(plan, outcomes=tuple(outcomes))


def with_covariate_columns(plan: Plan, rename: Rename) -> Plan:
    """Likewise the controls, the groups and the clusters."""
    controls = []
    for control in plan.controls:
        name = rename(control.name)
        if name:
            controls.append(replace(control, name=name))
    if plan.stated_cluster:
        plan = replace(plan, cluster=rename(plan.stated_cluster))
    return replace(plan, controls=tuple(controls), by=rename(plan.by) if plan.by else None)


def without(columns: Collection[str]) -> Rename:
    return lambda column: None if column in columns else column


def with_mark(plan: Plan, column: str, mark: str) -> Plan:
    """For a column that has no role yet. Ids and new scales are made elsewhere."""
    coding = Coding(kind="classes") if mark in (CLASSES, CONTROL_CLASSES) else Coding()
    if mark == TEXT:
        return replace(plan, text_columns=(*plan.text_columns, column))
    if mark in (SCORE, CLASSES):
        return replace(plan, outcomes=(*plan.outcomes, PlannedOutcome(name=column, coding=coding)))
    if mark in (CONTROL, CONTROL_CLASSES):
        return replace(plan, controls=(*plan.controls, PlannedControl(name=column, coding=coding)))
    if mark == GROUP:
        return replace(plan, by=column)
    return replace(plan, cluster=column) if mark == CLUSTER else plan


def with_scale(plan: Plan, name: str, items: Sequence[str]) -> Plan:
    """If the name is taken, it gains a number."""
    taken = {outcome.name for outcome in plan.outcomes}
    free = name
    number = 1
    while free in taken:
        number += 1
        free = f"{name} {number}"
    scale = PlannedOutcome(name=free, items=tuple(items))
    return replace(plan, outcomes=(*plan.outcomes, scale))
