"""Downloads derived once and kept, in memory that neither files nor slow readers can swell."""

import asyncio
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import IO

_MEMORY = 80 * 2**20
_BULKY = (".csv", ".pickle")  # three quarters of a release's bytes


@dataclass(frozen=True)
class Body:
    read: Callable[[int, int], bytes | memoryview]
    chunk: int


class Bodies:
    def __init__(self) -> None:
        self._kept: dict[str, Body] = {}
        self._room = _MEMORY
        self._deriving = asyncio.Lock()

    @cached_property
    def _spool(self) -> IO[bytes]:
        return tempfile.TemporaryFile()

    async def get(self, path: str, derive: Callable[[], bytes]) -> Body:
        if path not in self._kept:
            async with self._deriving:
                if path not in self._kept:
                    self._kept[path] = self._keep(path, await asyncio.to_thread(derive))
        return self._kept[path]

    def _keep(self, path: str, content: bytes) -> Body:
        if len(content) <= self._room and not path.endswith(_BULKY):
            self._room -= len(content)
            view = memoryview(content)  # all readers share it, so chunks can be large
            return Body(lambda start, stop: view[start:stop], 2**20)
        base = self._spool.seek(0, os.SEEK_END)
        self._spool.write(content)
        self._spool.flush()

        def read(start: int, stop: int) -> bytes:
            self._spool.seek(base + start)
            return self._spool.read(stop - start)

        return Body(read, 2**16)
