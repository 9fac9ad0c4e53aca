"""The rows of a table that a plan keeps."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import polars as pl

from ..errors import Remedy
from ..plan.model import EXCEPT, Plan
from .cells import as_text, label_keys
from .speakers import with_lost_documents
from .survey_tools import TOOLS
from .table import Table


def kept_rows(table: Table, only: Mapping[str, Sequence[str]] | None = None) -> Table:
    """Without a survey's previews, and with `only` the rows that have some values."""
    wanted: dict[tuple[str, bool], list[str]] = {}
    for name, values in (only or {}).items():
        is_exception = name.endswith(EXCEPT) and name not in table.columns
        column = table.find(name.removesuffix(EXCEPT) if is_exception else name)
        wanted.setdefault((column, is_exception), []).extend(values)
    chosen = [column for column, is_exception in wanted if not is_exception]
    table = _real_responses(table, chosen)
    whole = table
    for (column, is_exception), values in wanted.items():
        keys = label_keys(pl.Series(values, dtype=pl.String)).to_list()
        is_named = _labels(table, column).is_in(keys)
        if is_exception:
            table = _keep(table, ~is_named, f"rows excluded by their '{column}'")
        else:
            table = _keep(table, is_named, f"rows with another '{column}'")
    return with_lost_documents(table, whole)


def keeping_also(plan: Plan, when: str, column: str, values: Sequence[str]) -> Remedy:
    """A keyword replaces the plan's `only`, so advice must repeat what that already says."""
    only = [f"{name}={value}" for name, own in plan.only.items() for value in own]
    only += [f"{column}={value}" for value in values]
    return Remedy(when, "only", only)


def _real_responses(table: Table, chosen: Container[str]) -> Table:
    """Without the rows that a survey tool marks, unless the user has `chosen` by that column."""
    for tool in TOOLS:
        records = tool.recorded(table.header.cells, table.header.wording)
        for kind in tool.non_responses:
            marked = pl.repeat(False, len(table.frame), eager=True)
            remedies = []
            for name, marks in kind.marks.items():
                if name not in records or records[name] in chosen:
                    continue
                labels = _labels(table, records[name])
                marked |= labels.str.strip_suffix(".0").is_in(marks)  # as pandas saves 1
                remedies.append(Remedy("To use them", "only", [f"{records[name]}={labels[0]}"]))
            if kind.of_participants and marked.all():
                raise table.source.error(f"it holds nothing but {kind.name}.", *remedies)
            table = _keep(table, ~marked, others=kind.name)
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
