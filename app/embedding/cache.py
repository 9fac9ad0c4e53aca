"""Message vectors on disk under a hash of their text, so that an interrupted run resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, Remedy
from ..files import cache_folder

Result = TypeVar("Result")
_SEAL = 8  # the bytes of checksum that end each entry


class Cache:
    """One file for each `recipe`: a text that names everything else that a vector depends on."""

    def __init__(self, folder: Path, recipe: str) -> None:
        self._path = folder / f"embeddings-{_key(recipe).hex()[:16]}.db"

    @staticmethod
    def of(where: bool | str | Path, recipe: str) -> "Cache | None":
        """In the usual folder, in another, or none."""
        return Cache(cache_folder() if where is True else Path(where), recipe) if where else None

    def get(self, messages: Iterable[str]) -> dict[str, NDArray[np.float32]]:
        """A damaged entry counts as missing."""
        keys = {message: _key(message) for message in messages}
        query = "SELECT CAST(vector AS BLOB) FROM vectors WHERE key=? AND vector IS NOT NULL"
        rows = self._use(lambda base: [base.execute(query, [k]).fetchone() for k in keys.values()])
        return {
            message: np.frombuffer(row[0][:-_SEAL], "<f4")
            for (message, key), row in zip(keys.items(), rows, strict=True)
            if row and row[0] == _sealed(key, row[0][:-_SEAL])
        }

    def put(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        rows = [
            (key := _key(message), _sealed(key, vector.astype("<f4").tobytes()))
            for message, vector in vectors.items()
        ]
        self._use(
            lambda base: base.executemany("INSERT OR REPLACE INTO vectors VALUES (?,?)", rows)
        )

    def _use(self, work: Callable[[sqlite3.Connection], Result], again: bool = True) -> Result:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # vectors tell much about a text
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                return work(database)
        except (OSError, sqlite3.Error) as error:
            if again and type(error) is sqlite3.DatabaseError:  # the file itself is damaged
                self._path.unlink(missing_ok=True)
                return self._use(work, again=False)
            raise InputError(
                f"The cache {self._path} cannot be written. Check the room on your disk, or set "
                "FEWDIMS_CACHE to another folder.",
                Remedy("To do without it", "cache", False),
            ) from error


def _key(message: str) -> bytes:
    return hashlib.sha256(message.encode()).digest()


def _sealed(key: bytes, vector: bytes) -> bytes:
    return vector + hashlib.sha256(key + vector).digest()[:_SEAL]
