"""The routes."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from ..errors import InputError, TooLargeError
from ..registry.catalogue import Catalogue
from ..registry.formats import FORMATS, format_name
from ..registry.headers import content_type
from ..registry.manifest import EVIDENCE
from ..registry.release import Model
from ..registry.watching import watch
from ..reports.rendering import static_files
from ..rule import parse_count
from ..version import __version__
from . import answers, uploads
from .analyze.routes import Analyze
from .middleware import RequestMiddleware
from .pages import Pages
from .permanent import PermanentFiles
from .queries import ModelQuery
from .receiving import Receiver
from .settings import Settings
from .urls import Urls, is_private
from .wording import as_control, for_the_api
from .workers import NO_ROOM, UnexpectedError


class DownloadQuery(ModelQuery):
    format: str = Field("npy", description=f"One of {', '.join(FORMATS)}.", examples=["npy"])


class Health(BaseModel):
    status: str


def _urls(request: Request) -> Urls:
    return request.scope["urls"]  # type: ignore[no-any-return]


def create_app(settings: Settings | None = None) -> RequestMiddleware:
    """Reads and checks every release, so that a damaged one stops the start."""
    settings = settings or Settings()
    catalogue = Catalogue(settings.models, served=True)
    pages, receiver = Pages(catalogue, settings.analyze), Receiver(settings)
    analyze = Analyze(pages, receiver, settings) if settings.analyze else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with receiver.open():
            async with analyze.queue.open() if analyze else nullcontext():
                yield

    app = FastAPI(
        title="fewdims",
        version=__version__,
        description="Pretrained reductions of RoBERTa embeddings, by sample size and domain.",
        lifespan=lifespan,
        docs_url=None,  # the stock pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,  # these redirects would repeat the Host header
        servers=[{"url": settings.base_url}] if settings.base_url else None,
        responses={"4XX": {"model": answers.Problem}, 422: {"model": answers.Problem}},
    )

    @app.get("/api/v1/recommend", response_model=answers.Recommended)
    async def recommend(request: Request, query: Annotated[ModelQuery, Query()]) -> Response:
        """The paper's number of dimensions, the size served, and its downloads."""
        answer = answers.recommended(query.select(catalogue), _urls(request), pages.learners)
        return Response(answer.model_dump_json(), media_type="application/json")

    @app.get("/download", status_code=302, response_class=RedirectResponse)
    async def download(request: Request, query: Annotated[DownloadQuery, Query()]) -> Response:
        """Redirects to the permanent link of one download."""
        choice, urls = query.select(catalogue), _urls(request)
        file, _ = choice.downloads()[format_name(query.format)]
        address = urls.absolute if settings.base_url else urls.link
        return RedirectResponse(address(urls.file(choice.model, file)), 302)

    @app.get("/api/v1/models")
    async def models(request: Request) -> answers.Listing:
        """Every model, with its sizes, links and checksums."""
        return answers.listing(catalogue, _urls(request))

    uploads.add_route(app, catalogue, receiver, settings)
    if analyze:
        app.include_router(analyze.router)

    @app.get("/healthz")
    async def health() -> Health:
        """Answers while the service is up."""
        return Health(status="ok")

    @app.get("/", include_in_schema=False)
    async def form(request: Request) -> Response:
        if not {"domain", "samples", "k"} & set(request.query_params):
            return HTMLResponse(pages.form(_urls(request)))
        query = ModelQuery.model_validate(dict(request.query_params))
        # The form keeps the sample size beside a k that was chosen, which then decides.
        samples = parse_count(query.samples) if query.samples else None
        selected = query.model_copy(update={"samples": ""} if query.k else {}).select(catalogue)
        selected = replace(selected, samples=samples)
        return HTMLResponse(pages.result(_urls(request), selected, query.release))

    _add_pages(app, pages)
    _add_errors(app, pages, analyze)
    files = PermanentFiles(catalogue.releases.values(), _mirror(catalogue, settings))
    return RequestMiddleware(app, settings, files)


def _mirror(catalogue: Catalogue, settings: Settings) -> Callable[[], str | None]:
    if settings.download_url and str(settings.models).startswith("s3://"):
        healthy = watch(catalogue)
        return lambda: settings.download_url if healthy() else None
    return lambda: settings.download_url


