"""The routes of `/analyze`."""

import re
import secrets
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.exceptions import HTTPException

from ...errors import InputError
from ..pages import Pages
from ..receiving import Receiver
from ..settings import Settings
from ..urls import ANALYZE, is_own_host
from .editing import Edits
from .fields import Form
from .queue import MAX_UNCONFIRMED, UNCONFIRMED_MINUTES, Job, Queue
from .request import MAX_COLUMNS, OUTCOMES, MakePreview, RunAnalysis
from .showing import constructs_on_offer, plan_file, plan_page, results_page, status_of
from .starting import reason_to_wait
from .uploading import EXAMPLE, Uploads, without_file

_FULL = "The queue is full. Start again when a job has ended."
_MAX_FIELDS = 25 * MAX_COLUMNS  # each column may be an outcome, with a field for every label


class Analyze:
    def __init__(self, pages: Pages, receiver: Receiver, settings: Settings) -> None:
        self._pages = pages
        self._receiver = receiver
        self._settings = settings
        self.queue = Queue(settings.keep_minutes)
        self._refusals: dict[str, str] = {}
        self._constructs = constructs_on_offer(pages.catalogue)
        self._uploads = Uploads(receiver, settings, pages.catalogue.domains, self._constructs)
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
            ("POST", "/{token}/again", self._again),
            ("POST", "/{token}/stop", self._stop),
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
        values["settings"] = self._settings
        values["unconfirmed_minutes"] = UNCONFIRMED_MINUTES
        values["max_unconfirmed"] = MAX_UNCONFIRMED
        return self._pages.page(f"analyze/{name}.html", request.scope["urls"], **values)

    def form(self, request: Request, error: str = "") -> str:
        return self._page(
            request,
            "start",
            error=error,
            example=EXAMPLE,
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
        if name not in EXAMPLE.values():
            raise HTTPException(404)
        return FileResponse(str(files("fewdims.example") / name), filename=name)

    async def _upload(self, request: Request) -> Response:
        job = await self.queue.add(await self._uploads.first(request))
        return _go(request, job.token)

    async def _again(self, request: Request, token: str) -> Response:
        """A finished job's plan, as a new job. The results stay where they are."""
        earlier = self._find(token)
        try:
            job = await self.queue.add(await self._uploads.first(request, earlier.request))
        except InputError as error:
            earlier.refusal = error
            return _go(request, token)
        earlier.refusal = None
        return _go(request, job.token)

    async def _replace(self, request: Request, token: str) -> Response:
        job = self._find(token)
        if job.state != "preview":
            return _go(request, f"{token}?earlier")
        try:
            preview = await self._uploads.further(request, job.request)
            if job.state == "preview":
                job.show(preview)
        except InputError as error:
            job.refusal = error
        finally:
            job.request.remove_unused_uploads()
        await self._receiver.reader.forget()
        return _go(request, token)

    async def _choose(self, request: Request, token: str) -> Response:
        job = self._find(token)
        with self._receiver.limited(request) as body:
            async with body.form(max_files=0, max_fields=_MAX_FIELDS) as form:
                fields = dict.fromkeys(map(str, form.getlist("shown")), "")  # the boxes to tick
                fields |= {name: str(value).strip() for name, value in form.items()}
        if job.state != "preview":
            return _go(request, f"{token}?earlier")
        seen = job.preview
        edits = Edits(Form(seen), fields)
        try:
            asked = edits.applied(self._constructs)
            if "remove" in fields:
                asked = without_file(asked, fields["remove"])
            forget_absent = bool(edits.values["forget_absent"]) or fields.get("remove") == OUTCOMES
            preview = await self._receiver.read(MakePreview(asked, forget_absent), request)
        except InputError as error:
            if job.state == "preview":
                job.show(job.preview)
                job.refusal = error
                job.typed = edits.values
            return _go(request, token)
        if self._find(token).state != "preview":  # a second click came first
            return _go(request, token)
        job.show(preview)
        if "remove" in fields:
            job.request.remove_unused_uploads()
            await self._receiver.reader.forget()
        if "save" in fields:
            return _go(request, f"{token}/plan.toml")
        if "start" in fields and not preview.problem:
            job.notice = _FULL if self.queue.full else reason_to_wait(seen, preview)
            if not job.notice:
                self.queue.start(job)
                await self._forget()
        if job.state == "preview" and (preview.summaries or not preview.problem):
            return _go(request, f"{token}#summary")  # where the answer to the click is
        return _go(request, token)

    async def _show(self, request: Request, token: str) -> Response:
        job = self._find(token)
        values: dict[str, Any] = {"job": job, "address": _address(request, token)}
        values["earlier"] = "earlier" in request.query_params
        if job.state == "preview":
            values["constructs"] = self._constructs
            return HTMLResponse(self._page(request, "preview", **values, **plan_page(job)))
        if job.state == "done":
            return HTMLResponse(self._page(request, "done", **values, **results_page(job)))
        status = status_of(job, self.queue)
        return HTMLResponse(self._page(request, "working", **values, status=status))

    async def _status(self, token: str) -> dict[str, Any]:
        return status_of(self._find(token), self.queue)

    async def _stop(self, request: Request, token: str) -> Response:
        await self.queue.stop(self._find(token))
        return _go(request, token)

    async def _delete(self, request: Request, token: str) -> Response:
        if token in self.queue.jobs:
            await self.queue.delete(self.queue.jobs[token])
            await self._forget()
        return RedirectResponse(f"{_address(request)}?deleted", 303)

    async def _forget(self) -> None:
        """Refusals and the reader's memory may quote an upload."""
        self._refusals.clear()
        await self._receiver.reader.forget()

    async def _download(self, token: str, name: str) -> Response:
        job = self._find(token)
        if job.state != "done" and name == "plan.toml":
            saved = {"Content-Disposition": 'attachment; filename="plan.toml"'}
            return Response(plan_file(job.preview), headers=saved, media_type="application/toml")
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
