"""The search for the columns that hold people's texts."""

from collections.abc import Mapping, Sequence

import polars as pl

from ..errors import Remedy
from . import names, shapes
from .cells import as_numbers
from .roles import Role, Roles
from .table import Table

_MUCH_SHORTER = 4  # times. "comments" that short beside the essays may be about the survey.
_MUCH_LONGER = 2  # times. Prose that long beside the chosen columns may be the real texts.
_COLUMNS_SUGGESTED = 8


def find_texts(table: Table, roles: Roles) -> None:
    """Give the likely columns their role, with a doubt unless the choice is clear."""
    cells = _worded_columns(table, roles)
    prose = [column for column in cells if shapes.is_prose(cells[column])]
    found = _likeliest(table, cells, prose)
    possible = [column for column in cells if column in prose or column in table.header.free_text]
    unused = [column for column in possible if column not in found]
    sizes = {column: int(cells[column].str.len_chars().sum()) for column in cells}
    size_found = sum(sizes[column] for column in found)
    passed_over = any(sizes[c] > _MUCH_LONGER * size_found for c in unused if c in prose)
    if found and not passed_over and not _clash(found, sizes):
        roles.give(Role.TEXT, found)
        roles.unused_texts = unused
        return
    likely = found + unused
    if likely:
        remedy = Remedy("If these do", "text_column", likely[:_COLUMNS_SUGGESTED])
        doubt = table.source.error("it is not clear which columns hold the texts.", remedy)
        roles.give(Role.TEXT, likely, doubt)
        return
    empty = [column for column in cells if names.is_plainly_text(column) and not sizes[column]]
    if empty:
        roles.give(Role.TEXT, empty)  # reading them says that there is no text
        return
    doubt = table.source.error(
        "no column of texts or embeddings was found.",
        Remedy("To name one", "text_column"),
        among=table.columns,
    )
    roles.give(Role.TEXT, [], doubt)


def _worded_columns(table: Table, roles: Roles) -> dict[str, pl.Series]:
    """The answers in each column of strings that has no role yet."""
    cells = {}
    for name in roles.having(Role.OTHER):
        column = table.filled[name]
        is_worded = column.dtype in (pl.String, pl.Categorical, pl.List(pl.String))
        if is_worded and not names.is_id(name):
            flat = column.explode() if column.dtype.is_nested() else column
            text = flat.cast(pl.String).str.strip_chars()
            cells[name] = shapes.answers(text.drop_nulls())
    return cells


def _likeliest(table: Table, cells: Mapping[str, pl.Series], prose: list[str]) -> list[str]:
    """By the survey tool's own record, or else by name, or else as the only kind of prose."""
    if table.header.free_text:
        return [column for column in prose if column in table.header.free_text]
    found = []
    for column in cells:
        called_text = names.is_plainly_text(column) and as_numbers(cells[column]).has_nulls()
        if called_text or (column in prose and names.is_text(column)):
            found.append(column)
    if not found and (len(prose) == 1 or names.are_one_series(prose)):
        return prose
    return found


def _clash(columns: Sequence[str], sizes: Mapping[str, int]) -> bool:
    """Whether one may repeat another, as "clean_text" does "text", or be of another kind."""
    for one in columns:
        for other in columns:
            if names.stem(one) == names.stem(other):
                continue
            if names.stem(one) in names.stem(other) or _MUCH_SHORTER * sizes[one] < sizes[other]:
                return True
    return False
