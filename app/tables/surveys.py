"""Which rows of a table are responses to use."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from . import names
from .cells import as_text, label_keys
from .marks import pair
from .survey_tools import TOOLS, survey_records
from .table import Table


def real_responses(table: Table) -> Table:
    """Without the rows that a survey tool marks as no participant's, such as previews."""
    records = survey_records(table.columns)
    for tool in TOOLS:
        if tool.non_responses is None:
            continue
        marks = tool.non_responses.marks
        columns = [column for column in records if names.plain(column) in marks]
        if not columns:
            continue
        marked = pl.repeat(False, len(table.frame), eager=True)
        for column in columns:
            marked |= _labels(table, column).is_in(marks[names.plain(column)])
        table = _keep(table, ~marked, others=tool.non_responses.name)
    return table


def chosen_rows(table: Table, only: Sequence[str] = ()) -> Table:
    """Without a survey's previews, and with `only` some rows, as in speaker=participant."""
    table = real_responses(table)
    wanted: dict[str, list[str]] = {}
    for condition in only:
        name, value = pair(condition, "speaker=participant")
        wanted.setdefault(table.find(name), []).append(value)
    for column, values in wanted.items():
        rows = _labels(table, column).is_in(label_keys(pl.Series(values)).to_list())
        table = _keep(table, rows, others=f"rows with another '{column}'")
    return table


def _labels(table: Table, column: str) -> pl.Series:
    return label_keys(as_text(table.frame[column], table.source).str.strip_chars())


def _keep(table: Table, rows: pl.Series, others: str) -> Table:
    """The table with only `rows`. The rest are counted as left out, under the name `others`."""
    if not rows.any():
        raise table.source.error(f"it holds nothing but {others}.")
    left_out = dict(table.left_out)
    if not rows.all():
        left_out[others] = int((~rows).sum())
    return replace(table, frame=table.frame.filter(rows), left_out=left_out)
