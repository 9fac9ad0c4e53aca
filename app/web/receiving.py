"""Taking uploads within a limit, and reading them in a process apart from the server's."""

import asyncio
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from ..errors import InputError, TooLargeError
from ..tables.source import Source
from .settings import Settings
from .storage import private_folder
from .workers import Result, Task, Worker

_AT_ONCE = 16  # uploads that may be arriving or waiting
_SMALL = 2**20  # until an upload is this large it takes no place, so a trickle blocks nobody
_SILENCE_SECONDS, _WORK_SECONDS = 30, 300
_BYTES_A_SECOND = 20_000  # the least, on average
_CUT_SHORT = "The upload was too slow, stopped early, or is not a valid form."
_MEMORY = 8 * 2**30
# Tables pack to a third or so. What unpacks a hundredfold is refused long before the limit.
_INFLATION, _ALWAYS_ALLOWED = 100, 50 * 10**6


class Receiver:
    def __init__(self, settings: Settings) -> None:
        self._limit, self._max_people = settings.max_megabytes * 10**6, settings.max_people
        self._places, self.reader = _AT_ONCE, Worker(_MEMORY)

    @contextmanager
    def open(self) -> Iterator[None]:
        with ExitStack() as self._cleanup:
            self._cleanup.callback(self.reader.stop)
            yield

    @cached_property
    def _root(self) -> Path:
        return self._cleanup.enter_context(private_folder())

    def new_folder(self) -> Path:
        """For one upload. Its name cannot be guessed."""
        (folder := self._root / secrets.token_hex(16)).mkdir(parents=True)
        return folder

    @contextmanager
    def _place(self) -> Iterator[None]:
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
        received, start, places = 0, asyncio.get_running_loop().time(), ExitStack()

        async def counting() -> Message:
            nonlocal received
            earned = start + received / _BYTES_A_SECOND
            async with asyncio.timeout_at(
                min(earned, asyncio.get_running_loop().time()) + _SILENCE_SECONDS
            ):
                message = await request.receive()
            before, received = received, received + len(message.get("body", b""))
            if received > self._limit:
                raise too_large
            if before < _SMALL <= received:
                places.enter_context(self._place())
            return message

        try:
            with places:
                yield Request(request.scope, counting)
        except InputError:
            raise
        except (TimeoutError, ClientDisconnect, ValueError) as error:
            raise HTTPException(400, _CUT_SHORT) from error

    def source(self, path: Path, label: str, **settings: Any) -> Source:
        unpacked = _ALWAYS_ALLOWED + _INFLATION * path.stat().st_size
        settings |= {"max_bytes": min(self._limit, unpacked), "max_people": self._max_people}
        settings["scratch"] = path.parent
        return Source(path, label=label, **settings)

    async def read(self, task: Task[Result], request: Request) -> Result:
        """The work ends if the client goes away. Its whole body must have been received."""

        async def gone() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass

        with self._place():
            work = asyncio.create_task(self.reader.run(task, _WORK_SECONDS))
            watch = asyncio.create_task(gone())
            try:
                await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
            finally:
                watch.cancel()
                work.cancel()
                await asyncio.wait([work])
        if work.cancelled():
            raise HTTPException(400, _CUT_SHORT)
        return work.result()


async def save(sent: UploadFile, stem: Path) -> Path:
    """Under our own name, with the ending that tells its kind."""
    ending = re.search(r"\.[a-z][a-z0-9]{0,7}(\.gz)?$", (sent.filename or "").lower())
    path = stem.with_name(stem.name + (ending[0] if ending else ".csv"))
    with path.open("wb") as file:
        await asyncio.to_thread(shutil.copyfileobj, sent.file, file)
    return path
