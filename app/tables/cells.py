"""Cells as ids, texts and numbers."""

import polars as pl

from .source import ROW, Source

# A spreadsheet would run these as formulas. Signed numbers and @handles are harmless.
_FORMULA = r"(?:[=\t\r]|[-+@].*[^\w.])"


def escape_formulas(column: pl.Series) -> pl.Series:
    """Put an apostrophe before each formula, which a spreadsheet then shows as text."""
    return column.str.replace(f"(?s)^('*{_FORMULA})", "'$1")


def _unescape_formulas(column: pl.Series) -> pl.Series:
    return column.str.replace(f"(?s)^'('*{_FORMULA})", "$1")


def is_plain(column: pl.Series) -> bool:
    return not column.dtype.is_nested() and column.dtype not in (pl.Binary, pl.Object, pl.Duration)


def as_text(column: pl.Series, source: Source) -> pl.Series:
    if not is_plain(column):
        held = "nested data" if column.dtype == pl.Binary else column.dtype
        raise source.error(f"the column '{column.name}' holds {held}, not texts or numbers.")
    if column.dtype.is_float():  # SPSS keeps whole numbers as floats
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0").fill_null("")
    return column.cast(pl.String).fill_null("")


def read_ids(
    block: pl.DataFrame, column: str, source: Source, blank_as: str | None = None
) -> pl.Series:
    ids = as_text(block[column], source).str.strip_chars().str.normalize("NFC")
    blank = ids == ""
    if blank_as:
        ids = ids.set(blank, blank_as)
    elif blank.any():
        raise source.error(f"the id in '{column}' is empty.", row=block[ROW].filter(blank)[0])
    return _unescape_formulas(ids)


def label_keys(labels: pl.Series) -> pl.Series:
    """`Male`, `male` and `male.` are one class."""
    return labels.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")


def possible_codes(cells: pl.Series, numbers_too: bool) -> pl.Series:
    """The different cells that could mean no answer. A plain number does only if it is said to."""
    distinct = cells.drop_nulls().unique()
    if numbers_too:
        return distinct
    return distinct.filter(~distinct.cast(pl.Float64, strict=False).is_finite().fill_null(False))


def is_total(name: str) -> bool:
    """Whether a last row is the sum that a spreadsheet adds, and not a person."""
    return name.casefold().rstrip(":") in ("total", "totals", "grand total", "sum", "average")


def as_numbers(column: pl.Series) -> pl.Series:
    """Floats, with null for whatever is not a number. A decimal comma is understood."""
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        column = column.cast(pl.String)
        plain = column.cast(pl.Float64, strict=False)
        if plain.null_count() == column.null_count():
            return plain
        column = column.str.strip_chars().str.replace_all(r"(\d)\s(\d{3})", "$1$2")  # as in 12 000
        column = column.str.replace_many({",": ".", "−": "-"})
    elif not column.dtype.is_numeric():
        return pl.Series(column.name, [None] * len(column), pl.Float64)
    return column.cast(pl.Float64, strict=False)