def _add_pages(app: FastAPI, pages: Pages) -> None:
    catalogue = pages.catalogue
    texts: dict[str, Callable[[Urls], str]] = {
        "/method": pages.method,
        "/docs": lambda urls: pages.api(urls, app.openapi()),
    }
    if pages.study:
        texts["/evidence"] = pages.evidence

    async def page(request: Request) -> Response:
        return HTMLResponse(texts[request.scope["path"].rstrip("/")](_urls(request)))

    for path in texts:
        app.add_route(path, page, include_in_schema=False)
        app.add_route(f"{path}/", page, include_in_schema=False)

    @app.get("/static/{name}", include_in_schema=False)
    async def static(name: str) -> Response:
        if name not in static_files():
            raise HTTPException(404)
        headers = {"Cache-Control": "max-age=3600"}
        return Response(static_files()[name], headers=headers, media_type=content_type(name))

    def find(release: str, domain: str) -> list[Model]:
        try:
            return [m for m in catalogue.in_domain(domain, release) if m.release.name == release]
        except InputError as error:
            raise HTTPException(404, str(error)) from None

    @app.get(f"/models/{{release}}/{EVIDENCE}", include_in_schema=False)
    async def scores(release: str) -> Response:
        if release not in catalogue.releases or not catalogue.releases[release].evidence:
            raise HTTPException(404)
        return Response(catalogue.releases[release].evidence, media_type="application/json")

    @app.get("/models/{release}/{domain}", include_in_schema=False)
    @app.get("/models/{release}/{domain}/", response_class=HTMLResponse)
    async def card(request: Request, release: str, domain: str) -> Response:
        """The model card."""
        return HTMLResponse(pages.card(_urls(request), find(release, domain)))

    binary: dict[str, Any] = {"content": {"application/octet-stream": {}, "text/csv": {}}}

    @app.get("/models/{release}/{domain}/{file}", response_class=Response, responses={200: binary})
    async def permanent(release: str, domain: str, file: str) -> Response:
        """The same bytes for ever. Also answers HEAD, conditional requests and byte ranges."""
        # Files that exist never reach the router.
        found = find(release, domain)
        raise HTTPException(
            404,
            f"There is no file {file!r}. Files are named "
            f"{', '.join(kind.pattern for kind in FORMATS.values())}, with a method of "
            f"{', '.join(model.entry.method for model in found)} and a k of "
            f"{', '.join(map(str, found[0].entry.sizes))}.",
        )


def _add_errors(app: FastAPI, pages: Pages, analyze: Analyze | None) -> None:
    def refuse(request: Request, status: int, error: InputError, headers: Any = None) -> Response:
        detail = error.worded(as_control)
        # A cache must not keep a 404 for a release that is yet to come, or give HTML to a program.
        path, headers = request.scope["path"], {**(headers or {}), "Cache-Control": "no-store"}
        browser = "text/html" in request.headers.get("accept", "") and not path.startswith("/api/")
        if browser and analyze and is_private(path):
            if request.method == "POST" and status != 403:
                return analyze.refusal(request, detail)
            return HTMLResponse(analyze.form(request, detail), status, headers)
        if path == "/" or browser:
            page = pages.form(_urls(request), request.query_params, detail)
            return HTMLResponse(page, status, headers)
        return JSONResponse(for_the_api(error).model_dump(), status, headers)

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> Response:
        return refuse(request, 413 if isinstance(error, TooLargeError) else 422, error)

    @app.exception_handler(UnexpectedError)
    async def failure(request: Request, error: UnexpectedError) -> Response:
        return refuse(request, 500, InputError(str(error)))

    @app.exception_handler(OSError)
    async def no_room(request: Request, error: OSError) -> Response:
        return refuse(request, 507, InputError(NO_ROOM))

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        detail, catalogue = error.detail, pages.catalogue
        if detail == "Not Found" and not analyze and is_private(request.scope["path"]):
            detail = "This server takes no texts. On your computer, run: fewdims serve --analyze"
        elif detail == "Not Found":
            detail = (
                "Nothing is at this address. Downloads are at /models/{release}/{domain}/{file}, "
                f"with a release of {', '.join(catalogue.releases)} and a domain of "
                f"{', '.join(catalogue.domains)}. /api/v1/models lists every file."
            )
        return refuse(request, error.status_code, InputError(detail), error.headers)
