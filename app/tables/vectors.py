"""Embeddings in tables (ours, R text's and DLATK's), gathered into one column.

An embedding that is all NaN is a person with no text. Infinity marks a cell that is not a number.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import names
from .cells import as_numbers, as_text, read_ids
from .source import CELL_BYTES, EMPTY, ROW, VECTOR, Source

_QUOTED_CHARACTERS = 40  # of a cell, in an error


def with_vectors(
    blocks: Iterable[pl.DataFrame], columns: list[str], source: Source
) -> Iterator[pl.DataFrame]:
    """The blocks, with `VECTOR` in place of any columns of embeddings."""
    if source.embeddings and names.is_long_table(columns):
        yield from _from_long(blocks, columns, source)
        return
    families = _embedding_columns(columns, source) if source.embeddings else []
    dimensions = {column for family in families for column in family}
    others = [column for column in columns if column not in dimensions]
    for block in blocks:
        kept = block[[*others, ROW, EMPTY]]
        if families:
            vectors = _mean_of_texts([_vectors(block[family], source) for family in families])
            kept = kept.hstack([pl.Series(VECTOR, vectors)])
        yield kept


def _embedding_columns(columns: list[str], source: Source) -> list[list[str]]:
    """For each text that was embedded, its columns in the order of their dimensions."""
    families = []
    for family in names.dimension_sets(columns):
        _check_numbering([number for number, _ in family], source)
        families.append([column for _, column in family])
    if len({len(family) for family in families}) > 1:
        raise source.error("its sets of embedding columns differ in width.")
    return families


def _mean_of_texts(texts: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    """R text gives each text variable its own columns. A person is the mean of those they wrote."""
    if len(texts) == 1:
        return texts[0]
    written = np.ma.array(texts, mask=np.isnan(texts))
    return np.asarray(written.mean(axis=0).filled(np.nan), np.float32)


def _check_numbering(numbers: list[int], source: Source) -> None:
    """In order, they must count up from 0 or from 1."""
    first = min(numbers[0], 1)
    for expected, number in enumerate(numbers, first):
        if number > expected:
            raise source.error(f"dimension {expected} is missing.")
        if number < expected:
            raise source.error(f"dimension {number} comes twice.")


def _vectors(cells: pl.DataFrame, source: Source) -> NDArray[np.float32]:
    for name, kind in cells.schema.items():
        if not (kind.is_numeric() or kind in (pl.String, pl.Null)):
            raise source.error(f"the column '{name}' holds {kind}, not numbers.")
    vectors = cells.cast(pl.Float32, strict=False).to_numpy(order="c", writable=True)
    irregular = np.isnan(vectors).any(axis=1)
    if irregular.any():
        with np.errstate(over="ignore"):
            vectors[irregular] = _irregular_vectors(cells.filter(irregular), source)
    return vectors


def _irregular_vectors(cells: pl.DataFrame, source: Source) -> NDArray[np.float64]:
    """A slower reading, for rows with decimal commas, spaces or gaps."""
    by_dimension = (cells.width, cells.height)
    texts = pl.concat([as_text(column, source) for column in cells]).str.strip_chars()
    numbers = as_numbers(texts).fill_nan(None).fill_null(np.inf).to_numpy().reshape(by_dimension)
    blank_cells = texts.is_in(["", "NA"]).to_numpy().reshape(by_dimension)
    return np.where(blank_cells.all(axis=0), np.nan, numbers).T


def _from_long(
    blocks: Iterable[pl.DataFrame], columns: list[str], source: Source
) -> Iterator[pl.DataFrame]:
    """DLATK's layout, with one row for each person and dimension."""
    column_called = {names.plain(column): column for column in columns}
    value_column = column_called.get("groupnorm") or column_called.get("value")
    if not value_column:
        raise source.error("it has no column 'group_norm'.")
    row_of_person: dict[str, int] = {}
    rows = []
    dimensions = []
    values = []
    for block in blocks:
        filled = block.filter(~block[EMPTY])
        if filled.is_empty():
            continue
        ids = read_ids(filled, column_called["groupid"], source)
        for person in ids.unique(maintain_order=True):
            row_of_person.setdefault(person, len(row_of_person))
        rows.append(ids.replace_strict(row_of_person).to_numpy())
        dimensions.append(_dimension_numbers(filled, column_called["feat"], source))
        values.append(as_numbers(filled[value_column]).to_numpy())
    if not rows:
        return
    people = list(row_of_person)
    vectors = _widened(
        people, np.concatenate(rows), np.concatenate(dimensions), np.concatenate(values), source
    )
    yield pl.DataFrame({"group_id": people, VECTOR: vectors, ROW: None, EMPTY: False})


def _dimension_numbers(block: pl.DataFrame, column: str, source: Source) -> NDArray[np.int64]:
    features = as_text(block[column], source)
    numbers = {feature: names.dimension_number(feature) for feature in features.unique()}
    for feature, number in numbers.items():
        if number is None:
            shown = feature[:_QUOTED_CHARACTERS]
            raise source.error(
                f"'{shown}' is not a dimension of a mean embedding, such as 0me.",
                row=block[ROW].filter(features == feature)[0],
            )
    return features.replace_strict(numbers).to_numpy()


def _widened(
    people: list[str],
    rows: NDArray[np.int64],
    dimensions: NDArray[np.int64],
    values: NDArray[np.float64],
    source: Source,
) -> NDArray[np.float32]:
    """The matrix with each value at its row and dimension. Every cell must be given once."""
    present = np.unique(dimensions)
    _check_numbering(present.tolist(), source)
    width = len(present)
    first_dimension = present[0]
    source.check_size(len(people) * width * CELL_BYTES)

    cells = rows * width + dimensions - first_dimension  # positions in the flattened matrix
    counts = np.bincount(cells, minlength=len(people) * width)
    if (counts != 1).any():
        cell = int((counts != 1).argmax())
        row, column = divmod(cell, width)
        raise source.error(
            f"'{people[row]}' has {counts[cell]} rows for "
            f"dimension {first_dimension + column}, and needs one."
        )
    vectors = np.empty((len(people), width), np.float32)
    with np.errstate(over="ignore"):
        vectors.ravel()[cells] = np.where(np.isnan(values), np.inf, values)
    return vectors
