"""Work on users' files runs in another process, so that no file can stop or slow the server."""

import asyncio
import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from threading import Thread
from typing import Any, ClassVar, Generic, TypeVar

from ..errors import InputError, MissingExtraError

Result = TypeVar("Result")
_STOPPED = "The work stopped unexpectedly. The file may be damaged, or need too much memory."
NO_ROOM = "The server could not write a file. Its disk may be full."


class Task(Generic[Result]):
    """A message to a worker. `handler` names the function there that gives its result.

    It is a name, so that the server's own process never imports the readers.
    """

    handler: ClassVar[str]


@dataclass(frozen=True)
class Stage:
    title: str = "Starting"
    share: float | None = None


class UnexpectedError(Exception):
    """A fault of ours. It does not carry the original message, which could quote a text."""


class Worker:
    """One process, which does one task at a time. It starts when it is needed."""

    def __init__(self, memory: int | None = None) -> None:
        self._memory, self._turn = memory, asyncio.Lock()
        self._process: Any = None

    def start(self, task: type[Task[Any]]) -> None:
        """Called early, so that the imports are done by the time such a task comes."""
        if not (self._process and self._process.is_alive()):
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            given = theirs, self._memory, task.handler
            self._process = context.Process(target=_serve, args=given, daemon=True)
            self._process.start()
            theirs.close()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.join()

    async def forget(self) -> None:
        """End the process once it is free, since its memory still holds what it read."""
        async with self._turn:
            self.stop()

    async def run(
        self,
        task: Task[Result],
        seconds: float | None = None,
        watch: Callable[[Stage], object] = lambda _: None,
    ) -> Result:
        """Cancelling this ends the process."""
        async with self._turn:
            self.start(type(task))
            try:
                async with asyncio.timeout(seconds):
                    await asyncio.to_thread(self._pipe.send, task)
                    while isinstance(answer := await asyncio.to_thread(self._pipe.recv), Stage):
                        watch(answer)
            except BaseException as error:
                self.stop()
                if isinstance(error, TimeoutError):
                    raise InputError("The file needs more time to read than is allowed.") from None
                raise (
                    InputError(_STOPPED) if isinstance(error, EOFError | OSError) else error
                ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer  # type: ignore[no-any-return]


def _serve(pipe: Any, memory: int | None, handler: str) -> None:
    Thread(target=_end_with_the_server, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # a library's complaint could quote a text
    if memory and sys.platform == "linux":
        import resource

        if (ceiling := resource.getrlimit(resource.RLIMIT_DATA)[1]) == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (memory, ceiling))
    gc.disable()
    resolve_name(handler)
    gc.freeze()
    gc.enable()
    while True:
        answer = pickle.dumps(_answer(pipe.recv(), lambda *stage: pipe.send(Stage(*stage))))
        gc.collect()  # a refusal's traceback would keep the upload open
        pipe.send_bytes(answer)


def _answer(task: Task[Result], progress: Callable[[str, float], object]) -> Result | Exception:
    try:
        return resolve_name(task.handler)(task, progress)  # type: ignore[no-any-return]
    except InputError as error:
        return error
    except MissingExtraError as error:
        return InputError(str(error))
    except OSError:
        return InputError(NO_ROOM)
    except MemoryError:
        return InputError(_STOPPED)
    except Exception as error:
        return UnexpectedError(f"fewdims failed with a {type(error).__name__}. Please report this.")


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
    os._exit(1)
