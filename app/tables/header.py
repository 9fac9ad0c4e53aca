"""A table's header, and finding it among the first rows of a sheet or a delimited file."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from . import names
from .codes import is_marker
from .source import ROW, Source
from .survey_tools import TOOLS
from .survey_tools.tool import Heading, Row

HEAD_ROWS = 30  # searched for the header; titles and notes above one are shorter

# How sure we are that a row is the header. An id and a text among its names are a sign each.
WRONGLY_SPLIT = -1
UNRECOGNISED = 0
ONE_SIGN = 1
CERTAIN = 2

_DECIMAL = re.compile(r"-?\d+[.,]\d{3,}(e-?\d+)?")  # embeddings have thousands, and none is a name
_TOO_LONG_FOR_A_NAME = 200  # characters; such a cell is somebody's answer
_CELLS_OF_A_TITLE = 2  # at most, as in "Exported:" and a date


@dataclass(frozen=True)
class Header:
    cells: list[str]
    body: int  # index of the first row of data
    recognised: int  # how sure we are, up to CERTAIN
    free_text: tuple[str, ...]  # the columns that the survey tool marked as typed answers
    wording: Sequence[str] = ()  # of a survey's questions, from its second row
    bookkeeping: tuple[str, ...] = ()  # the columns that the survey tool recorded by itself
    sheet: str | None = None
    sheets: Sequence[str] = ()  # all that its workbook has
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column
    nominal: Sequence[str] = ()  # the columns whose labelled numbers are classes
    documents: bool = False  # whether its columns "folder" and "file" are all that names the people
    notes: Sequence[str] = ()  # on how the file was opened


Parts = Iterator[Header | pl.DataFrame]  # what a reader gives: the header, then blocks of rows


def typed(frame: pl.DataFrame, **about: Any) -> Parts:
    """A frame that already has its names and types. `about` holds fields of its `Header`."""
    return typed_blocks([frame], **about)


def typed_blocks(
    blocks: Iterable[pl.DataFrame], free_text: tuple[str, ...] = (), **about: Any
) -> Parts:
    row = 1
    for number, block in enumerate(blocks):
        if number == 0:
            columns = [column.strip() for column in block.columns]
            yield Header(columns, body=0, recognised=CERTAIN, free_text=free_text, **about)
        yield block.with_row_index(ROW, row)
        row += len(block)


def distinct_columns(cells: Sequence[str], source: Source) -> list[str]:
    """A name of its own for each column. A repeated name gains its position, as in "Q1 (7)"."""
    columns = [_column_name(cell, position) for position, cell in enumerate(cells, 1)]
    taken = set(columns)
    seen: set[str] = set()
    for index, column in enumerate(columns):
        if column in seen:
            if names.is_id(column) or names.dimension_number(column) is not None:
                raise source.error(f"two columns are called '{column}'.")
            while columns[index] in taken:
                columns[index] += f" ({index + 1})"
            taken.add(columns[index])
        seen.add(column)
    return columns


def _column_name(cell: str, position: int) -> str:
    if not cell:
        return names.unnamed(position)
    if cell.startswith("^") and cell.endswith("$"):  # polars would take it for a pattern
        return f"{cell} "
    return cell


def find_header(rows: Sequence[Row], source: Source) -> Header:
    """The header that a survey tool marked, or else the row that looks most like one."""
    rows = [[cell.strip() for cell in row] for row in rows]
    if not rows:
        rows = [[]]
    marked = _marked_header(rows)
    if marked is not None:
        return marked

    index, certainty = _likeliest_row(rows, source)
    used_below = [below for below in _used_rows(rows) if below > index]
    heading = _heading(rows[index], [rows[below] for below in used_below])
    return _as_header(heading, [index, *used_below], certainty)


def _used_rows(rows: Sequence[Row]) -> list[int]:
    return [index for index, row in enumerate(rows) if any(row)]


def _as_header(heading: Heading, used: Sequence[int], certainty: int) -> Header:
    """`used` has the index of each row that is not empty, from the heading's first."""
    return Header(
        cells=list(heading.columns),
        body=used[heading.height - 1] + 1,
        recognised=certainty,
        free_text=heading.free_text,
        wording=heading.wording,
    )


