"""The sheet of a workbook that holds the table."""

import re
import zipfile
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl

from ..errors import Remedy
from .header import HEAD_ROWS, Header, find_header
from .source import ROW, Source

_MAX_CELLS = 2 * 10**7  # the reader makes room for every cell up to the last, even a stray one
_EXTENT = re.compile(rb'dimension ref="\w+:(?P<column>[A-Z]+)(?P<row>\d+)"')
_EXTENT_BYTES = 4096  # a sheet gives its extent before its cells
_CHOOSE_SHEET = Remedy("To choose one", "sheet")


def read_workbook(source: Source) -> tuple[Header, pl.DataFrame]:
    vast = _vast_sheets(source)
    all_names, sheets = _load_sheets(source, skipped=vast)
    notes = [
        f"The sheet '{name}' is not read, as it has a stray cell at {last_cell}."
        for name, last_cell in vast.items()
    ]
    if not sheets:
        raise source.error(f"no table was found. {notes[0]} Copy the table to a new workbook.")
    name, header = _sheet_with_table(sheets, source)
    header = replace(header, sheet=name, sheets=all_names, notes=notes)
    return header, sheets[name].with_row_index(ROW, 1)[header.body :]


def _load_sheets(
    source: Source, skipped: Container[str]
) -> tuple[list[str], dict[str, pl.DataFrame]]:
    """The names of all sheets, and the cells of those that may hold the table."""
    import fastexcel

    sheets = {}
    try:
        book = fastexcel.read_excel(source.path)
        check_has_sheet(book.sheet_names, source)
        wanted = [source.sheet] if source.sheet else book.sheet_names
        for name in wanted:
            if name not in skipped:
                sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                sheets[name] = sheet.to_polars()
    except fastexcel.FastExcelError as error:
        raise ValueError from error
    return book.sheet_names, sheets


def _sheet_with_table(sheets: dict[str, pl.DataFrame], source: Source) -> tuple[str, Header]:
    """The one with the surest header and, among equals, with rows under it."""
    headers = {}
    merits = {}
    for name, sheet in sheets.items():
        header = find_header(sheet.head(HEAD_ROWS).fill_null("").rows(), source)
        has_rows = len(sheet) > header.body
        headers[name] = header
        merits[name] = (header.recognised, has_rows)
    best = likeliest_sheet(merits, source, "the table could be on several sheets.")
    return best, headers[best]


def check_has_sheet(sheets: Sequence[str], source: Source) -> None:
    if source.sheet is not None and source.sheet not in sheets:
        raise source.error(f"it has no sheet '{source.sheet}'.", _CHOOSE_SHEET, among=sheets)


def likeliest_sheet(merits: Mapping[str, tuple[int, bool]], source: Source, doubt: str) -> str:
    """The one of the highest merit. If several share it, the user is told the `doubt`."""
    highest = max(merits.values())
    best = [name for name, merit in merits.items() if merit == highest]
    if len(best) != 1:
        raise source.error(doubt, _CHOOSE_SHEET, among=best)
    return best[0]


def _vast_sheets(source: Source) -> dict[str, str]:
    """The last cell, such as XFD1048576, of each sheet that is too large to load."""
    if source.suffix not in (".xlsx", ".xlsm"):
        return {}
    vast = {}
    with zipfile.ZipFile(source.path) as book:
        for name, path in _sheet_paths(book).items():
            with book.open(path) as file:
                extent = _EXTENT.search(file.read(_EXTENT_BYTES))
            if extent is None:
                continue
            least_columns = 26 ** (len(extent["column"]) - 1)
            if least_columns * int(extent["row"]) > _MAX_CELLS:
                vast[name] = (extent["column"] + extent["row"]).decode()
    return vast


def _sheet_paths(book: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet's cells are."""
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
    contents = ElementTree.fromstring(book.read("xl/workbook.xml"))
    paths = {}
    for sheet in contents.iterfind(".//{*}sheet"):
        link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        paths[sheet.get("name", "")] = f"xl/{targets[link_id]}"
    return paths
