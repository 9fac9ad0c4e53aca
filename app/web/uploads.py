"""`POST /api/v1/reduce`: receiving embeddings, and handing them to another process."""

import asyncio
import re
import shutil
import tempfile
from collections.abc import AsyncIterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import Field
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from ..errors import InputError, TooLargeError
from ..registry.catalogue import Catalogue, Choice
from .answers import Chosen
from .queries import Count, Wish, choose
from .settings import Settings

_AT_ONCE = 16  # uploads that may be arriving or waiting
_SILENCE_SECONDS = 30
_WORK_SECONDS = 300
_SUFFIXES = {
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
    "application/gzip": ".csv.gz",
    "application/vnd.apache.parquet": ".parquet",
    "application/x-npy": ".npy",
}


class ReduceWish(Wish):
    samples: Count = Field("", description="Your number of labelled people. All rows by default.")
    format: str = Field("", description="json (the default) or csv; or send Accept: text/csv.")


class Reduced(Chosen):
    user_id: list[str]
    features: list[list[float] | None] = Field(description="Null for a person with no text.")


_NUMBERS = {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "required": ["file"],
                "properties": {"file": {"type": "string", "format": "binary"}},
            }
        },
        "application/json": {
            "schema": {
                "type": "object",
                "required": ["embeddings"],
                "properties": {
                    "embeddings": _NUMBERS,
                    "user_id": {"type": "array", "items": {"type": "string"}},
                },
            }
        },
        "text/csv": {"schema": {"type": "string"}},
    },
}


def add_route(app: FastAPI, catalogue: Catalogue, settings: Settings) -> None:
    places, turn = asyncio.Semaphore(_AT_ONCE), asyncio.Lock()
    responses: Any = {200: {"model": Reduced, "content": {"text/csv": {}}}}
    description = (
        "Embeddings in, features out. Send any embeddings file that the command line reads as the "
        'form field "file", a CSV as the body, or JSON like {"embeddings": [[…]], "user_id": […]}. '
        f"The limits are {settings.max_people:,} people and {settings.max_megabytes:,} MB. "
        "Nothing is kept, and texts are refused."
    )

    @app.post(
        "/api/v1/reduce",
        description=description,
        responses=responses,
        openapi_extra={"requestBody": _BODY},
    )
    async def reduce(request: Request, wish: Annotated[ReduceWish, Query()]) -> Response:
        if places.locked():
            raise HTTPException(429, "Too many uploads at once. Try again.", {"Retry-After": "10"})
        with ExitStack() as cleanup:
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="fewdims-")))
            async with places:
                upload, fields = await _receive(request, folder, settings.max_megabytes * 10**6)
                query = fields | dict(request.query_params)
                csv = _wants_csv(query.get("format", ""), request.headers.get("accept", ""))
                counted = not (query.get("samples") or query.get("k"))
                choice = choose(catalogue, query | ({"samples": "1"} if counted else {}))
                async with turn:
                    result = await _in_worker(upload, choice, counted, csv, settings)
            # The open file outlives its folder, so nothing is left if the client goes away.
            file = cleanup.enter_context(tempfile.TemporaryFile())
            with result.open("rb") as written:
                await asyncio.to_thread(shutil.copyfileobj, written, file)
            shutil.rmtree(folder)
            closing = cleanup.pop_all()

        async def chunks() -> AsyncIterator[bytes]:
            with closing:
                file.seek(0)
                while chunk := file.read(2**18):
                    yield chunk

        headers = {"Content-Length": str(file.tell()), "Cache-Control": "no-store"}
        return StreamingResponse(chunks(), 200, headers, "text/csv" if csv else "application/json")


def _wants_csv(asked: str, accept: str) -> bool:
    if asked.lower() not in ("", "json", "csv"):
        raise InputError(f"There is no format {asked!r}. Choose from json, csv.")
    return asked.lower() == "csv" if asked else accept.startswith("text/csv")


async def _receive(request: Request, folder: Path, limit: int) -> tuple[Path, dict[str, str]]:
    """Save the body under a name that tells its kind, and return any other form fields."""
    too_large = TooLargeError(f"The upload is over the limit of {limit // 10**6:,} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    received = 0

    async def counting() -> Message:
        nonlocal received
        async with asyncio.timeout(_SILENCE_SECONDS):
            message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    body = Request(request.scope, counting)
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if kind != "multipart/form-data":
            gzipped = request.headers.get("content-encoding", "").lower() == "gzip"
            path = folder / f"upload{_SUFFIXES.get(kind, '.csv')}{'.gz' * gzipped}"
            with path.open("wb") as file:
                async for chunk in body.stream():
                    file.write(chunk)
            return path, {}
        async with body.form(max_files=1, max_fields=10) as form:
            if not isinstance(sent := form.get("file"), UploadFile):
                raise InputError('Send the embeddings as a file, in the form field "file".')
            ending = re.search(r"\.[a-z]{1,8}(\.gz)?$", (sent.filename or "").lower())
            path = folder / f"upload{ending[0] if ending else '.csv'}"
            with path.open("wb") as file:
                await asyncio.to_thread(shutil.copyfileobj, sent.file, file)
            return path, {name: text for name, text in form.items() if isinstance(text, str)}
    except InputError:
        raise
    except (TimeoutError, ClientDisconnect, ValueError) as error:
        raise HTTPException(400, "The upload stopped early, or is not a valid form.") from error


async def _in_worker(
    upload: Path, choice: Choice, counted: bool, csv: bool, limits: Settings
) -> Path:
    """Parsing in its own process keeps downloads flowing, and survives any file."""
    from joblib.externals.loky import get_reusable_executor

    from .worker import Order, fill, prepare

    order = Order(
        upload, choice.model.entry, choice.model.basis, choice.record(), counted, csv, limits
    )
    pool = get_reusable_executor(max_workers=1, timeout=600, initializer=prepare)
    try:
        result: asyncio.Future[Path] = asyncio.wrap_future(pool.submit(fill, order))
        return await asyncio.wait_for(result, _WORK_SECONDS)
    except (TimeoutError, BrokenExecutor, MemoryError):
        pool.shutdown(wait=False, kill_workers=True)
        problem = "The upload is damaged, or needs more time or memory than is allowed."
        raise InputError(problem) from None
