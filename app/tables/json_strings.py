"""Columns in which the cells are JSON strings, as m-Path exports them."""

import json

import polars as pl

from .codes import is_marker
from .frames import mixed_column

_WRAPPED = r'(?s)^".*"$'
_LEAST_SHARE_WRAPPED = 3 / 4  # of the answers; somebody may have retyped a few in a spreadsheet
_DECODER = json.JSONDecoder(strict=False)  # a line break may have been left as it was


def with_decoded_strings(frame: pl.DataFrame) -> pl.DataFrame:
    """Some people start and end an answer with a quotation mark, but never most of them."""
    encoded = [column for column in frame.iter_columns() if _is_encoded(column)]
    decoded = [mixed_column(cells.name, list(map(_decoded, cells))) for cells in encoded]
    return frame.with_columns(decoded) if decoded else frame


def _is_encoded(column: pl.Series) -> bool:
    if column.dtype != pl.String or not column.str.starts_with('"').any():
        return False
    cells = column.drop_nulls().str.strip_chars()
    wrapped = cells.str.contains(_WRAPPED)
    others = cells.filter(~wrapped)
    blanks = [cell for cell in others.unique() if is_marker(cell)]
    answers = len(cells) - int(others.is_in(blanks).sum())
    return int(wrapped.sum()) >= _LEAST_SHARE_WRAPPED * answers


def _decoded(cell: str | None) -> str | None:
    if cell is None or not cell.lstrip().startswith('"'):
        return cell
    try:
        return str(_DECODER.decode(cell))
    except json.JSONDecodeError:
        return cell
