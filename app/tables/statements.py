"""A user's statements at the two ends of a construct."""

from ..errors import Remedy
from . import names
from .cells import as_text, label_keys
from .source import ROW
from .table import Table

_KEYS = {"key", "keyed", "keying", "sign", "direction", "end", "pole"}
_REVERSED = {"reverse", "reversed", "reversescored", "reversekeyed"}
_STATEMENTS = {"statement", "item", "text", "question"}
_HIGH, _LOW = (
    {"high", "+", "+1", "1", "positive", "plus"},
    {"low", "-", "−", "-1", "negative", "minus", "r"},
)
_YES, _NO = {"yes", "y", "true", "1", "r", "x"}, {"no", "n", "false", "0", ""}


def read_statements(table: Table) -> tuple[list[str], list[str]]:
    """Those at the high end and at the low end: from two columns, or from keyed items."""
    error, frame = table.source.error, table.filled
    cells = {
        names.plain(c): as_text(frame[c], table.source).str.strip_chars() for c in table.columns
    }
    keys, texts = sorted(set(cells) & (_KEYS | _REVERSED)), set(cells) & _STATEMENTS
    if {"high", "low"} <= set(cells):
        ends = cells["high"], cells["low"]
    elif len(keys) == 1 and texts:
        text = max(
            (cells[name] for name in sorted(texts)), key=lambda own: own.str.len_chars().sum()
        )
        key, (high, low) = (
            label_keys(cells[keys[0]]),
            (_HIGH, _LOW) if keys[0] in _KEYS else (_NO, _YES),
        )
        if (odd := ~key.is_in([*high, *low])).any():
            raise error(
                f"'{key.filter(odd)[0]}' is no keying.",
                row=frame[ROW].filter(odd)[0],
                among=sorted(high | low),
            )
        ends = text.filter(key.is_in(list(high))), text.filter(key.is_in(list(low)))
    else:
        raise error("it needs the columns high and low, or the columns item and keying.")
    highs, lows = ([cell for cell in end if cell] for end in ends)
    if not (highs and lows):
        raise error(
            "it needs statements at both ends. Add some that a person at the other end "
            "would write.",
            Remedy("To do without them", "like", ...),
        )
    return highs, lows
