"""The sheet of a workbook that holds the table."""

import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl

from ..errors import Remedy
from .header import HEAD_ROWS, Header, find_header
from .source import ROW, Source

_MAX_CELLS = 10**8


def _vast_sheets(source: Source) -> dict[str, str]:
    """With their last cells. The reader would make room for every cell up to a stray one."""
    if source.suffix not in (".xlsx", ".xlsm"):
        return {}
    with zipfile.ZipFile(source.path) as book:
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        files = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
        found = {}
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            with book.open(f"xl/{files[link]}") as file:
                last = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if last and 26 ** (len(last[1]) - 1) * int(last[2]) > _MAX_CELLS / 5:
                found[sheet.get("name", "")] = (last[1] + last[2]).decode()
    return found


def read_workbook(source: Source) -> tuple[Header, pl.DataFrame]:
    import fastexcel

    choose, vast = Remedy("To choose one", "sheet"), _vast_sheets(source)
    try:
        book = fastexcel.read_excel(source.path)
        if source.sheet not in (None, *book.sheet_names):
            raise source.error(f"it has no sheet '{source.sheet}'.", choose, among=book.sheet_names)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in ([source.sheet] if source.sheet else book.sheet_names)
            if name not in vast
        }
    except fastexcel.FastExcelError as error:
        raise ValueError from error
    strays = [
        f"The sheet '{name}' is not read, as it has a stray cell at {vast[name]}." for name in vast
    ]
    if not sheets:
        raise source.error(f"no table was found. {strays[0]} Copy the table to a new workbook.")
    headers = {
        name: find_header(sheet.head(HEAD_ROWS).fill_null("").rows(), source)
        for name, sheet in sheets.items()
    }
    ranks = {name: (h.recognised, len(sheets[name]) > h.body) for name, h in headers.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) != 1:
        raise source.error("the table could be on several sheets.", choose, among=best)
    header = replace(headers[best[0]], sheet=best[0], sheets=book.sheet_names, notes=strays)
    return header, sheets[best[0]].with_row_index(ROW, 1)[header.body :]
