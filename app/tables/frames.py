"""Data frames in and out. polars' own conversions would need pyarrow."""

from typing import Any

import polars as pl

from ..errors import InputError
from . import names


def is_pandas(data: object) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def from_frame(frame: Any) -> pl.DataFrame:
    """A pandas index becomes columns, as it would in a CSV."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if not is_pandas(frame):
        raise InputError(f"Give a path or a pandas or polars frame, not {type(frame).__name__}.")
    if frame.columns.has_duplicates:
        raise InputError("Two columns of the data frame have the same name.")
    index = frame.index.to_frame(index=False)
    index.columns = [
        name or names.unnamed(level) for level, name in enumerate(frame.index.names, 1)
    ]
    columns = dict(index.items()) | dict(frame.items())
    return pl.DataFrame([_column(str(name), column) for name, column in columns.items()])


def _column(name: str, column: Any) -> pl.Series:
    is_nullable = hasattr(column.dtype, "na_value")
    if column.dtype.kind in "fiub" and not is_nullable:
        return pl.Series(name, column.to_numpy())
    cells = column.astype(object).where(column.notna(), None)
    values = [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
    return mixed_column(name, values)


def mixed_column(name: str, values: list[Any]) -> pl.Series:
    """Cells of any kind as texts, or as lists of texts."""
    if not any(isinstance(value, list | tuple | dict) for value in values):
        return pl.Series(name, _as_texts(values), pl.String)
    lists = [list(value) if isinstance(value, list | tuple) else [value] for value in values]
    if all(isinstance(item, str | None) for items in lists for item in items):
        return pl.Series(name, [_as_texts(items) for items in lists], pl.List(pl.String))
    return pl.Series(name, [b"nested"] * len(values))  # of no use, and refused if asked for


def _as_texts(values: list[Any]) -> list[str | None]:
    return [None if value is None else _whole(str(value)) for value in values]


def _whole(text: str) -> str:
    """A text that was cut in the middle of an emoji ends in half a character."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def to_pandas(frame: pl.DataFrame) -> Any:
    import pandas

    return pandas.DataFrame({column.name: column.to_numpy() for column in frame.iter_columns()})
