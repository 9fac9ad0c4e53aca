"""Which rows of a table are responses to use."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from . import names
from .cells import as_text, label_keys
from .marks import pair
from .table import Table

# How Qualtrics marks the researcher's own tries, in words and in numbers.
_TRIES = {
    "status": ["survey preview", "survey test", "spam", "1", "2", "8"],
    "distributionchannel": ["preview", "test"],
}


def chosen_rows(table: Table, only: Sequence[str] = ()) -> Table:
    """Without a survey's previews, and with `only` some rows, as in speaker=participant."""

    def cells(column: str) -> pl.Series:
        return label_keys(as_text(table.frame[column], table.source).str.strip_chars())

    def keep(rows: pl.Series, others: str) -> Table:
        if not rows.any():
            raise table.source.error(f"it holds nothing but {others}.")
        counts = table.left_out | ({others: int((~rows).sum())} if not rows.all() else {})
        return replace(table, frame=table.frame.filter(rows), left_out=counts)

    marked = [c for c in names.survey_records(table.columns) if names.plain(c) in _TRIES]
    if tries := [cells(column).is_in(_TRIES[names.plain(column)]) for column in marked]:
        table = keep(~(tries[0] | tries[-1]), "previews and tests of the survey")
    wanted: dict[str, list[str]] = {}
    for name, value in (pair(said, "speaker=participant") for said in only):
        wanted.setdefault(table.find(name), []).append(value)
    for column, values in wanted.items():
        rows = cells(column).is_in(label_keys(pl.Series(values)).to_list())
        table = keep(rows, f"rows with another '{column}'")
    return table
