"""A user's statements at the two ends of a construct."""

import polars as pl

from ..errors import Remedy
from . import names
from .cells import as_text, label_keys
from .source import ROW
from .table import Table

# The names of a column that says which end an item is at, or whether it is reversed.
_KEYING_COLUMNS = {"key", "keyed", "keying", "sign", "direction", "end", "pole"}
_REVERSAL_COLUMNS = {"reverse", "reversed", "reversescored", "reversekeyed"}
_STATEMENT_COLUMNS = {"statement", "item", "text", "question"}
# The cells of such columns.
_HIGH = {"high", "+", "+1", "1", "positive", "plus"}
_LOW = {"low", "-", "−", "-1", "negative", "minus", "r"}
_REVERSED = {"yes", "y", "true", "1", "r", "x"}
_NOT_REVERSED = {"no", "n", "false", "0", ""}


def read_statements(table: Table) -> tuple[list[str], list[str]]:
    """Those at the high end and at the low end: from two columns, or from keyed items."""
    columns = {
        names.plain(name): as_text(table.filled[name], table.source).str.strip_chars()
        for name in table.columns
    }
    if "high" in columns and "low" in columns:
        high_cells = columns["high"]
        low_cells = columns["low"]
    else:
        high_cells, low_cells = _split_by_keying(table, columns)
    high = [cell for cell in high_cells if cell]
    low = [cell for cell in low_cells if cell]
    if not (high and low):
        raise table.source.error(
            "it needs statements at both ends. Add some that a person at the other end "
            "would write.",
            Remedy("To do without them", "like", ...),
        )
    return high, low


def _split_by_keying(table: Table, columns: dict[str, pl.Series]) -> tuple[pl.Series, pl.Series]:
    key_names = sorted(set(columns) & (_KEYING_COLUMNS | _REVERSAL_COLUMNS))
    candidates = [columns[name] for name in sorted(set(columns) & _STATEMENT_COLUMNS)]
    if len(key_names) != 1 or not candidates:
        raise table.source.error(
            "it needs the columns high and low, or the columns item and keying."
        )
    # Beside a column "text", a column "item" only numbers the statements.
    statements = max(candidates, key=lambda column: column.str.len_chars().sum())

    is_reversal = key_names[0] in _REVERSAL_COLUMNS
    high_keys = _NOT_REVERSED if is_reversal else _HIGH
    low_keys = _REVERSED if is_reversal else _LOW
    keys = label_keys(columns[key_names[0]])
    is_high = keys.is_in(list(high_keys))
    is_low = keys.is_in(list(low_keys))
    unknown = ~(is_high | is_low)
    if unknown.any():
        raise table.source.error(
            f"'{keys.filter(unknown)[0]}' is no keying.",
            row=table.filled[ROW].filter(unknown)[0],
            among=sorted(high_keys | low_keys),
        )
    return statements.filter(is_high), statements.filter(is_low)
