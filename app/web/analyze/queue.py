"""The jobs that a server holds: one runs at a time, and each is deleted when its time is up."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from ...errors import InputError
from ..workers import Stage, UnexpectedError, Worker
from .request import AnalysisRequest, Preview, Results, RunAnalysis

UNCONFIRMED_MINUTES = 60
MAX_WAITING = 3
MAX_UNCONFIRMED = 8


@dataclass
class Job:
    """`state` goes from `preview` through `waiting` and `running` to `done`.

    A job that fails or is stopped goes back to `preview`, with its uploads and its plan.
    """

    preview: Preview
    expires: float = 0
    state: str = "preview"
    stage: Stage = field(default_factory=Stage)
    stage_began: float = 0
    results: Results | None = None
    failure: InputError | None = None  # of the last run
    refusal: InputError | None = None  # of what was last sent
    typed: dict[str, str] = field(default_factory=dict)  # the fields of a form that was refused
    notice: str = ""  # why a job that could start has not
    task: asyncio.Task[None] | None = None

    @property
    def request(self) -> AnalysisRequest:
        return self.preview.request

    @property
    def token(self) -> str:
        return self.request.folder.name

    def show(self, preview: Preview) -> None:
        """The uploads' time starts again with each change."""
        self.preview = preview
        self.state = "preview"
        self.expires = time.time() + 60 * UNCONFIRMED_MINUTES
        self.failure = None
        self.refusal = None
        self.typed = {}
        self.notice = ""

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

    async def add(self, preview: Preview) -> Job:
        job = Job(preview)
        job.show(preview)
        self.jobs[job.token] = job
        by_last_change = sorted(self._in("preview"), key=lambda each: each.expires)
        for oldest in by_last_change[:-MAX_UNCONFIRMED]:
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
        job.state = "waiting"
        job.expires = float("inf")
        job.stage = Stage()
        job.task = asyncio.create_task(self._run(job))

    async def stop(self, job: Job) -> None:
        if job.task:
            job.task.cancel()
            await asyncio.wait([job.task])
        if job.state in ("waiting", "running"):
            _back_to_plan(job)

    async def delete(self, job: Job) -> None:
        self.jobs.pop(job.token, None)
        await self.stop(job)
        shutil.rmtree(job.request.folder, ignore_errors=True)

    async def _run(self, job: Job) -> None:
        async with self._turn:
            job.state = "running"
            try:
                job.results = await self.runner.run(RunAnalysis(job.request), watch=job.reach)
            except (InputError, UnexpectedError) as error:
                _back_to_plan(job)
                job.failure = error if isinstance(error, InputError) else InputError(str(error))
                return
            finally:
                self.runner.stop()
        shutil.rmtree(job.request.uploads, ignore_errors=True)
        shutil.rmtree(job.request.vectors, ignore_errors=True)
        job.preview = replace(job.preview, files={})  # they quoted the uploads
        job.state = "done"
        job.expires = time.time() + 60 * self._keep_minutes


def _back_to_plan(job: Job) -> None:
    shutil.rmtree(job.request.results, ignore_errors=True)
    shutil.rmtree(job.request.vectors, ignore_errors=True)
    job.show(job.preview)
