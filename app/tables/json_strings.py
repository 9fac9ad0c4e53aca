"""Columns in which every cell is a JSON string, as m-Path exports them."""

import json

import polars as pl

from .codes import is_marker
from .frames import mixed_column

_WRAPPED = r'(?s)^".*"$'
_DECODER = json.JSONDecoder(strict=False)  # a line break may have been left as it was


def with_decoded_strings(frame: pl.DataFrame) -> pl.DataFrame:
    """Some people start and end an answer with a quotation mark, but never all of them."""
    encoded = [column for column in frame.iter_columns() if _is_encoded(column)]
    decoded = [mixed_column(cells.name, list(map(_decoded, cells))) for cells in encoded]
    return frame.with_columns(decoded) if decoded else frame


def _is_encoded(column: pl.Series) -> bool:
    if column.dtype != pl.String or not column.str.starts_with('"').any():
        return False
    cells = column.drop_nulls().str.strip_chars()
    return all(map(is_marker, cells.filter(~cells.str.contains(_WRAPPED)).unique()))


def _decoded(cell: str | None) -> str | None:
    if cell is None or not cell.lstrip().startswith('"'):
        return cell
    try:
        return str(_DECODER.decode(cell))
    except json.JSONDecodeError:
        return cell
