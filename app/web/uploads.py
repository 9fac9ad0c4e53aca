"""`POST /api/v1/reduce`: receiving embeddings, and handing them to another process."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import Field
from starlette.datastructures import UploadFile

from ..errors import InputError
from ..registry.catalogue import Catalogue
from .answers import ModelAnswer
from .queries import Count, ModelQuery
from .receiving import Receiver, save
from .settings import Settings
from .tasks import ReduceUpload

_SUFFIXES = {
    "application/json": ".json",
    "application/x-ndjson": ".jsonl",
    "application/gzip": ".csv.gz",
    "application/vnd.apache.parquet": ".parquet",
    "application/x-npy": ".npy",
}


class ReduceQuery(ModelQuery):
    samples: Count = Field("", description="Your number of labelled people. All rows by default.")
    format: str = Field("", description="json (the default) or csv; or send Accept: text/csv.")
    id_column: str = Field("", description="The column that names people, or none.")
    sheet: str = Field("", description="The Excel sheet.")
    encoding: str = Field("", description="Of a text file.")


class Reduced(ModelAnswer):
    user_id: list[str]
    columns: list[str] = Field(description="The features' names.")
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


def add_route(app: FastAPI, catalogue: Catalogue, receiver: Receiver, settings: Settings) -> None:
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
    async def reduce(request: Request, query: Annotated[ReduceQuery, Query()]) -> Response:
        with ExitStack() as cleanup:
            cleanup.callback(shutil.rmtree, folder := receiver.new_folder(), ignore_errors=True)
            with receiver.limited(request) as body:
                upload, fields = await _receive(body, folder)
            query = ReduceQuery.model_validate(fields | query.model_dump(exclude_defaults=True))
            csv = _wants_csv(query.format, request.headers.get("accept", ""))
            models = query.select(catalogue, 1).model.in_memory()
            opening = {"sheet": query.sheet or None, "encoding": query.encoding or None}
            source = receiver.source(upload, "The upload", **opening)
            task = ReduceUpload(source, query.id_column or None, query.request(models), csv)
            result = await receiver.read(task, request)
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
        raise InputError(f"There is no format {asked!r}.", candidates=["json", "csv"])
    return asked.lower() == "csv" if asked else accept.startswith("text/csv")


async def _receive(request: Request, folder: Path) -> tuple[Path, dict[str, str]]:
    """Save the body under a name that tells its kind, and return any other form fields."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind != "multipart/form-data":
        gzipped = request.headers.get("content-encoding", "").lower() == "gzip"
        path = folder / f"upload{_SUFFIXES.get(kind, '.csv')}{'.gz' * gzipped}"
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        return path, {}
    async with request.form(max_files=1, max_fields=10) as form:
        if not isinstance(sent := form.get("file"), UploadFile):
            raise InputError('Send the embeddings as a file, in the form field "file".')
        fields = {name: text for name, text in form.items() if isinstance(text, str)}
        return await save(sent, folder / "upload"), fields
