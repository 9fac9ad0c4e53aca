"""The routes of `/analyze`."""

import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from ...errors import InputError
from ...progress import duration
from ..pages import Pages
from ..receiving import Receiver, save
from ..settings import Settings
from ..urls import ANALYZE, is_own_host
from ..wording import as_control
from .form import ENCODINGS, marks_on_offer, reason_to_wait, revised
from .queue import UNCONFIRMED_MINUTES, Job, Queue
from .request import (
    ID,
    MAX_COLUMNS,
    TEXT,
    AnalysisRequest,
    MakePreview,
    OpenPlan,
    RunAnalysis,
    Upload,
)

_FULL = "The queue is full. Start again when a job has ended."
_OUTCOMES = {"prefix": "outcomes_", "embeddings": False}
_FILES = ("people", "outcomes", "predictor", "plan")
_VISITOR = "fewdims-visitor"
_EXAMPLE = {"people": "model-written-diaries.csv", "outcomes": "model-written-scores.csv"}


class Analyze:
    def __init__(self, pages: Pages, receiver: Receiver, settings: Settings) -> None:
        self._pages, self._receiver, self._settings = pages, receiver, settings
        self.queue = Queue(settings.keep_minutes)
        self._refusals: dict[str, str] = {}
        named = (c.name for model in pages.catalogue.models for c in model.entry.constructs)
        self._constructs = {
            s + c: f"measures {'the reverse of ' * len(s)}{c}" for c in named for s in ("", "-")
        }
        self.router = APIRouter(
            prefix=f"/{ANALYZE}", dependencies=[Depends(self._guard)], include_in_schema=False
        )
        routes: list[tuple[str, str, Callable[..., Any]]] = [
            ("GET", "", self._form),
            ("GET", "/", self._form),
            ("POST", "", self._upload),
            ("GET", "/example/{name}", self._example),
            ("GET", "/{token}", self._show),
            ("POST", "/{token}", self._choose),
            ("POST", "/{token}/files", self._replace),
            ("POST", "/{token}/delete", self._delete),
            ("GET", "/{token}/status", self._status),
            ("GET", "/{token}/{name}", self._download),
        ]
        for method, path, endpoint in routes:
            self.router.add_api_route(path, endpoint, methods=[method])

    async def _guard(self, request: Request) -> None:
        """Another site can point its own name at this machine, or make a browser post here."""
        headers, base_url = request.headers, self._settings.base_url
        if not is_own_host(host := headers.get("host", ""), base_url):
            raise HTTPException(
                403, "This page answers only at localhost, an IP address or the --base-url."
            )
        ours = {f"http://{host}", *re.findall(r"^[^/]+//[^/]+", (base_url or "").lower())}
        if request.method == "POST" and (
            headers.get("origin", f"http://{host}") not in ours
            or headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        ):
            raise HTTPException(403, "Other sites may not post to this page.")

    def _page(self, request: Request, name: str, **values: Any) -> str:
        limits: dict[str, Any] = {
            "settings": self._settings,
            "unconfirmed_minutes": UNCONFIRMED_MINUTES,
        }
        return self._pages.page(f"analyze/{name}.html", request.scope["urls"], **limits, **values)

    def form(self, request: Request, error: str = "") -> str:
        return self._page(
            request,
            "start",
            error=error,
            example=_EXAMPLE,
            deleted="deleted" in request.query_params,
        )

    def refusal(self, request: Request, error: str) -> Response:
        """A page that answered a form itself would ask to be sent again on going back."""
        self._refusals = dict([*self._refusals.items()][-8:]) | {
            (key := secrets.token_hex(8)): error
        }
        return RedirectResponse(f"{_address(request)}?refused={key}", 303)

    def _find(self, token: str) -> Job:
        if token not in self.queue.jobs:
            raise HTTPException(404, "There is no such job. It may have been deleted, or expired.")
        return self.queue.jobs[token]

    async def _form(self, request: Request) -> Response:
        self._receiver.reader.start(MakePreview)
        self.queue.runner.start(RunAnalysis)
        return HTMLResponse(
            self.form(request, self._refusals.get(request.query_params.get("refused", ""), ""))
        )

    async def _example(self, name: str) -> Response:
        if name not in _EXAMPLE.values():
            raise HTTPException(404)
        return FileResponse(str(files("fewdims.example") / name), filename=name)

    async def _save(self, form: FormData, field: str, folder: Path) -> Upload | None:
        if "example" in form and field in _EXAMPLE:
            label = _EXAMPLE[field]
            path = Path(shutil.copy(str(files("fewdims.example") / label), folder))
        elif isinstance(sent := form.get(field), UploadFile) and sent.filename:
            label, path = sent.filename[:100], await save(sent, folder / secrets.token_hex(4))
        else:
            return None
        return Upload(
            self._receiver.source(path, label, **(_OUTCOMES if field == "outcomes" else {}))
        )

    async def _receive(self, request: Request, folder: Path) -> tuple[dict[str, Upload], bool]:
        """The files that were sent, by their fields, and whether they are the example."""
        sent = {}
        with self._receiver.limited(request) as body:
            async with body.form(max_files=len(_FILES), max_fields=len(_FILES) + 1) as form:
                for field in _FILES:
                    upload = await self._save(form, field, folder)
                    if upload:
                        sent[field] = upload
                return sent, "example" in form

    async def _upload(self, request: Request) -> Response:
        with ExitStack() as cleanup:
            folder = self._receiver.new_folder()
            cleanup.callback(shutil.rmtree, folder)
            uploads = folder / "uploads"
            uploads.mkdir()
            sent, example = await self._receive(request, uploads)
            if "people" not in sent:
                raise InputError("Choose a file of texts or embeddings.")
            asked = AnalysisRequest(
                folder, sent["people"], sent.get("outcomes"), self._settings.models
            )
            if "predictor" in sent:
                asked = replace(asked, predictor=sent["predictor"].source.path)
            if example and "mental-health" in self._pages.catalogue.domains:
                asked = replace(asked, model={"domain": "mental-health"})
            if "plan" in sent:
                opening = OpenPlan(asked, sent["plan"].source, tuple(self._constructs))
                asked = await self._receiver.read(opening, request)
            preview = await self._receiver.read(MakePreview(asked), request)
            unread = not all(file.columns or file.embeddings for file in preview.files)
            if preview.problem and unread and not preview.problem.remedies:
                await self._receiver.reader.forget()
                raise preview.problem  # no choice on the preview could mend it
            visitor = request.cookies.get(_VISITOR, "")
            visitor = visitor if re.fullmatch("[0-9a-f]{32}", visitor) else secrets.token_hex(16)
            job = await self.queue.add(asked, preview, visitor)
            cleanup.pop_all()
        answer = _go(request, job.token)
        answer.set_cookie(
            _VISITOR, visitor, path=_address(request), httponly=True, samesite="strict"
        )
        return answer

    async def _replace(self, request: Request, token: str) -> Response:
        job = self._find(token)
        if job.state != "preview":
            return _go(request, f"{token}?earlier")
        try:
            sent, _ = await self._receive(request, job.request.uploads)
            people = sent.get("people")
            outcomes = sent.get("outcomes")
            old = job.request
            asked = replace(old, people=people or old.people, outcomes=outcomes or old.outcomes)
            if outcomes and not people:  # scores that were marked beside the texts give way
                kept = {
                    c: mark for c, mark in job.preview.people.marks.items() if mark in (ID, TEXT)
                }
                asked = replace(asked, people=Upload(old.people.source, kept or None))
            preview = await self._receiver.read(MakePreview(asked), request)
            if job.state == "preview":
                job.request, job.preview = asked, preview
        finally:
            job.request.remove_unused_uploads()
        return _go(request, token)

    async def _choose(self, request: Request, token: str) -> Response:
        job = self._find(token)
        with self._receiver.limited(request) as body:
            async with body.form(max_files=0, max_fields=4 * MAX_COLUMNS + 20) as form:
                fields = {name: str(value).strip() for name, value in form.items()}
        if job.state != "preview":
            return _go(request, f"{token}?earlier")
        seen = job.preview
        asked = revised(job.request, seen, fields)
        if asked.constructs - set(self._constructs):  # a path would name a file here
            raise InputError("There is no such construct.", candidates=self._constructs)
        preview = await self._receiver.read(MakePreview(asked), request)
        if self._find(token).state != "preview":  # a second click came first
            return _go(request, token)
        job.request, job.preview = asked, preview
        if "start" in fields and not preview.problem:
            preview.notice = _FULL if self.queue.full else reason_to_wait(asked, seen, preview)
            if not preview.notice:
                self.queue.start(job)
                await self._forget(*self.queue.abandoned_for(job))
        return _go(request, token)

    async def _show(self, request: Request, token: str) -> Response:
        job = self._find(token)
        values: dict[str, Any] = {"job": job, "address": _address(request, token)}
        problem = job.problem or job.preview.problem
        values["problem"] = problem.worded(as_control) if problem else ""
        values["earlier"] = "earlier" in request.query_params
        if job.state == "preview":
            constructs = self._constructs and {"": "measures: not said"} | self._constructs
            values |= {
                "encodings": ENCODINGS,
                "marks": marks_on_offer(job.request),
                "constructs": constructs,
            }
        elif job.state == "done":
            values["sizes"] = {
                file.name: file.stat().st_size for file in job.request.results.iterdir()
            }
            values["until"] = time.strftime("%H:%M %Z on %Y-%m-%d", time.localtime(job.expires))
        values["status"] = await self._status(token)
        name = job.state if job.state in ("preview", "done") else "working"
        return HTMLResponse(self._page(request, name, **values))

    async def _status(self, token: str) -> dict[str, Any]:
        job = self._find(token)
        share, text = job.stage.share, job.stage.title
        if job.state == "waiting" and (ahead := self.queue.ahead_of(job)):
            text = f"Waiting for {ahead} other job{'s' * (ahead > 1)}"
        elif share and (elapsed := time.time() - job.stage_began) > 10:
            text += f": {duration(elapsed / share - elapsed)} left"
        return {"ended": job.state in ("done", "failed"), "text": text, "share": share}

    async def _delete(self, request: Request, token: str) -> Response:
        if job := self.queue.jobs.get(token):
            await self._forget(job, *self.queue.abandoned_for(job))
        return RedirectResponse(f"{_address(request)}?deleted", 303)

    async def _forget(self, *jobs: Job) -> None:
        for job in jobs:
            await self.queue.delete(job)
        self._refusals.clear()
        await self._receiver.reader.forget()

    async def _download(self, token: str, name: str) -> Response:
        job = self._find(token)
        if job.state != "done" or name not in (file.name for file in job.request.results.iterdir()):
            raise HTTPException(404, "This job has no such file.")
        shown = "inline" if name.endswith(".html") else "attachment"
        return FileResponse(
            job.request.results / name, filename=name, content_disposition_type=shown
        )


def _address(request: Request, *token: str) -> str:
    return str(request.scope["urls"].link("/".join([ANALYZE, *token])))


def _go(request: Request, token: str) -> Response:
    return RedirectResponse(_address(request, token), 303)
