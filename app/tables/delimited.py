"""CSV and TSV, a block at a time, with the separator that gives the best header."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import polars as pl

from ..errors import Remedy
from . import names
from .decoding import text_blocks
from .header import CERTAIN, HEAD_ROWS, ONE_SIGN, WRONGLY_SPLIT, Header, find_header
from .source import ROW, Source
from .survey_tools import LAST_WORDS

_SEPARATORS = ",\t;|"
_ONE_COLUMN = "\x1f"  # a separator that no text holds
_QUOTED_NAMES = re.compile(r'"[^"]+"( "[^"]+")+')
_BARE_NAME = re.compile(r"[^\d:.,;!?]+")  # unlike the heading "Essay 1" or "My story:"
_BLOCK_CELLS = 2**20  # held as Python's strings at one time
_SEARCHED_CHARACTERS = 100_000  # a program that pads its quoted cells does so from the first row
# Programs that write tabs often quote nothing, so such a cell merely starts with a quotation.
_QUOTING = re.compile(r'(?<![^\t\n])"[^"\t\n]+"[^"\t\n][^\t\n]*')
ONE_FILE_EACH = "Put each person's text in a file of its own, and give their folder or a zip of it."

csv.field_size_limit(2**31 - 1)


def _lines(text: str) -> Iterator[str]:
    """Each with its newline. `str.splitlines` would also split at characters within texts."""
    start = 0
    while (newline := text.find("\n", start)) >= 0:
        yield text[start : newline + 1]
        start = newline + 1


def read_delimited(file: IO[bytes], source: Source) -> tuple[Header, Iterator[pl.DataFrame]]:
    blocks = text_blocks(file, source)
    first_block = next(blocks, "")
    separator, header = _separator_and_header(first_block, source)
    if source.suffix == ".txt" and _is_document(first_block, separator, header):
        raise source.error(
            f"it is a document, not a table. {ONE_FILE_EACH}",
            Remedy("If its first line names a column, with a text on each line", "text_column"),
        )

    lines = _lines(first_block)
    heading = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for _ in range(header.body):
        next(heading, None)
    body = chain(["".join(lines)], blocks)

    holds_embeddings = names.dimension_sets(header.cells) or names.is_long_table(header.cells)
    read = _read_in_bulk if holds_embeddings else _read_carefully
    return header, read(body, separator, len(header.cells), heading.line_num, source)


def _is_document(text: str, separator: str, header: Header) -> bool:
    """A table has familiar names in its header, or else as many cells in each row."""
    if header.recognised == CERTAIN or not any(header.cells):
        return False
    if len(header.cells) == 1:
        name = header.cells[0]
        return not (names.is_text(name) and _BARE_NAME.fullmatch(name))
    rows = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(rows, header.body, header.body + HEAD_ROWS) if row]
    is_ragged = widths.count(len(header.cells)) < len(widths) / 2
    is_sentence = separator == "," and header.cells[-1].endswith(".")
    return is_ragged or (is_sentence and header.recognised != ONE_SIGN)


def _separator_and_header(text: str, source: Source) -> tuple[str, Header]:
    """The surest header wins, then the one nearest the top, then the widest."""
    first_line = text[: text.find("\n")]
    # Spaces separate only what R's write.table wrote.
    spaced = _QUOTED_NAMES.fullmatch(first_line) or names.dimension_sets(first_line.split(" "))
    present = [separator for separator in _SEPARATORS if separator in text]
    candidates = [" "] if spaced else present or [","]
    headers = {separator: _header(text, separator, source) for separator in candidates}

    def merit(separator: str) -> tuple[int, int, int]:
        header = headers[separator]
        return header.recognised, -header.body, len(header.cells)

    best = max(headers, key=merit)
    if len(headers[best].cells) == 1:  # commas in a single column of texts separate nothing
        return _ONE_COLUMN, headers[best]
    return best, headers[best]


def _header(text: str, separator: str, source: Source) -> Header:
    rows = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    head = list(islice(rows, HEAD_ROWS))
    if _has_unnamed_row_names(text, head):
        head[0].insert(0, "")
    header = find_header(head, source)
    if len(header.cells) == 1 and any(other in header.cells[0] for other in _SEPARATORS):
        body = header.body if header.recognised else HEAD_ROWS
        return Header(header.cells, body, recognised=WRONGLY_SPLIT, free_text=())
    return header


def _has_unnamed_row_names(text: str, head: list[list[str]]) -> bool:
    """R's write.table starts each row with its quoted name, and gives the header no cell for it."""
    if not head or not all(line.startswith('"') for line in islice(_lines(text), 2)):
        return False
    widths = {len(row) for row in head[1:] if row and row[-1]}
    return widths == {len(head[0]) + 1}


