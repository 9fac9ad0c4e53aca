"""Running the service."""

import json
import os
import sys
from dataclasses import asdict

import uvicorn

from ..errors import InputError
from .app import create_app
from .middleware import RequestMiddleware
from .settings import Settings
from .urls import ANALYZE, Urls

_HANDOVER = "FEWDIMS_WORKER_SETTINGS"
_GRACE_SECONDS = 25  # under the 30 that most supervisors allow


def worker_app() -> RequestMiddleware:
    return create_app(Settings(**json.loads(os.environ[_HANDOVER])))


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    if settings.analyze and workers > 1:
        raise InputError("--analyze keeps its queue in one process, so leave out --workers.")
    app = create_app(settings)  # with several workers too, so that damage stops the start once
    os.environ[_HANDOVER] = json.dumps(asdict(settings))
    if settings.analyze:
        own = "127.0.0.1" if host in ("0.0.0.0", "::") else host
        urls = Urls.served(settings.base_url, "", (own, port))
        print(f"To analyze your files, open {urls.absolute(ANALYZE)}", file=sys.stderr)
    uvicorn.run(
        app if workers == 1 else f"{__name__}:worker_app",
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,  # longer than proxies keep an idle connection
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
