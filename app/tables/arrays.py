"""Embeddings that come as arrays: numpy's files, and one JSON object."""

import tokenize
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from . import names
from .source import VECTOR, Source

_BLOCK_PEOPLE = 4096
_QUOTED_CHARACTERS = 40  # of a key, in an error


def _not_embeddings(array: NDArray[Any], source: Source) -> InputError:
    return source.error(
        f"it must hold numbers, one row a person, not {array.dtype} of shape {array.shape}."
    )


def _as_frame(array: NDArray[Any], ids: list[Any] | None, source: Source) -> pl.DataFrame:
    if array.ndim != 2 or array.dtype.kind not in "fiu" or not array.size:
        raise _not_embeddings(array, source)
    with np.errstate(over="ignore", invalid="ignore"):
        frame = pl.Series(VECTOR, np.array(array, np.float32, order="C")).to_frame()
    if ids is None:
        return frame
    if len(ids) != len(array):
        raise source.error(f"it has {len(ids)} ids for {len(array)} embeddings.")
    texts = [_id_as_text(value, source) for value in ids]
    return frame.insert_column(0, pl.Series("user_id", texts))


def _id_as_text(value: object, source: Source) -> str:
    if isinstance(value, bytes):
        value = value.decode()
    if type(value) not in (str, int, float):
        raise source.error("each id must be a text or a number.")
    text = str(value)
    if isinstance(value, float):
        text = text.removesuffix(".0")
    # Half a character raises a ValueError here, which is reported as a damaged file.
    return text.encode().decode()


def _load(source: Source) -> Any:
    try:
        return np.load(source.path, allow_pickle=False, mmap_mode="r")
    except (ValueError, TypeError, SyntaxError, OverflowError, tokenize.TokenError) as error:
        raise source.error("it is not a numpy file of plain numbers.") from error


def read_numpy(source: Source) -> Iterator[pl.DataFrame]:
    loaded = _load(source)
    if isinstance(loaded, np.ndarray):
        yield from _array_blocks(loaded, source)
        return
    with loaded:
        arrays = {name: np.asarray(loaded[name]) for name in loaded.files}
    yield _archive_as_frame(arrays, source)


def _array_blocks(array: NDArray[Any], source: Source) -> Iterator[pl.DataFrame]:
    if array.ndim != 2 or not array.size:
        raise _not_embeddings(array, source)
    for start in range(0, len(array), _BLOCK_PEOPLE):
        # Mapped anew, so that the pages of earlier blocks leave memory.
        yield _as_frame(_load(source)[start : start + _BLOCK_PEOPLE], None, source)


def _archive_as_frame(arrays: dict[str, NDArray[Any]], source: Source) -> pl.DataFrame:
    tables = [array for array in arrays.values() if array.ndim == 2]
    if len(tables) != 1:
        raise source.error(f"it must hold one table of embeddings, but has {list(arrays)}.")
    id_arrays = [array for name, array in arrays.items() if names.is_id(name.removesuffix("s"))]
    ids = id_arrays[0].ravel().tolist() if id_arrays else None
    return _as_frame(tables[0], ids, source)


def read_object(body: dict[str, Any], source: Source) -> pl.DataFrame:
    """`{"embeddings": [[...]], "user_id": [...]}`."""
    rows = body["embeddings"]
    ids = body.get("user_id")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(rows[0]):
            raise source.error("each embedding must be a list as long as the first.", row=number)
        if not set(map(type, row)) <= {float, int, type(None)}:
            raise source.error("an embedding must hold numbers only.", row=number)
    for key in body:
        if key not in ("embeddings", "user_id"):
            shown = key[:_QUOTED_CHARACTERS]
            raise source.error(f"it may hold embeddings and user_id, but not {shown!r}.")
    if ids is not None and not isinstance(ids, list):
        raise source.error("user_id must be a list, with one id for each embedding.")
    try:
        return _as_frame(np.array(rows, float), ids, source)
    except OverflowError:
        raise source.error("it holds a number that is too large.") from None
