"""`fewdims.read`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from ..choices import NO_ID
from ..errors import InputError
from ..plan.codings import Labels, Ranges
from ..plan.keywords import ByColumn, Names, Scales, with_reading
from ..plan.model import Plan
from ..plan.toml import load_plan
from ..tables.assigning import study_roles
from ..tables.frames import is_pandas, to_pandas
from ..tables.roles import Role
from ..tables.selection import kept_rows
from ..tables.source import Source
from ..tables.study import Study as Study
from ..tables.table import Table as Table
from ..tables.table import read_table
from .datatypes import Data
from .parameters import documented


@documented
def read(
    data: Data,
    *,
    plan: Plan | str | os.PathLike[str] | None = None,
    outcomes: Data | None = None,
    sheet: str | None = None,
    outcomes_sheet: str | None = None,
    encoding: str | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
    only: ByColumn | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    outcome: Names | None = None,
    outcomes_id_column: str | None = None,
    categorical: Names | None = None,
    scale: Scales | None = None,
    labels: Labels | None = None,
    range: Ranges | None = None,
    control: Names | None = None,
    by: str | None = None,
    cluster: str | None = None,
    repeated: bool | None = None,
) -> Study:
    """Read people's texts or embeddings, and their outcomes, into a `Study`.

    Every function that takes `data` takes a Study too, and then opens no file again. The study's
    `plan` says how it was read, with every guess filled in.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts with one row a message or one row a person, or embeddings with one row a person.
    """
    design = with_reading(
        starting_plan(data, plan),
        sheet=sheet,
        outcomes_sheet=outcomes_sheet,
        encoding=encoding,
        id_column=id_column,
        text_column=text_column,
        only=only,
        missing=missing,
        real=real,
        outcome=outcome,
        outcomes_id_column=outcomes_id_column,
        categorical=categorical,
        scale=scale,
        labels=labels,
        range=range,
        control=control,
        by=by,
        cluster=cluster,
        repeated=repeated,
    )
    return read_study(data, outcomes, design)


def starting_plan(data: Data, plan: Plan | str | os.PathLike[str] | None) -> Plan:
    """The plan that keywords override: the one given, or else that which a Study was read by."""
    if isinstance(plan, Plan):
        return plan
    if plan is not None:
        return load_plan(plan)
    return data.asked if isinstance(data, Study) else Plan()


def read_study(data: Data, outcomes: Data | None, plan: Plan) -> Study:
    if isinstance(data, Study) and outcomes is None:
        return data.by_plan(plan)
    pandas = data.pandas if isinstance(data, Study) else is_pandas(data)
    try:
        table = open_table(
            data,
            plan.id_column,
            *plan.text_columns,
            embeddings=not plan.text_columns,
            sheet=plan.sheet,
            encoding=plan.encoding,
        )
        scores = _open_outcomes(outcomes, data, table, plan)
    except InputError as error:
        for setting in error.settings & {"sheet", "outcomes_sheet", "encoding"}:
            raise plan.located(error, setting, getattr(plan, setting) or "") from None
        raise
    if scores is table:
        plan = replace(plan, id_column=plan.id_column or plan.outcomes_id_column)
    return Study(table, scores, plan, pandas)


def _open_outcomes(outcomes: Data | None, data: Data, table: Table, plan: Plan) -> Table | None:
    """If they are the `data` again, their `table` is not opened twice.

    A sheet of outcomes with no file of outcomes is a sheet of the `data`.
    """
    is_workbook = bool(table.header.sheets)
    other_sheet = is_workbook and plan.outcomes_sheet not in (None, table.header.sheet)
    if outcomes is None and not (other_sheet and plan.outcomes):
        return None
    source, _ = locate(outcomes)
    same_file = not source.label and source.path == table.source.path
    if outcomes is None or outcomes is data or same_file:
        if not other_sheet:
            return table
        outcomes = replace(
            table.source,
            sheet=plan.outcomes_sheet,
            named=_column_names(plan.outcomes_id_column, *plan.outcome_columns),
            embeddings=False,
            prefix="outcomes_",
        )
    return open_table(
        outcomes,
        plan.outcomes_id_column,
        *plan.outcome_columns,
        embeddings=False,
        sheet=plan.outcomes_sheet,
        encoding=plan.encoding,
        prefix="outcomes_",
    )


def _column_names(*named: str | None) -> tuple[str, ...]:
    return tuple(name for name in named if name and name != NO_ID)


def locate(data: Data | None, *named: str | None, **settings: Any) -> tuple[Source, Any]:
    """The source, and the data frame if it is one."""
    settings["named"] = _column_names(*named)
    if isinstance(data, Source):
        return data, None
    if isinstance(data, str | os.PathLike):
        return Source(Path(data).expanduser(), **settings), None
    label = f"the {(settings.get('prefix') or 'data_').replace('_', ' ')}frame"
    return Source(Path(os.devnull), label=label, **settings), "nothing" if data is None else data


def open_table(data: Data, *named: str | None, **settings: Any) -> Table:
    if isinstance(data, Study):
        return data.table
    if isinstance(data, Table):
        return data
    return read_table(*locate(data, *named, **settings))


def suggest_roles(table: Table, scores: Table | None) -> list[dict[str, str]]:
    """For each table, its id and text columns at a best guess, even where `read` would ask."""
    suggestions = []
    for roles in filter(None, study_roles(kept_rows(table), scores, Plan())):
        found = {name: str(role) for name, role in roles.of.items() if role in (Role.ID, Role.TEXT)}
        suggestions.append(found)
    return suggestions


def paths(*data: Data | None) -> list[Path]:
    """The files behind some inputs, which no output may replace."""
    found = []
    for each in data:
        parts = [each.table, each.scores] if isinstance(each, Study) else [each]
        for part in parts:
            source = part.source if isinstance(part, Table) else locate(part)[0]
            found.append(source.path)
    return found


def as_given(frame: pl.DataFrame, pandas: bool) -> Any:
    return to_pandas(frame) if pandas else frame
