"""Any supported file as named columns and blocks of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import polars as pl

from . import names
from .delimited import ROW
from .header import Header
from .readers import read_parts
from .source import Source

EMPTY = "\0empty"  # the column that marks rows with nothing in them


@dataclass(frozen=True)
class Table:
    """Blocks can be read once. They hold `columns`, `ROW` and `EMPTY`."""

    source: Source
    columns: list[str]
    blocks: Iterator[pl.DataFrame]
    free_text: tuple[str, ...] = ()
    wording: Sequence[str] = ()

    def whole(self) -> pl.DataFrame:
        """Up to the last row with something in it."""
        blocks = list(self.blocks)
        if all(block[EMPTY].all() for block in blocks):
            raise self.source.error("it has a header but no rows.")
        frame = pl.concat(blocks, how="vertical_relaxed")
        return frame[: (~frame[EMPTY]).arg_true()[-1] + 1]

    def find(self, name: str) -> str:
        found = [column for column in self.columns if names.plain(column) == names.plain(name)]
        if name not in found and len(found) != 1:
            raise self.source.error(f"it has no column '{name}'. {self.listing()}")
        return name if name in found else found[0]

    def listing(self) -> str:
        shown = ", ".join(repr(column[:40]) for column in self.columns[:25])
        return f"Its columns are {shown}{' and more' if len(self.columns) > 25 else ''}."


def open_table(source: Source) -> Table:
    parts = read_parts(source)
    header = cast(Header, next(parts))
    columns = [cell or names.unnamed(number) for number, cell in enumerate(header.cells, 1)]
    if not any(header.cells):
        raise source.error("it is empty.")
    seen: set[str] = set()
    taken = set(columns)
    for index, column in enumerate(columns):
        if column in seen:
            if names.is_id(column) or names.dimension_number(column) is not None:
                raise source.error(f"two columns are called '{column}'.")
            while columns[index] in taken:
                columns[index] += f" ({index + 1})"
            taken.add(columns[index])
        seen.add(column)
    named = (_named(cast(pl.DataFrame, block), columns) for block in parts)
    return Table(source, columns, filter(len, named), header.free_text, header.wording)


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
