"""The rows of a table that a plan keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from ..errors import Remedy
from ..plan.model import EXCEPT, Plan
from . import names
from .cells import as_text, label_keys
from .survey_tools import TOOLS, survey_records
from .table import Table


def kept_rows(table: Table, only: Mapping[str, Sequence[str]] | None = None) -> Table:
    """Without a survey's previews, and with `only` the rows that have some values."""
    table = _real_responses(table)
    wanted: dict[tuple[str, bool], list[str]] = {}
    for name, values in (only or {}).items():
        is_exception = name.endswith(EXCEPT) and name not in table.columns
        column = table.find(name.removesuffix(EXCEPT) if is_exception else name)
        wanted.setdefault((column, is_exception), []).extend(values)
    for (column, is_exception), values in wanted.items():
        keys = label_keys(pl.Series(values, dtype=pl.String)).to_list()
        is_named = _labels(table, column).is_in(keys)
        if is_exception:
            table = _keep(table, ~is_named, f"rows excluded by their '{column}'")
        else:
            table = _keep(table, is_named, f"rows with another '{column}'")
    return table


def keeping_also(plan: Plan, when: str, column: str, values: Sequence[str]) -> Remedy:
    """A keyword replaces the plan's `only`, so advice must repeat what that already says."""
    only = [f"{name}={value}" for name, own in plan.only.items() for value in own]
    only += [f"{column}={value}" for value in values]
    return Remedy(when, "only", only)


def _real_responses(table: Table) -> Table:
    """Without the rows that a survey tool marks as no participant's, such as previews."""
    # The tool's own column comes first. A later one of the same name is the researcher's.
    records = {names.plain(column): column for column in reversed(survey_records(table.columns))}
    for tool in TOOLS:
        if tool.non_responses is None:
            continue
        marked = pl.repeat(False, len(table.frame), eager=True)
        for name, marks in tool.non_responses.marks.items():
            if name in records:
                marked |= _labels(table, records[name]).is_in(marks)
        table = _keep(table, ~marked, others=tool.non_responses.name)
    return table


def _labels(table: Table, column: str) -> pl.Series:
    return label_keys(as_text(table.frame[column], table.source).str.strip_chars())


def _keep(table: Table, rows: pl.Series, others: str) -> Table:
    """The table with only `rows`. The rest are counted as left out, under the name `others`."""
    if rows.all():
        return table
    if not rows.any():
        raise table.source.error(f"it holds nothing but {others}.")
    left_out = table.left_out | {others: int((~rows).sum())}
    return replace(table, frame=table.frame.filter(rows), left_out=left_out)
