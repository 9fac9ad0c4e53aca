"""Message vectors on disk under a hash of their text, so that an interrupted run resumes."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

from ..errors import InputError


def default_folder() -> Path:
    return Path(os.environ.get("FEWDIMS_CACHE") or platformdirs.user_cache_dir("fewdims"))


class Cache:
    """One file for each `recipe`: a text that names everything else that a vector depends on."""

    def __init__(self, folder: Path, recipe: str) -> None:
        self._path = folder / f"embeddings-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.db"

    @staticmethod
    def of(wish: bool | str | Path, recipe: str) -> "Cache | None":
        """In the usual folder, in another, or none."""
        return Cache(default_folder() if wish is True else Path(wish), recipe) if wish else None

    def get(self, messages: Iterable[str]) -> dict[str, NDArray[np.float32]]:
        found = {}
        with self._database() as database:
            for message in messages:
                query = database.execute("SELECT vector FROM vectors WHERE key=?", [_key(message)])
                if row := query.fetchone():
                    found[message] = np.frombuffer(row[0], "<f4")
        return found

    def put(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        rows = [(_key(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items()]
        with self._database() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # vectors tell much about a text
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"The cache {self._path} cannot be used ({error}). Delete it, set FEWDIMS_CACHE "
                "to another folder, or pass --no-cache."
            ) from error


def _key(message: str) -> bytes:
    return hashlib.sha256(message.encode()).digest()
