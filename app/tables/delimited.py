"""CSV and TSV, a block at a time, with the separator that gives the best header."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import polars as pl

from . import names
from .decoding import text_blocks
from .header import HEAD_ROWS, Header, find_header
from .source import ROW, Source

_SEPARATORS = ",\t;|"
_ONE_COLUMN = "\x1f"
# Programs that write tabs often quote nothing, so such a cell merely starts with a quotation.
_QUOTING = re.compile(r'(?<![^\t\n])"[^"\t\n]+"[^"\t\n][^\t\n]*')

csv.field_size_limit(2**31 - 1)


def _lines(text: str) -> Iterator[str]:
    start = 0
    while end := text.find("\n", start) + 1:
        yield text[start:end]
        start = end


def read_delimited(file: IO[bytes], source: Source) -> tuple[Header, Iterator[pl.DataFrame]]:
    blocks = text_blocks(file, source)
    first = next(blocks, "")
    top = first[: first.find("\n")]
    # Spaces separate only what R's write.table wrote.
    spaced = re.fullmatch(r'"[^"]+"( "[^"]+")+', top) or names.dimension_sets(top.split(" "))
    separator, header = max(
        ((mark, _header(first, mark, source)) for mark in (" " if spaced else _SEPARATORS)),
        key=lambda pair: (pair[1].recognised, -pair[1].body, len(pair[1].cells)),
    )
    if len(header.cells) == 1:  # commas in a single column of texts separate nothing
        separator = _ONE_COLUMN
    lines = _lines(first)
    above = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    list(islice(above, header.body))
    blocks = chain(["".join(lines)], blocks)
    numeric = names.dimension_sets(header.cells) or names.is_long_table(header.cells)
    read = _bulk if numeric else _careful
    return header, read(blocks, separator, len(header.cells), above.line_num, source)


def _header(text: str, separator: str, source: Source) -> Header:
    rows = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    head = list(islice(rows, HEAD_ROWS))
    named = head and all(line.startswith('"') for line in islice(_lines(text), 2))
    if named and {len(row) - 1 for row in head[1:] if row and row[-1]} == {len(head[0])}:
        head[0].insert(0, "")  # write.table leaves the row names out of the header
    header = find_header(head, source)
    if len(header.cells) == 1 and any(other in header.cells[0] for other in _SEPARATORS):
        return Header(header.cells, HEAD_ROWS if not header.recognised else header.body, -1, ())
    return header


def _careful(
    blocks: Iterator[str], separator: str, width: int, line: int, source: Source
) -> Iterator[pl.DataFrame]:
    """Texts hold stray quotation marks, which only a strict parser never turns into lost rows."""
    if separator == "\t":
        blocks = map(
            partial(_QUOTING.sub, lambda m: '"{}"'.format(m[0].replace('"', '""'))), blocks
        )
    lines = chain.from_iterable(map(_lines, blocks))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    schema = {**{str(i): pl.String for i in range(width)}, ROW: pl.Int64}
    rows: list[list[str | int]] = []
    number = line + 1
    try:
        for cells in reader:
            if separator == "\t" and any(_swallows_rows(cell, width) for cell in cells):
                raise csv.Error
            stray = len(cells) == 1 < width and cells[0].strip()
            if stray or any(cell.strip() for cell in cells[width:]):
                raise source.error(
                    f"the header has {width} columns, but this row has {len(cells)}. A text with "
                    f"a line break or {separator!r} in it needs quotation marks around it.",
                    row=number,
                )
            if len(cells) > 1 or width == 1:  # a blank line between rows of cells is not a row
                rows.append([*cells[:width], *[""] * (width - len(cells)), number])
            number = line + reader.line_num + 1
            if len(rows) * width > 2**20:
                yield pl.DataFrame(rows, schema, orient="row")
                rows = []
    except csv.Error:
        raise source.error(
            "a quotation mark opens a cell but does not close it at its end. Put marks around the "
            'whole text and double those inside it, as in """Hi,"" she said".',
            row=number,
        ) from None
    yield pl.DataFrame(rows, schema, orient="row")


def _swallows_rows(cell: str, width: int) -> bool:
    """Whether each further line of a quoted cell looks like a row of its own."""
    rows = [line.split("\t") for line in cell.split("\n")[1:]]
    return bool(rows) and all(len(row) == width and all(map(str.strip, row)) for row in rows)


def _bulk(
    blocks: Iterator[str], separator: str, width: int, line: int, source: Source
) -> Iterator[pl.DataFrame]:
    """Embeddings are millions of plain numbers. Anything irregular goes to the careful parser."""
    schema = {str(i): pl.String for i in range(width)}
    for block in blocks:
        count = block.count("\n")
        try:
            frame = pl.read_csv(
                block.encode(), has_header=False, separator=separator, schema=schema
            )
        except pl.exceptions.PolarsError:
            frame = pl.DataFrame()
        if (
            len(frame) != count
            or f'{separator} "' in block[:100_000]
            or _ragged(frame, block, separator)
        ):
            yield from _careful(chain([block], blocks), separator, width, line, source)
            return
        if count:
            yield frame.with_row_index(ROW, line + 1)
        line += count


def _ragged(frame: pl.DataFrame, block: str, separator: str) -> bool:
    """Whether gaps in the last column come from blank lines, or rows cut short."""
    gaps = len(frame) and frame[:, -1].has_nulls()
    return bool(gaps) and block.count(separator) < len(frame) * (frame.width - 1)
