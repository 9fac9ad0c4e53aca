"""Ratings among people's texts, with no column to tell them apart.

Embedded beside a person's sentences, a rating would give itself away.
"""

import polars as pl

from ..errors import Remedy, quoted
from ..plan.model import NO_QUESTIONS
from . import shapes
from .cells import as_numbers, as_text, is_plain
from .codes import Codes
from .people import Rows
from .roles import Role

_FEWEST_CHOICES = 2
_FEWEST_PEOPLE = 5  # fewer show no pattern
_LEAST_SHARE_ALIKE = 0.75  # of the people answered every rating. In a chat, "ok" comes as it may.
_SHOWN = 3


def check_no_ratings(rows: Rows) -> None:
    is_one_row_each = len(rows.first) == len(rows.ids)
    if is_one_row_each or len(rows.first) < _FEWEST_PEOPLE:
        return
    if rows.plan.question_column == NO_QUESTIONS:
        return
    for column in rows.roles.having(Role.TEXT):
        choices = _ratings(rows, column) if is_plain(rows.frame[column]) else []
        if choices:
            said = [f"{column}={choice}" for choice in choices]
            raise rows.table.source.error(
                f"besides sentences, '{column}' holds short answers that many people repeat, such "
                f"as {quoted(choices[:_SHOWN])}, and no column says which question they answer.",
                Remedy("To leave them out of the texts", "missing", [*rows.plan.missing, *said]),
                Remedy("If they are people's own words", "real", [*rows.plan.real, *said]),
            )


def _ratings(rows: Rows, column: str) -> list[str]:
    """The choices, if most people have sentences too, and equally many choices or only numbers."""
    text = as_text(rows.frame[column], rows.table.source).str.strip_chars()
    is_choice = shapes.are_choices(text)
    least = _LEAST_SHARE_ALIKE * len(rows.first)
    if is_choice.sum() < least:
        return []
    codes = Codes.of(column, rows.plan)
    distinct = text.filter(is_choice).unique(maintain_order=True)
    choices = [cell for cell in distinct if not (codes.is_no_text(cell) or codes.is_real(cell))]
    cells = pl.DataFrame({"id": rows.ids, "text": text})
    chosen = cells.filter(text.is_in(choices))
    written = cells.filter(~is_choice & (text != ""))
    if len(choices) < _FEWEST_CHOICES or min(chosen.n_unique("id"), written.n_unique("id")) < least:
        return []
    if not shapes.are_sentences(written["text"]):
        return []
    with_usual_count = chosen["id"].unique_counts().unique_counts().to_numpy().max()
    are_numbers = not as_numbers(chosen["text"]).has_nulls()
    return choices if are_numbers or with_usual_count >= least else []
