"""Embeddings in tables (ours, R text's and DLATK's), gathered into one column.

An embedding that is all NaN is a person with no text. Infinity marks a cell that is not a number.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import names
from .cells import as_numbers, as_text, read_ids
from .source import EMPTY, ROW, VECTOR, Source


def with_vectors(
    blocks: Iterable[pl.DataFrame], columns: list[str], source: Source
) -> Iterator[pl.DataFrame]:
    if source.embeddings and names.is_long_table(columns):
        yield from _from_long(blocks, columns, source)
        return
    families = names.dimension_sets(columns) if source.embeddings else []
    for family in families:
        _check_numbering([number for number, _ in family], source)
    if len({len(family) for family in families}) > 1:
        raise source.error("its sets of embedding columns differ in width.")
    sets = [[name for _, name in family] for family in families]
    others = [*sorted(set(columns).difference(*sets), key=columns.index), ROW, EMPTY]
    for block in blocks:
        texts = [_vectors(block[own], source) for own in sets]
        # R text gives each text variable its own columns, and a person is the mean of their texts.
        if len(texts) > 1:
            texts = [np.ma.array(texts, mask=np.isnan(texts)).mean(0).filled(np.nan)]
        vectors = [pl.Series(VECTOR, np.asarray(text, np.float32)) for text in texts]
        yield block[others].hstack(vectors)


def _check_numbering(numbers: list[int], source: Source) -> None:
    for expected, number in enumerate(numbers, min(numbers[0], 1)):
        if number != expected:
            problem = f"{expected} is missing" if number > expected else f"{number} comes twice"
            raise source.error(f"dimension {problem}.")


def _vectors(cells: pl.DataFrame, source: Source) -> NDArray[np.float32]:
    for name, kind in cells.schema.items():
        if not (kind.is_numeric() or kind in (pl.String, pl.Null)):
            raise source.error(f"the column '{name}' holds {kind}, not numbers.")
    vectors = cells.cast(pl.Float32, strict=False).to_numpy(order="c", writable=True)
    if (odd := np.isnan(vectors).any(1)).any():  # decimal commas, spaces or gaps: a slower look
        text = pl.concat([as_text(c, source) for c in cells.filter(odd)]).str.strip_chars()
        numbers = as_numbers(text).fill_nan(None).fill_null(np.inf).to_numpy()
        blank = text.is_in(["", "NA"]).to_numpy().reshape(cells.width, -1).all(0)
        with np.errstate(over="ignore"):
            vectors[odd] = np.where(blank, np.nan, numbers.reshape(cells.width, -1)).T
    return vectors


def _from_long(
    blocks: Iterable[pl.DataFrame], columns: list[str], source: Source
) -> Iterator[pl.DataFrame]:
    found = {names.plain(column): column for column in columns}
    if not (value := found.get("groupnorm") or found.get("value")):
        raise source.error("it has no column 'group_norm'.")
    people: dict[str, int] = {}
    parts = []
    for block in filter(len, (block.filter(~block[EMPTY]) for block in blocks)):
        ids = read_ids(block, found["groupid"], source)
        for name in ids.unique(maintain_order=True):
            people.setdefault(name, len(people))
        features = as_text(block[found["feat"]], source)
        numbers = {name: names.dimension_number(name) for name in features.unique()}
        if odd := [name for name, number in numbers.items() if number is None]:
            raise source.error(
                f"'{odd[0][:40]}' is not a dimension of a mean embedding, such as 0me.",
                row=block[ROW].filter(features == odd[0])[0],
            )
        places = (ids.replace_strict(people), features.replace_strict(numbers))
        parts.append([part.to_numpy() for part in (*places, as_numbers(block[value]))])
    if not parts:
        return
    rows, dimensions, values = map(np.concatenate, zip(*parts, strict=True))
    present = np.unique(dimensions)
    _check_numbering(present.tolist(), source)
    source.check_size(len(people) * len(present) * 8)
    cells = rows * len(present) + dimensions - present[0]
    counts = np.bincount(cells, minlength=len(people) * len(present))
    if (counts != 1).any():
        person, dimension = divmod(int((counts != 1).argmax()), len(present))
        raise source.error(
            f"'{list(people)[person]}' has {counts[person * len(present) + dimension]} rows for "
            f"dimension {dimension + present[0]}, and needs one."
        )
    vectors = np.empty((len(people), len(present)), np.float32)
    with np.errstate(over="ignore"):
        vectors.ravel()[cells] = np.where(np.isnan(values), np.inf, values)
    yield pl.DataFrame({"group_id": list(people), VECTOR: vectors, ROW: None, EMPTY: False})
