"""Any supported file or data frame as named columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import polars as pl

from . import names
from .cells import as_text, is_plain
from .frames import from_frame
from .header import Header, distinct_columns, typed
from .json_strings import with_decoded_strings
from .readers import read_parts
from .source import EMPTY, ROW, VECTOR, Source
from .survey_tools import LAST_WORDS, survey_records
from .vectors import with_vectors

# What `first_cells` shows of a column, and how far down it looks for cells that are not blank.
_SHOWN_CELLS = 3
_SHOWN_CHARACTERS = 120
_SEARCHED_ROWS = 500


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds `columns`, `ROW`, `EMPTY` and, if there are embeddings, `VECTOR`."""

    source: Source
    header: Header
    frame: pl.DataFrame
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by the reason

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if name not in (ROW, EMPTY, VECTOR)]

    @property
    def holds_embeddings(self) -> bool:
        return VECTOR in self.frame.columns

    @cached_property
    def filled(self) -> pl.DataFrame:
        """The rows that are not empty."""
        empty = self.frame[EMPTY]
        return self.frame.filter(~empty) if empty.any() else self.frame

    def first_cells(self, columns: int) -> dict[str, list[str]]:
        """A few short values of each column, for a person to recognise it by."""
        head = self.filled.head(_SEARCHED_ROWS)
        shown = {}
        for name in self.columns[:columns]:
            cells = as_text(head[name], self.source) if is_plain(head[name]) else ["…"]
            shortened = [cell[:_SHOWN_CHARACTERS] for cell in cells if cell]
            shown[name] = shortened[:_SHOWN_CELLS]
        return shown

    def has(self, name: str) -> bool:
        return names.plain(name) in map(names.plain, self.columns)

    def find(self, name: str) -> str:
        """The column of exactly that name, or the only one that is spelt much like it."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if names.plain(column) == names.plain(name)]
        if len(alike) != 1:
            raise self.source.error(f"it has no column '{name}'.", among=self.columns)
        return alike[0]


def read_blocks(source: Source, frame: Any = None) -> Iterator[Table]:
    """The rows a block at a time, from the source's file or else from `frame`."""
    parts = read_parts(source) if frame is None else typed(from_frame(frame))
    header = cast(Header, next(parts))
    if not any(header.cells):
        raise source.error("it is empty.")
    columns = distinct_columns(header.cells, source)
    bookkeeping = tuple(survey_records(columns, header.wording))
    header = replace(header, cells=columns, bookkeeping=bookkeeping)
    blocks = (_named(cast(pl.DataFrame, block), header.cells) for block in parts)
    empty = True
    for block in with_vectors(filter(len, blocks), header.cells, source):
        empty = empty and block[EMPTY].all()
        yield Table(source, header, block)
    if empty:
        raise source.error("it has a header but no rows.")


def join(blocks: Iterable[Table]) -> Table:
    frames = []
    people = 0
    rows = 0
    for table in blocks:
        frames.append(table.frame)
        if table.holds_embeddings:
            people += len(table.filled)
            rows += len(table.frame)
            # Blank rows take memory too, so all the rows may be no more than twice the limit.
            table.source.check_people(max(people, rows // 2))
    frame = pl.concat(frames, how="vertical_relaxed")
    if not table.holds_embeddings:
        last_filled = (~frame[EMPTY]).arg_true()[-1]
        frame = frame[: last_filled + 1]
    return replace(table, frame=with_decoded_strings(frame))


def read_table(source: Source, frame: Any = None) -> Table:
    return join(read_blocks(source, frame))


def _named(block: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    row_numbers = block[ROW]
    block = block.drop(ROW)
    block.columns = columns
    named = block.hstack([row_numbers, _empty_rows(block).alias(EMPTY)])
    return _without_last_words(named, columns)


def _without_last_words(block: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """Exports that were pasted together have a row such as END OF FILE in the middle too."""
    first = block[columns[0]]
    if first.dtype != pl.String or len(columns) == 1:
        return block
    says_end = first.is_in(LAST_WORDS).fill_null(False)
    if not says_end.any():
        return block
    return block.filter(~(says_end & _empty_rows(block[columns[1:]])))


def _empty_rows(block: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, len(block), eager=True)
    for column in block.iter_columns():
        blank = column.str.strip_chars() == "" if column.dtype == pl.String else column.is_null()
        empty &= blank.fill_null(True)
        if not empty.any():  # nearly every row shows in its first columns that it is not empty
            break
    return empty
