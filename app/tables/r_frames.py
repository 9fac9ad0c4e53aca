"""One of R's data frames, as `rdata` has parsed it, in the columns of a table."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from ..errors import Remedy
from . import names
from .cells import label_keys
from .frames import mixed_column
from .header import distinct_columns
from .likert import scales_holding
from .ratings import carried_numbers
from .source import Source

# The flags by which a string says that it is not in the encoding of the computer that saved it.
_LATIN_1 = 1 << 2
_UTF_8 = 1 << 3
_NO_INTEGER64 = -(2**63)  # the NA of the package bit64
_MICROSECONDS = 10**6  # in a second


def pairs(node: Any) -> dict[str, Any]:
    """The members of a linked list, which holds a workspace or an object's attributes."""
    found = {}
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag.referenced_object or node.tag
        member, node = node.value
        found[symbol.value.value.decode(errors="replace")] = member
    return found


def attributes(node: Any) -> dict[str, Any]:
    return pairs(node.attributes)


def _classes(node: Any) -> set[bytes]:
    listed = attributes(node).get("class")
    return {name.value for name in listed.value} if listed else set()


def is_data_frame(node: Any) -> bool:
    return node.info.type.name == "VEC" and b"data.frame" in _classes(node)


def strings(node: Any, source: Source) -> list[str | None]:
    """Of a character vector, with None for NA. Anything else has none."""
    if node is None or node.info.type.name != "STR":
        return []
    try:
        return [_string(cell, source.encoding or "utf-8") for cell in node.value]
    except (UnicodeError, LookupError):
        raise source.error(
            "its texts are not in the encoding that was expected.",
            Remedy("If you know it", "encoding"),
        ) from None


def _string(cell: Any, native: str) -> str | None:
    if cell.value is None:
        return None
    if cell.info.gp & _LATIN_1:
        return str(cell.value.decode("cp1252"))  # as R itself reads it
    return str(cell.value.decode("utf-8" if cell.info.gp & _UTF_8 else native))


class RFrame:
    """`cells` has the columns. The other attributes are those of a `Header`."""

    def __init__(self, node: Any, source: Source) -> None:
        self._source = source
        self.value_labels: dict[str, dict[str, str]] = {}
        self.nominal: list[str] = []
        about = attributes(node)
        given = [(name or "").strip() for name in strings(about.get("names"), source)]
        vectors = list(node.value)
        row_names = about["row.names"]
        self._height = _height(row_names)
        if row_names.info.type.name == "STR" and names.unnamed(1) not in given:
            given.insert(0, "")
            vectors.insert(0, row_names)
        named = list(zip(distinct_columns(given, source), vectors, strict=True))
        self.cells = pl.DataFrame([self._column(name, vector) for name, vector in named])
        self.wording = [self._question(vector) or name for name, vector in named]

    def _question(self, vector: Any) -> str | None:
        return next(iter(strings(attributes(vector).get("label"), self._source)), None)

    def _column(self, name: str, vector: Any) -> pl.Series:
        kind = vector.info.type.name
        classes = _classes(vector)
        is_column = kind in ("STR", "INT", "REAL", "LGL", "VEC") and not is_data_frame(vector)
        if not is_column or len(vector.value) != self._height or b"POSIXlt" in classes:
            return mixed_column(name, [{}] * self._height)
        if kind == "VEC":
            return mixed_column(name, [self._messages(cell) for cell in vector.value])
        cells = self._plain(vector).alias(name)
        if b"factor" in classes:
            return self._factor(cells, vector)
        if b"Date" in classes:
            return cells.floor().cast(pl.Int32, strict=False).cast(pl.Date)
        if b"POSIXct" in classes:
            moments = (cells.cast(pl.Float64) * _MICROSECONDS).cast(pl.Int64, strict=False)
            return moments.cast(pl.Datetime("us"))
        return self._labelled(cells, attributes(vector))

    def _messages(self, cell: Any) -> Any:
        return strings(cell, self._source) if cell.info.type.name in ("STR", "NILVALUE") else {}

    def _plain(self, vector: Any) -> pl.Series:
        if vector.info.type.name == "STR":
            return pl.Series(strings(vector, self._source), dtype=pl.String)
        values = np.ma.getdata(vector.value)
        if b"integer64" in _classes(vector):  # long ids, kept in the bytes of doubles
            return pl.Series(values.view(np.int64)).replace(_NO_INTEGER64, None)
        cells = pl.Series(values, nan_to_null=True)
        return cells.scatter(np.flatnonzero(np.ma.getmaskarray(vector.value)), None)

    def _factor(self, codes: pl.Series, vector: Any) -> pl.Series:
        """An ordered one becomes labelled numbers, like a rating in SPSS."""
        listed = strings(attributes(vector)["levels"], self._source)
        levels = pl.Series(codes.name, listed, pl.String)
        if b"ordered" not in _classes(vector):
            return levels.gather(codes - 1)
        numbers = _numbers_of_levels(levels.fill_null(""))
        keys = _as_keys(numbers)
        self.value_labels[codes.name] = {
            key: level
            for key, level in zip(keys, levels.fill_null("NA"), strict=True)
            if key != level
        }
        return numbers.gather(codes - 1).alias(codes.name)

    def _labelled(self, cells: pl.Series, about: dict[str, Any]) -> pl.Series:
        """As the package haven keeps the labels and missing values of SPSS and Stata."""
        if "labels" in about and about["labels"].info.type.name in ("STR", "INT", "REAL"):
            keys = _as_keys(self._plain(about["labels"]))
            words = strings(attributes(about["labels"]).get("names"), self._source)
            labels = {key: word for key, word in zip(keys, words, strict=False) if key and word}
            self.value_labels[cells.name] = labels
            self.nominal.append(cells.name)
        if "na_values" in about:
            codes = self._plain(about["na_values"]).cast(cells.dtype).to_list()
            cells = cells.set(cells.is_in(codes).fill_null(False), None)
        if "na_range" in about:
            low, high = self._plain(about["na_range"])
            cells = cells.set(cells.is_between(low, high).fill_null(False), None)
        return cells


def _height(row_names: Any) -> int:
    """R shortens the row names 1 to n to NA and -n."""
    values = row_names.value
    is_shortened = len(values) == 2 and np.ma.is_masked(values[0])
    return abs(int(values[1])) if is_shortened else len(values)


def _as_keys(values: pl.Series) -> pl.Series:
    keys = values.cast(pl.String)
    return keys.str.strip_suffix(".0") if values.dtype.is_float() else keys


def _numbers_of_levels(levels: pl.Series) -> pl.Series:
    """Those that the labels would have in a CSV, if they rise in the factor's order, or 1, 2, 3."""
    own = levels.cast(pl.Float64, strict=False).fill_null(carried_numbers(levels))
    candidates = [own.to_list()]
    keys = label_keys(levels).to_list()
    for scale in scales_holding(keys):
        candidates.append([scale.numbers[key] for key in keys])
    for numbers in candidates:
        if None not in numbers and all(low < high for low, high in pairwise(numbers)):
            return pl.Series(numbers, dtype=pl.Float64)
    return pl.Series(range(1, len(levels) + 1), dtype=pl.Float64)