def _quote_quotations(block: str) -> str:
    """Put proper marks around each cell that merely starts with a quotation."""

    def quoted(cell: re.Match[str]) -> str:
        doubled = cell[0].replace('"', '""')
        return f'"{doubled}"'

    return _QUOTING.sub(quoted, block)


def _read_carefully(
    blocks: Iterator[str], separator: str, width: int, lines_above: int, source: Source
) -> Iterator[pl.DataFrame]:
    """Texts hold stray quotation marks, which only a strict parser never turns into lost rows."""
    schema = _text_columns(width)
    schema[ROW] = pl.Int64
    rows: list[list[str | int]] = []
    for number, cells in _numbered_rows(blocks, separator, width, lines_above, source):
        is_fragment = width > 1 and len(cells) == 1 and cells[0].strip() not in ("", *LAST_WORDS)
        overflows = any(cell.strip() for cell in cells[width:])
        if is_fragment or overflows:
            raise source.error(
                f"the header has {width} columns, but this row has {len(cells)}. A text with "
                f"a line break or {separator!r} in it needs quotation marks around it.",
                row=number,
            )
        if len(cells) > 1 or width == 1:  # a blank line between rows of cells is not a row
            padding = [""] * (width - len(cells))
            rows.append([*cells[:width], *padding, number])
        if len(rows) * width > _BLOCK_CELLS:
            yield pl.DataFrame(rows, schema, orient="row")
            rows = []
    yield pl.DataFrame(rows, schema, orient="row")


def _numbered_rows(
    blocks: Iterator[str], separator: str, width: int, lines_above: int, source: Source
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line on which it starts."""
    if separator == "\t":
        blocks = map(_quote_quotations, blocks)
    lines = chain.from_iterable(map(_lines, blocks))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = lines_above + 1
    try:
        for cells in reader:
            if separator == "\t" and any(_swallows_rows(cell, width) for cell in cells):
                raise csv.Error
            yield number, cells
            number = lines_above + reader.line_num + 1
    except csv.Error:
        raise source.error(
            "a quotation mark opens a cell but does not close it at its end. Put marks around the "
            'whole text and double those inside it, as in """Hi,"" she said".',
            row=number,
        ) from None


def _swallows_rows(cell: str, width: int) -> bool:
    """Whether each further line of a quoted cell looks like a row of its own."""
    rows = [line.split("\t") for line in cell.split("\n")[1:]]
    return bool(rows) and all(len(row) == width and all(map(str.strip, row)) for row in rows)


def _text_columns(width: int) -> dict[str, type[pl.DataType]]:
    return {str(index): pl.String for index in range(width)}


def _read_in_bulk(
    blocks: Iterator[str], separator: str, width: int, lines_above: int, source: Source
) -> Iterator[pl.DataFrame]:
    """Embeddings are millions of plain numbers. Anything irregular goes to the careful parser."""
    schema = _text_columns(width)
    for block in blocks:
        try:
            frame = pl.read_csv(
                block.encode(), has_header=False, separator=separator, schema=schema
            )
        except pl.exceptions.PolarsError:
            frame = pl.DataFrame()
        if not _is_regular(frame, block, separator):
            remaining = chain([block], blocks)
            yield from _read_carefully(remaining, separator, width, lines_above, source)
            return
        if len(frame):
            yield frame.with_row_index(ROW, lines_above + 1)
        lines_above += len(frame)


def _is_regular(frame: pl.DataFrame, block: str, separator: str) -> bool:
    """Whether each line of the block became one whole row of the frame."""
    if len(frame) != block.count("\n"):
        return False
    if f'{separator} "' in block[:_SEARCHED_CHARACTERS]:  # polars would keep the marks
        return False
    if not len(frame) or not frame[:, -1].has_nulls():
        return True
    # Gaps in the last column may come from blank lines or rows cut short, which lack separators.
    return block.count(separator) >= len(frame) * (frame.width - 1)
