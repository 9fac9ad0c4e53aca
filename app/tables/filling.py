"""Writing what reading has found back into the plan."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypeVar

import polars as pl

from ..choices import NO_ID
from ..plan.model import EXCEPT, Plan, PlannedControl, PlannedOutcome
from . import names
from .cells import as_numbers, as_text, is_plain
from .people import Rows
from .roles import Role
from .table import Table
from .variables import Variables

_LONGEST_STOCK_ANSWER = 4  # words, as in "prefer not to say". More are a person's own.
_MOST_LISTED = 20  # classes of a control. More are sites or pairs, which may point at people.

Planned = TypeVar("Planned", PlannedOutcome, PlannedControl)


def filled_plan(
    plan: Plan,
    rows: Rows,
    score_rows: Rows | None,
    variables: Variables | None,
    whole: Sequence[Table],
) -> Plan:
    """`score_rows` are those of a separate table of outcomes. `whole` tables have every row."""
    ids: set[str] = set()
    for each in (rows, score_rows):
        if each and each.roles.id:
            ids.update(name.casefold() for name in each.ids)
    private = _private_columns(plan, rows, whole, ids) + _private_codes(plan, rows, ids)
    plan = replace(
        plan,
        sheet=_chosen_sheet(rows.table) or plan.sheet,
        encoding=plan.encoding or rows.table.source.encoding,
        id_column=rows.roles.id or NO_ID,
        text_columns=tuple(rows.roles.having(Role.TEXT)),
        private=(*plan.private, *private),
    )
    if score_rows:
        plan = replace(
            plan,
            outcomes_sheet=_chosen_sheet(score_rows.table) or plan.outcomes_sheet,
            outcomes_id_column=score_rows.roles.id or NO_ID,
        )
    if variables:
        plan = replace(
            plan,
            outcomes=tuple(_without_ids(each, ids) for each in variables.planned_outcomes),
            controls=tuple(_shareable(each, ids) for each in variables.planned_controls),
            by=variables.by.name if variables.by else None,
            categorical=(),
            labels={},
            range={},
            like={},
        )
    return plan


def _chosen_sheet(table: Table) -> str | None:
    """A workbook's only sheet is no choice, and the next wave's may have another name."""
    return table.header.sheet if len(table.header.sheets) > 1 else None


def _without_ids(planned: Planned, ids: Collection[str]) -> Planned:
    """Classes that are the people's ids stay unlisted. Small numbers are ids only by chance."""
    classes = planned.coding.classes
    are_ids = bool(classes) and all(name.casefold() in ids for name in classes)
    if are_ids and as_numbers(pl.Series(classes)).has_nulls():
        return replace(planned, coding=replace(planned.coding, classes=()))
    return planned


def _shareable(control: PlannedControl, ids: Collection[str]) -> PlannedControl:
    """The order of a control's classes changes no result, so they need not be listed."""
    classes = control.coding.classes
    called_id = names.is_id(control.name) or names.ends_in_id(control.name)
    if len(classes) > _MOST_LISTED or called_id:
        return replace(control, coding=replace(control.coding, classes=()))
    return _without_ids(control, ids)


def _private_columns(
    plan: Plan, rows: Rows, whole: Sequence[Table], ids: Collection[str]
) -> list[str]:
    """Those of `only` that hold the ids or the texts, or whose values pick people one by one."""
    own_columns = {names.plain(c) for role in (Role.ID, Role.TEXT) for c in rows.roles.having(role)}
    many = len(rows.first) / 2
    private = []
    for name, values in plan.only.items():
        words = [value for value in values if as_numbers(pl.Series([value])).has_nulls()]
        are_ids = any(word.casefold() in ids for word in words)
        picks_people = len(values) > many
        if name.endswith(EXCEPT) and not all(map(names.is_interviewer, values)):
            columns = [table.frame[table.find(name)] for table in whole if table.has(name)]
            picks_people = any(column.n_unique() > many for column in columns)
        if names.plain(name) in own_columns or are_ids or picks_people:
            private.append(name)
    return private


def _private_codes(plan: Plan, rows: Rows, ids: Collection[str]) -> list[str]:
    """Those that are somebody's id or text. A bare 99 is a code, even if it is an id as well."""
    private = []
    for code in (*plan.missing, *plan.real):
        column, _, value = code.rpartition("=")
        if not (column and rows.table.has(column)):
            column = ""
            value = code
        is_number = not as_numbers(pl.Series([value])).has_nulls()
        in_id_column = bool(column) and rows.table.find(column) == rows.roles.id
        is_id = in_id_column or (not is_number and value.strip().casefold() in ids)
        if is_id or _is_text(value, rows.frame, rows.roles.having(Role.TEXT), rows.table):
            private.append(code)
    return private


def _is_text(value: str, frame: pl.DataFrame, columns: Sequence[str], table: Table) -> bool:
    if len(value.split()) <= _LONGEST_STOCK_ANSWER:
        return False
    for name in columns:
        cells = frame[name] if is_plain(frame[name]) else frame[name].explode()
        texts = as_text(cells, table.source).str.strip_chars().str.to_lowercase()
        if value.strip().lower() in texts:
            return True
    return False
