"""Each person's embedding, from our tables, R text's, DLATK's or numpy's."""

import json
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import names
from .cells import as_numbers, as_text, check_unique, is_total, read_ids
from .delimited import ROW, text_blocks
from .ids import describe_ids, find_id_column, numbered
from .readers import check_archive, open_bytes, reading, suffix
from .source import Source
from .table import EMPTY, Table

_BLOCK_PEOPLE = 4096


@dataclass(frozen=True)
class Embeddings:
    """A row of NaN is a person with no usable text."""

    ids: list[str]
    vectors: NDArray[np.float32]
    id_column: str | None  # None if the ids are only row numbers

    @property
    def layout(self) -> str:
        return f"embeddings; {describe_ids(self.id_column)}"

    @property
    def usable(self) -> list[bool]:
        return [not missing for missing in np.isnan(self.vectors[:, 0])]

    @staticmethod
    def join(blocks: Iterable["Embeddings"]) -> "Embeddings":
        parts = list(blocks)
        ids = [name for part in parts for name in part.ids]
        return Embeddings(ids, np.concatenate([part.vectors for part in parts]), parts[0].id_column)


def holds_embeddings(table: Table) -> bool:
    return bool(names.is_long_table(table.columns) or names.dimension_sets(table.columns))


def _check_finite(
    vectors: NDArray[Any], empty: Any, ids: list[str], rows: Any, source: Source
) -> None:
    if (bad := ~np.isfinite(vectors).all(1) & ~empty).any():
        index = int(bad.argmax())
        dimension = int(np.isfinite(vectors[index]).argmin())
        raise source.error(
            f"the embedding of '{ids[index]}' has NaN, a gap or something that is not a finite "
            f"number at dimension {dimension} (counting from 0).",
            rows[index],
        )


