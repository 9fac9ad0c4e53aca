"""What every request passes first: the path prefix, permanent files, headers and the log."""

import logging
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .permanent import PermanentFiles
from .settings import Settings
from .urls import ANALYZE, Urls, is_private

_log = logging.getLogger("uvicorn.error")
_TOP_LEVEL = {"", "api", "docs", "download", "evidence", "healthz", "method", "models", "static"}
_TOP_LEVEL |= {"openapi.json", ANALYZE}
_POLICY = (
    b"default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; style-src 'self'"
)
_SECURITY = {
    b"content-security-policy": _POLICY,
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
    b"referrer-policy": b"no-referrer",
    b"cache-control": b"no-cache",  # pages and answers move on to each new release
}
_OPEN = _SECURITY | {b"access-control-allow-origin": b"*"}
_PRIVATE = _SECURITY | {
    b"content-security-policy": _POLICY + b" 'unsafe-inline'",  # a report carries its own styles
    b"referrer-policy": b"same-origin",  # with none, browsers hide a form's Origin from us too
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class RequestMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings, files: PermanentFiles) -> None:
        self._app, self._settings, self._files = app, settings, files
        self._prefix = urlsplit(settings.base_url or "").path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"]
        if self._prefix and f"{path}/".startswith(f"{self._prefix}/"):  # the proxy left it on
            rest = path.removeprefix(self._prefix) or "/"
            if rest.split("/")[1] in _TOP_LEVEL:
                path = scope["path"] = rest
        if self._settings.access_log:
            send = self._logging(scope, send)
        if target := self._files.targets.get(path):
            return await self._files(target, scope, send)

        host = next((value for name, value in scope["headers"] if name == b"host"), b"")
        server = tuple(scope.get("server") or ("localhost", 80))
        scope["urls"] = Urls.served(self._settings.base_url, host.decode("latin1"), server)
        if scope["method"] == "HEAD":  # the server leaves the body out
            scope = {**scope, "method": "GET"}
        reading = scope["method"] == "GET"
        extra = _OPEN if reading and path.startswith(("/api/v1/", "/download")) else _SECURITY
        extra = _PRIVATE if is_private(path) else extra

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = list((extra | dict(message["headers"])).items())
            await send(message)

        return await self._app(scope, receive, secured)

    def _logging(self, scope: Scope, send: Send) -> Send:
        async def logged(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Addresses, queries and unknown paths can hold anything, so none is logged.
                known = message["status"] < 400 and scope["path"].isprintable()
                path = scope["path"] if known else "-"
                path = f"/{ANALYZE}" if is_private(path) else path  # the rest is a job's secret
                _log.info("%s %s %d", scope["method"], path, message["status"])
            await send(message)

        return logged
