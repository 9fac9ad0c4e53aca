"""The jobs that a server holds: one runs at a time, and each is deleted when its time is up."""

import asyncio
import json
import os
import pickle
import secrets
import shutil
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .order import Order
from .preview import Preview
from .storage import private_folder

UNCONFIRMED_MINUTES = 60
MAX_WAITING = 3
_MAX_UNCONFIRMED = 8
_STOPPED = "The job stopped unexpectedly, perhaps for lack of memory."


@dataclass
class Job:
    """`state` goes from `preview` through `waiting` and `running` to `done` or `failed`.

    `news` is the latest that its process has said.
    """

    order: Order
    preview: Preview
    expires: float
    state: str = "preview"
    news: dict[str, Any] = field(default_factory=dict)
    stage_began: float = 0
    task: asyncio.Task[None] | None = None

    @property
    def token(self) -> str:
        return self.order.folder.name


class Queue:
    def __init__(self, keep_minutes: float) -> None:
        self.jobs: dict[str, Job] = {}
        self._keep_minutes, self._turn = keep_minutes, asyncio.Lock()
        self._spare: asyncio.Task[Process] | None = None

    def prepare(self) -> asyncio.Task[Process]:
        """Start the next job's process now, so that its imports are done when the order comes."""
        if not self._spare or (self._spare.done() and self._spare.result().returncode is not None):
            self._spare = asyncio.create_task(_new_process())
        return self._spare

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        with private_folder() as self._root:
            expiring = asyncio.create_task(self._expire())
            try:
                yield
            finally:
                expiring.cancel()
                for job in list(self.jobs.values()):
                    await self.delete(job)
                if self._spare:
                    await _end(await self._spare)

    async def _expire(self) -> None:
        while True:  # by the wall clock, since a timer stands still while a laptop sleeps
            await asyncio.sleep(1)
            for job in [job for job in self.jobs.values() if job.expires < time.time()]:
                await self.delete(job)

    def new_folder(self) -> Path:
        """Its name is the secret part of the job's address."""
        (folder := self._root / secrets.token_hex(16)).mkdir(parents=True)
        return folder

    async def add(self, order: Order, preview: Preview) -> Job:
        job = Job(order, preview, time.time() + 60 * UNCONFIRMED_MINUTES)
        self.jobs[job.token] = job
        for oldest in self._in("preview")[:-_MAX_UNCONFIRMED]:
            await self.delete(oldest)
        return job

    def _in(self, *states: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.state in states]

    @property
    def full(self) -> bool:
        return len(self._in("waiting", "running")) > MAX_WAITING

    def ahead_of(self, job: Job) -> int:
        return self._in("waiting", "running").index(job)

    def start(self, job: Job) -> None:
        self.jobs[job.token] = self.jobs.pop(job.token)  # to the back of the line
        job.state, job.expires = "waiting", float("inf")
        job.preview.people.columns.clear()  # they quote the uploads
        job.preview.outcomes = None
        job.task = asyncio.create_task(self._run(job))

    async def delete(self, job: Job) -> None:
        self.jobs.pop(job.token, None)
        if job.task:
            job.task.cancel()
            await asyncio.wait([job.task])
        shutil.rmtree(job.order.folder, ignore_errors=True)

    async def _run(self, job: Job) -> None:
        with suppress(OSError, ValueError):
            async with self._turn:
                job.state = "running"
                starting, self._spare = self.prepare(), None
                await _work(job, await starting)
        done = "methods" in job.news
        shutil.rmtree(job.order.uploads if done else job.order.folder, ignore_errors=True)
        job.news.setdefault("problem", "" if done else _STOPPED)
        job.state = "done" if done else "failed"
        job.expires = time.time() + 60 * self._keep_minutes


async def _new_process() -> Process:
    command = [sys.executable, "-P", "-m", f"{__package__}.work", str(os.getpid())]
    # A library's complaint could quote a text, so nothing of its errors is kept.
    return await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=2**24
    )


async def _end(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()


async def _work(job: Job, process: Process) -> None:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps((job.order, job.preview.labelled)))
        process.stdin.close()
        async for line in process.stdout:
            if line.startswith(b"{"):
                news = json.loads(line)
                if news.get("stage") != job.news.get("stage"):
                    job.stage_began = time.time()
                job.news |= news
                if "stage" not in news:  # its last word; Python would take a second more to exit
                    break
    finally:
        await _end(process)
