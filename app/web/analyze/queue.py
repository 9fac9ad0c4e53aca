"""The jobs that a server holds: one runs at a time, and each is deleted when its time is up."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from ...errors import InputError
from ..workers import Stage, UnexpectedError, Worker
from .request import AnalysisRequest, FilePreview, Preview, Results, RunAnalysis

UNCONFIRMED_MINUTES = 60
MAX_WAITING = 3
_MAX_UNCONFIRMED = 8


@dataclass
class Job:
    """`state` goes from `preview` through `waiting` and `running` to `done` or `failed`."""

    request: AnalysisRequest
    preview: Preview
    expires: float
    visitor: str
    number: int = field(default_factory=count().__next__)
    state: str = "preview"
    stage: Stage = field(default_factory=Stage)
    stage_began: float = 0
    results: Results | None = None
    problem: InputError | None = None
    task: asyncio.Task[None] | None = None

    @property
    def token(self) -> str:
        return self.request.folder.name

    def reach(self, stage: Stage) -> None:
        if stage.title != self.stage.title:
            self.stage_began = time.time()
        self.stage = stage


class Queue:
    def __init__(self, keep_minutes: float) -> None:
        self.jobs: dict[str, Job] = {}
        self._keep_minutes, self._turn = keep_minutes, asyncio.Lock()
        self.runner = Worker()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        expiring = asyncio.create_task(self._expire())
        try:
            yield
        finally:
            expiring.cancel()
            for job in reversed(list(self.jobs.values())):
                await self.delete(job)
            self.runner.stop()

    async def _expire(self) -> None:
        while True:  # by the wall clock, since a timer stands still while a laptop sleeps
            await asyncio.sleep(1)
            for job in [job for job in self.jobs.values() if job.expires < time.time()]:
                await self.delete(job)

    async def add(self, request: AnalysisRequest, preview: Preview, visitor: str) -> Job:
        job = Job(request, preview, time.time() + 60 * UNCONFIRMED_MINUTES, visitor)
        self.jobs[job.token] = job
        for oldest in self._in("preview")[:-_MAX_UNCONFIRMED]:
            await self.delete(oldest)
        return job

    def abandoned_for(self, job: Job) -> list[Job]:
        """What the same browser uploaded before this job, and never started."""
        theirs = (other for other in self._in("preview") if other.visitor == job.visitor)
        return [other for other in theirs if other.number < job.number]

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
        job.preview = Preview(FilePreview(), None, job.preview.notes)  # it quoted the uploads
        job.task = asyncio.create_task(self._run(job))

    async def delete(self, job: Job) -> None:
        self.jobs.pop(job.token, None)
        if job.task:
            job.task.cancel()
            await asyncio.wait([job.task])
        shutil.rmtree(job.request.folder, ignore_errors=True)

    async def _run(self, job: Job) -> None:
        async with self._turn:
            job.state = "running"
            try:
                job.results = await self.runner.run(RunAnalysis(job.request), watch=job.reach)
            except (InputError, UnexpectedError) as error:
                job.problem = error if isinstance(error, InputError) else InputError(str(error))
            finally:
                self.runner.stop()
        shutil.rmtree(
            job.request.uploads if job.results else job.request.folder, ignore_errors=True
        )
        job.state = "done" if job.results else "failed"
        job.expires = time.time() + 60 * self._keep_minutes
