"""Advice for a table in which one person has different scores on several rows."""

import polars as pl

from ..errors import Remedy, quoted
from ..plan.model import EXCEPT
from . import names
from .cells import as_text, is_plain, label_keys
from .people import Rows
from .selection import keeping_also

_MOST_SHARE_OF_RETAKES = 0.25  # of the people. If more have several rows, that is the design.


def ways_on_from_repeats(rows: Rows, beside_texts: bool) -> list[Remedy]:
    """A few people took the survey twice, or else it is a diary or a table of trials.

    Only scores that stand `beside_texts`, row for row, can be a diary's.
    """
    ids = pl.Series(rows.ids)
    is_later = ~ids.is_first_distinct()
    twice = ids.filter(is_later).unique(maintain_order=True).to_list()
    if not rows.roles.id or len(twice) > _MOST_SHARE_OF_RETAKES * len(rows.first):
        if not beside_texts:
            when = "Save a table with one score a person, such as their mean. To use that table"
            return [Remedy(when, "outcomes")]
        return [Remedy("If each row has its own outcome, as in a diary", "repeated", True)]
    who = quoted(twice)
    remedies = []
    responses = _response_ids(rows)
    if responses is not None:
        later = responses.filter(is_later).to_list()
        when = f"To keep only the first row of {who}"
        remedies.append(keeping_also(rows.plan, when, responses.name + EXCEPT, later))
    when = f"Delete the rows that should not count or, to leave out {who} altogether"
    remedies.append(keeping_also(rows.plan, when, rows.roles.id + EXCEPT, twice))
    return remedies


def _response_ids(rows: Rows) -> pl.Series | None:
    """A column that names each row, as a survey tool's response id does."""
    for column in rows.table.columns:
        if (names.is_id(column) or names.ends_in_id(column)) and is_plain(rows.frame[column]):
            cells = as_text(rows.frame[column], rows.table.source).str.strip_chars()
            if label_keys(cells).is_unique().all() and "" not in cells:
                return cells
    return None
