"""Taking uploads within a limit, and reading them in a process apart from the server's."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from ..errors import InputError, TooLargeError, unexpected
from ..processes import exit_with
from ..tables.source import Source

_AT_ONCE = 16  # uploads that may be arriving or waiting
_SILENCE_SECONDS, _WORK_SECONDS = 30, 300
_MEMORY = 8 * 2**30
# Tables pack to a third or so. What unpacks a hundredfold is refused long before the limit.
_INFLATION, _ALWAYS_ALLOWED = 100, 50 * 10**6
Result = TypeVar("Result")


class Receiver:
    def __init__(self, megabytes: int) -> None:
        self._limit = megabytes * 10**6
        self._places, self._turn = _AT_ONCE, asyncio.Lock()

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._places:
            raise HTTPException(429, "Too many uploads at once. Try again.", {"Retry-After": "10"})
        self._places -= 1
        try:
            yield
        finally:
            self._places += 1

    @contextmanager
    def limited(self, request: Request) -> Iterator[Request]:
        """The same request, with a body that may be neither too large nor too slow."""
        too_large = TooLargeError(f"The upload is over the limit of {self._limit // 10**6:,} MB.")
        if int(request.headers.get("content-length", 0)) > self._limit:
            raise too_large
        received = 0

        async def counting() -> Message:
            nonlocal received
            async with asyncio.timeout(_SILENCE_SECONDS):
                message = await request.receive()
            received += len(message.get("body", b""))
            if received > self._limit:
                raise too_large
            return message

        try:
            yield Request(request.scope, counting)
        except InputError:
            raise
        except (TimeoutError, ClientDisconnect, ValueError) as error:
            raise HTTPException(400, "The upload stopped early, or is not a valid form.") from error

    def source(self, path: Path, label: str) -> Source:
        unpacked = _ALWAYS_ALLOWED + _INFLATION * path.stat().st_size
        return Source(path, label=label, max_bytes=min(self._limit, unpacked))

    async def apart(self, function: Callable[[Any], Result], order: object) -> Result:
        """Parsing in its own process keeps downloads flowing, and survives any file."""
        async with self._turn:
            pool = _pool()
            try:
                result: asyncio.Future[Result] = asyncio.wrap_future(pool.submit(function, order))
                return await asyncio.wait_for(result, _WORK_SECONDS)
            except (TimeoutError, BrokenExecutor, MemoryError):
                pool.shutdown(wait=False, kill_workers=True)
                problem = "The upload is damaged, or needs more time or memory than is allowed."
                raise InputError(problem) from None
            except InputError:
                raise
            except Exception as error:
                raise HTTPException(500, unexpected(error)) from None

    def prepare(self) -> None:
        """Start that process now, while the visitor is choosing a file."""
        _pool().submit(_load_readers)

    async def forget(self) -> None:
        """End that process, whose memory still holds what it read."""
        async with self._turn:
            _pool().shutdown(wait=False, kill_workers=True)


async def save(sent: UploadFile, stem: Path) -> Path:
    """Under our own name, with the ending that tells its kind."""
    ending = re.search(r"\.[a-z][a-z0-9]{0,7}(\.gz)?$", (sent.filename or "").lower())
    path = stem.with_name(stem.name + (ending[0] if ending else ".csv"))
    with path.open("wb") as file:
        await asyncio.to_thread(shutil.copyfileobj, sent.file, file)
    return path


def _load_readers() -> None:
    from ..analysis import reading  # noqa: F401


def _pool() -> Any:
    from joblib.externals.loky import get_reusable_executor

    return get_reusable_executor(
        max_workers=1, timeout=600, initializer=_prepare, initargs=(os.getpid(),)
    )


def _prepare(server: int) -> None:
    exit_with(server)
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if ceiling == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, ceiling))