def _from_array(
    array: NDArray[Any], ids: list[str] | None, source: Source, start: int = 0
) -> Embeddings:
    if array.ndim != 2 or array.dtype.kind not in "fiu" or not array.size:
        raise source.error(
            f"it must hold numbers, one row a person, not {array.dtype} of shape {array.shape}."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        vectors = np.array(array, np.float32)
    # Only a file with ids can say that it means a person with no text.
    empty = np.isnan(vectors).all(1) & (ids is not None)
    id_column = None if ids is None else "user_id"
    ids = numbered(len(array), start) if ids is None else ids
    if len(ids) != len(array):
        raise source.error(f"it has {len(ids)} ids for {len(array)} embeddings.")
    _check_finite(vectors, empty, ids, range(start + 1, start + len(ids) + 1), source)
    check_unique(ids, set(), source)
    return Embeddings(ids, vectors, id_column)


def _listed_ids(values: list[Any], source: Source) -> list[str]:
    """Ids from an array or a JSON list, read as a table's would be."""
    values = [value.decode() if isinstance(value, bytes) else value for value in values]
    if not set(map(type, values)) <= {str, int, float}:
        raise source.error("each id must be a text or a number.")
    texts = [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values]
    frame = pl.DataFrame(
        {"user_id": [text.encode().decode() for text in texts]}, {"user_id": pl.String}
    )
    return read_ids(frame.with_row_index(ROW, 1), "user_id", source).to_list()


def _load(source: Source, **options: Any) -> Any:
    try:
        return np.load(source.path, allow_pickle=False, **options)
    except (ValueError, TypeError, SyntaxError, OverflowError, tokenize.TokenError) as error:
        raise source.error("it is not a numpy file of plain numbers.") from error


def read_numpy(source: Source) -> Iterator[Embeddings]:
    with reading(source):
        check_archive(source)
        loaded = _load(source, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            if loaded.ndim != 2 or not loaded.size:
                yield _from_array(loaded, None, source)
            for start in range(0, len(loaded), _BLOCK_PEOPLE):
                # Mapped anew, so that the pages of earlier blocks leave memory.
                block = _load(source, mmap_mode="r")[start : start + _BLOCK_PEOPLE]
                yield _from_array(block, None, source, start)
            return
        with loaded:
            arrays = {name: np.asarray(loaded[name]) for name in loaded.files}
        tables = [name for name, array in arrays.items() if array.ndim == 2]
        if len(tables) != 1:
            raise source.error(f"it must hold one table of embeddings, but has {list(arrays)}.")
        keys = [name for name in arrays if names.is_id(name.removesuffix("s"))]
        ids = _listed_ids(arrays[keys[0]].ravel().tolist(), source) if keys else None
        yield _from_array(arrays[tables[0]], ids, source)


def read_json_object(source: Source) -> Embeddings | None:
    """`{"embeddings": [[...]], "user_id": [...]}`, or None for any other kind of JSON."""
    if suffix(source) != ".json":
        return None
    with reading(source), open_bytes(source) as file:
        try:
            body = json.loads("".join(text_blocks(file, source)))
        except json.JSONDecodeError:
            return None
        if not isinstance(body, dict) or not isinstance(rows := body.get("embeddings"), list):
            return None
        for number, row in enumerate(rows, 1):
            if not isinstance(row, list) or len(row) != len(rows[0]):
                raise source.error("each embedding must be a list as long as the first.", number)
            if not set(map(type, row)) <= {float, int, type(None)}:
                raise source.error("an embedding must hold numbers only.", number)
        if others := [key[:40] for key in body if key not in ("embeddings", "user_id")]:
            raise source.error(f"it may hold embeddings and user_id, but not {others[0]!r}.")
        ids = body.get("user_id")
        if ids is not None and not isinstance(ids, list):
            raise source.error("user_id must be a list, with one id for each embedding.")
        ids = ids and _listed_ids(ids, source)
        try:
            return _from_array(np.array(rows, float), ids, source)
        except OverflowError:
            raise source.error("it holds a number that is too large.") from None


def read_table(table: Table) -> Iterator[Embeddings]:
    if names.is_long_table(table.columns):
        yield _read_long(table)
        return
    source, id_column = table.source, None
    families = names.dimension_sets(table.columns)
    for family in families:
        _check_numbering([number for number, _ in family], source)
    if len({len(family) for family in families}) > 1:
        raise source.error("its sets of embedding columns differ in width.")
    content = {name for family in families for _, name in family}
    seen: set[str] = set()
    for block in table.blocks:
        filled = block.filter(~block[EMPTY]) if block[EMPTY].any() else block
        if not seen and len(filled):
            id_column = find_id_column(table, filled, content)
        if not len(block := filled if id_column else block):
            continue
        ids = (
            read_ids(block, id_column, source).to_list()
            if id_column
            else numbered(len(block), len(seen))
        )
        check_unique(ids, seen, source)
        if is_total(ids[-1]):
            raise source.error(f"'{ids[-1]}' looks like a sum, not a person.", block[ROW][-1])
        texts = [_vectors(block, [name for _, name in family], ids, source) for family in families]
        # R text gives each text variable its own columns, and a person is the mean of their texts.
        if len(texts) > 1:
            texts = [np.ma.masked_invalid(texts).mean(0).filled(np.nan).astype(np.float32)]
        yield Embeddings(ids, texts[0], id_column)
    if not seen:
        raise source.error("it has a header but no rows.")


def _check_numbering(numbers: list[int], source: Source) -> None:
    first = min(numbers[0], 1)
    for expected, number in enumerate(numbers, first):
        if number != expected:
            problem = f"{expected} is missing" if number > expected else f"{number} comes twice"
            raise source.error(f"dimension {problem}.")


def _vectors(
    block: pl.DataFrame, columns: list[str], ids: list[str], source: Source
) -> NDArray[np.float32]:
    cells = block.select(columns)
    for name, kind in cells.schema.items():
        if not (kind.is_numeric() or kind in (pl.String, pl.Null)):
            raise source.error(f"the column '{name}' holds {kind}, not numbers.")
    vectors = cells.cast(pl.Float32, strict=False).to_numpy(order="c", writable=True)
    odd = np.isnan(vectors).any(1)
    empty = np.zeros(len(block), bool)
    if odd.any():  # decimal commas, spaces or gaps: worth a slower look
        rest = cells.filter(odd).iter_columns()
        text = pl.concat([as_text(column, source) for column in rest]).str.strip_chars()
        vectors[odd] = as_numbers(text).to_numpy().reshape(len(columns), -1).T
        blank = text.is_in(["", "NA"]).to_numpy().reshape(len(columns), -1)
        empty[odd] = blank.all(0)
    _check_finite(vectors, empty, ids, block[ROW], source)
    return vectors


def _read_long(table: Table) -> Embeddings:
    source = table.source
    plain = set(map(names.plain, table.columns))
    value = table.find("group_norm" if "groupnorm" in plain else "value")
    people: dict[str, int] = {}
    parts = []
    for block in filter(len, (block.filter(~block[EMPTY]) for block in table.blocks)):
        ids = read_ids(block, table.find("group_id"), source)
        for name in ids.unique(maintain_order=True):
            people.setdefault(name, len(people))
        features = as_text(block[table.find("feat")], source)
        numbers = {name: names.dimension_number(name) for name in features.unique()}
        if odd := [name for name, number in numbers.items() if number is None]:
            raise source.error(
                f"'{odd[0][:40]}' is not a dimension of a mean embedding, such as 0me.",
                block[ROW].filter(features == odd[0])[0],
            )
        columns = (ids.replace_strict(people), features.replace_strict(numbers))
        parts.append([part.to_numpy() for part in (*columns, as_numbers(block[value]))])
    if not parts:
        raise source.error("it has a header but no rows.")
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
        vectors.ravel()[cells] = values
    _check_finite(vectors, np.False_, list(people), [None] * len(people), source)
    return Embeddings(list(people), vectors, "group_id")
