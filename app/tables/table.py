"""Any supported file or data frame as named columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import polars as pl

from . import names
from .cells import as_text, is_plain
from .frames import from_frame
from .header import Header
from .readers import read_parts, typed
from .source import EMPTY, ROW, VECTOR, Source
from .vectors import with_vectors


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
        return self.frame.filter(~self.frame[EMPTY]) if self.frame[EMPTY].any() else self.frame

    def first_cells(self, columns: int) -> dict[str, list[str]]:
        """A few short values of each column, for a person to recognise it by."""
        head = map(self.filled.head(500).get_column, self.columns[:columns])
        texts = {c.name: as_text(c, self.source) if is_plain(c) else ["…"] for c in head}
        return {name: [cell[:120] for cell in cells if cell][:3] for name, cells in texts.items()}

    def has(self, name: str) -> bool:
        return names.plain(name) in map(names.plain, self.columns)

    def find(self, name: str) -> str:
        found = [column for column in self.columns if names.plain(column) == names.plain(name)]
        if name not in found and len(found) != 1:
            raise self.source.error(f"it has no column '{name}'.", among=self.columns)
        return name if name in found else found[0]


def read_blocks(source: Source, frame: Any = None) -> Iterator[Table]:
    """The rows a block at a time, from the source's file or else from `frame`."""
    parts = read_parts(source) if frame is None else typed(from_frame(frame))
    header = cast(Header, next(parts))
    if not any(header.cells):
        raise source.error("it is empty.")
    header = replace(header, cells=_distinct(header.cells, source))
    blocks = (_named(cast(pl.DataFrame, block), header.cells) for block in parts)
    empty = True
    for block in with_vectors(filter(len, blocks), header.cells, source):
        empty = empty and block[EMPTY].all()
        yield Table(source, header, block)
    if empty:
        raise source.error("it has a header but no rows.")


def join(blocks: Iterable[Table]) -> Table:
    frames, count = [], 0
    for table in blocks:
        frames.append(table.frame)
        if table.holds_embeddings:
            count += len(table.filled)
            table.source.check_people(max(count, sum(map(len, frames)) // 2))  # blank rows too
    frame = pl.concat(frames, how="vertical_relaxed")
    if not table.holds_embeddings:
        frame = frame[: (~frame[EMPTY]).arg_true()[-1] + 1]
    return replace(table, frame=frame)


def read_table(source: Source, frame: Any = None) -> Table:
    return join(read_blocks(source, frame))


def _distinct(cells: list[str], source: Source) -> list[str]:
    columns = [cell or names.unnamed(number) for number, cell in enumerate(cells, 1)]
    # polars takes a name between ^ and $ for a pattern.
    columns = [f"{name} " if name[0] + name[-1] == "^$" else name for name in columns]
    seen, taken = set[str](), set(columns)
    for index, column in enumerate(columns):
        if column in seen:
            if names.is_id(column) or names.dimension_number(column) is not None:
                raise source.error(f"two columns are called '{column}'.")
            while columns[index] in taken:
                columns[index] += f" ({index + 1})"
            taken.add(columns[index])
        seen.add(column)
    return columns


def _named(block: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    numbers = block[ROW]
    block = block.drop(ROW)
    block.columns = columns
    # Nearly every row shows in its first columns that it is not empty.
    empty = pl.repeat(True, len(block), eager=True)
    for column in block.iter_columns():
        blank = column.str.strip_chars() == "" if column.dtype == pl.String else column.is_null()
        empty &= blank.fill_null(True)
        if not empty.any():
            break
    return block.hstack([numbers, empty.alias(EMPTY)])
