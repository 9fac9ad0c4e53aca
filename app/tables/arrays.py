"""Embeddings that come as arrays: numpy's files, and one JSON object."""

import tokenize
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import names
from .source import VECTOR, Source

_BLOCK_PEOPLE = 4096


def _as_frame(array: NDArray[Any], ids: list[Any] | None, source: Source) -> pl.DataFrame:
    if array.ndim != 2 or array.dtype.kind not in "fiu" or not array.size:
        raise source.error(
            f"it must hold numbers, one row a person, not {array.dtype} of shape {array.shape}."
        )
    with np.errstate(over="ignore", invalid="ignore"):
        frame = pl.Series(VECTOR, np.array(array, np.float32, order="C")).to_frame()
    if ids is None:
        return frame
    if len(ids) != len(array):
        raise source.error(f"it has {len(ids)} ids for {len(array)} embeddings.")
    ids = [value.decode() if isinstance(value, bytes) else value for value in ids]
    if not set(map(type, ids)) <= {str, int, float}:
        raise source.error("each id must be a text or a number.")
    texts = [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in ids]
    return frame.insert_column(0, pl.Series("user_id", [text.encode().decode() for text in texts]))


def _load(source: Source) -> Any:
    try:
        return np.load(source.path, allow_pickle=False, mmap_mode="r")
    except (ValueError, TypeError, SyntaxError, OverflowError, tokenize.TokenError) as error:
        raise source.error("it is not a numpy file of plain numbers.") from error


def read_numpy(source: Source) -> Iterator[pl.DataFrame]:
    if isinstance(loaded := _load(source), np.ndarray):
        if loaded.ndim != 2 or not loaded.size:
            yield _as_frame(loaded, None, source)
        for start in range(0, len(loaded), _BLOCK_PEOPLE):
            # Mapped anew, so that the pages of earlier blocks leave memory.
            yield _as_frame(_load(source)[start : start + _BLOCK_PEOPLE], None, source)
        return
    with loaded:
        arrays = {name: np.asarray(loaded[name]) for name in loaded.files}
    tables = [name for name, array in arrays.items() if array.ndim == 2]
    if len(tables) != 1:
        raise source.error(f"it must hold one table of embeddings, but has {list(arrays)}.")
    keys = [name for name in arrays if names.is_id(name.removesuffix("s"))]
    yield _as_frame(arrays[tables[0]], arrays[keys[0]].ravel().tolist() if keys else None, source)


def read_object(body: dict[str, Any], source: Source) -> pl.DataFrame:
    """`{"embeddings": [[...]], "user_id": [...]}`."""
    rows, ids = body["embeddings"], body.get("user_id")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(rows[0]):
            raise source.error("each embedding must be a list as long as the first.", row=number)
        if not set(map(type, row)) <= {float, int, type(None)}:
            raise source.error("an embedding must hold numbers only.", row=number)
    if others := [key[:40] for key in body if key not in ("embeddings", "user_id")]:
        raise source.error(f"it may hold embeddings and user_id, but not {others[0]!r}.")
    if ids is not None and not isinstance(ids, list):
        raise source.error("user_id must be a list, with one id for each embedding.")
    try:
        return _as_frame(np.array(rows, float), ids, source)
    except OverflowError:
        raise source.error("it holds a number that is too large.") from None