def _marked_header(rows: Sequence[Row]) -> Header | None:
    used = _used_rows(rows)
    used_rows = [rows[index] for index in used]
    for start in range(len(used)):
        for tool in TOOLS:
            heading = tool.marked_heading(used_rows[start:])
            if heading is not None:
                return _as_header(heading, used[start:], CERTAIN)
    return None


def _heading(columns: Row, rows_below: Sequence[Row]) -> Heading:
    """The names of the columns, with the row of labels under them if there is one."""
    for tool in TOOLS:
        heading = tool.heading_under(columns, rows_below)
        if heading is not None:
            return heading
    if rows_below and _repeats_id(columns, rows_below[0]):
        return Heading(columns, wording=rows_below[0], height=2)
    return Heading(columns, wording=(), height=1)


def _likeliest_row(rows: Sequence[Row], source: Source) -> tuple[int, int]:
    """The index of the row of names, and how sure we are of it.

    The surest row wins. Among equals a full row does, and then the first.
    """
    widths = [sum(1 for cell in row if cell) for row in rows]
    full = [_is_full(row, width, max(widths)) for row, width in zip(rows, widths, strict=True)]
    first = _certainty(rows[0], source)
    if first == CERTAIN and full[0]:  # no row can beat it
        return 0, first
    certainties = [first, *(_certainty(row, source) for row in rows[1:])]
    certainties = _without_data_rows(certainties, widths, full)
    best = max(range(len(rows)), key=lambda index: (certainties[index], full[index], -index))

    # The best row may hold a survey's labels, with the names above it.
    above = max((index for index in _used_rows(rows) if index < best), default=best)
    if full[above] and _repeats_id(rows[above], rows[best]):
        best = above
    return best, certainties[best]


def _is_full(row: Row, width: int, widest: int) -> bool:
    """Whether it fills as many cells as any row does."""
    if width == 0:
        return False
    if not row[0]:  # pandas and R leave the first column unnamed
        width += 1
    return width >= widest


def _without_data_rows(
    certainties: Sequence[int], widths: Sequence[int], full: Sequence[bool]
) -> list[int]:
    """Under a header, familiar words are data, such as the answer "text".

    Titles and lines of metadata are no header: they have a cell or two, or an empty row below.
    """
    revised = list(certainties)
    for index in range(1, len(revised)):
        follows_empty_row = widths[index - 1] == 0
        full_above = [] if follows_empty_row else [row for row in range(index) if full[row]]
        under_header = any(
            revised[row] != UNRECOGNISED and widths[row] > _CELLS_OF_A_TITLE for row in full_above
        )
        lone_cell = widths[index] < min(2, max(widths))
        chance_word = revised[index] == ONE_SIGN and (bool(full_above) or lone_cell)
        if under_header or chance_word:
            revised[index] = UNRECOGNISED
    return revised


def _repeats_id(above: Row, below: Row) -> bool:
    """Surveys put a row of labels under the names: "Response ID" under "ResponseId"."""
    return any(
        not is_marker(label) and names.is_id(name) and names.plain(name) == names.plain(label)
        for name, label in zip(above, below, strict=False)
    )


def _certainty(row: Row, source: Source) -> int:
    """How sure its own cells make us that the row is the header."""
    short = [cell for cell in row if 0 < len(cell) < _TOO_LONG_FOR_A_NAME]
    words = [cell for cell in short if not _DECIMAL.fullmatch(cell)]
    named_by_user = {names.plain(name) for name in source.named}
    if any(names.plain(word) in named_by_user for word in words):
        return CERTAIN
    if names.is_long_table(words) or names.dimension_sets(words):
        return CERTAIN
    # Whole numbers are data, unless they number the items beside an id.
    if any(cell.isdecimal() for cell in short) and not names.is_id(short[0]):
        return UNRECOGNISED
    has_id = any(names.is_id(word) for word in words)
    has_text = any(names.is_text(word) for word in words)
    if has_id and has_text:
        return CERTAIN
    return ONE_SIGN if has_id or has_text else UNRECOGNISED
