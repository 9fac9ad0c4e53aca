"""Permanent files, answered straight from ASGI with all of HTTP's caching and range rules."""

import re
from collections.abc import Callable, Iterable

from starlette.types import Scope, Send

from ..registry.headers import headers_for
from ..registry.manifest import permanent_path
from ..registry.release import File, Release
from .bodies import Bodies

Headers = list[tuple[bytes, bytes]]
_RANGE = re.compile(rb"bytes=([0-9]{0,18})-([0-9]{0,18})", re.IGNORECASE)
_CONDITIONS = frozenset({b"range", b"if-range", b"if-match", b"if-none-match"})
_CORS = [(b"access-control-allow-origin", b"*"), (b"access-control-expose-headers", b"*")]
_PREFLIGHT = [
    *_CORS,
    (b"allow", b"GET, HEAD, OPTIONS"),
    (b"access-control-allow-methods", b"GET, HEAD"),
    (b"access-control-allow-headers", b"*"),
]


class _Target:
    def __init__(self, release: str, path: str, file: File) -> None:
        self.file, self.size = file, file.checksum.bytes
        self.path = permanent_path(release, path)
        self.tag = f'"{file.checksum.sha256}"'.encode()
        named = headers_for(release, path, file.checksum).items()
        self.headers = [(name.lower().encode(), value.encode()) for name, value in named]
        self.headers += [(b"etag", self.tag), (b"accept-ranges", b"bytes"), *_CORS]
        self.headers.append((b"x-content-type-options", b"nosniff"))
        self.whole = [*self.headers, (b"content-length", b"%d" % self.size)]


class PermanentFiles:
    """`mirror` says where to send downloads instead, or None to serve them from here."""

    def __init__(self, releases: Iterable[Release], mirror: Callable[[], str | None]) -> None:
        targets = (_Target(r.name, path, file) for r in releases for path, file in r.files.items())
        self.targets = {f"/{target.path}": target for target in targets}
        self._mirror = mirror
        self._bodies = Bodies()

    async def __call__(self, target: _Target, scope: Scope, send: Send) -> None:
        method = scope["method"]
        if method not in ("GET", "HEAD"):
            return await _empty(send, 204 if method == "OPTIONS" else 405, _PREFLIGHT)
        if mirror := self._mirror():
            moved = [(b"location", f"{mirror}/{target.path}".encode()), *_CORS]
            return await _empty(send, 307, [*moved, (b"cache-control", b"no-store")])
        status, headers, start, stop = 200, target.whole, 0, target.size
        asked: dict[bytes, bytes] = {}
        for name, value in scope["headers"]:
            if name in _CONDITIONS:  # repeated lines are one list
                asked[name] = asked[name] + b"," + value if name in asked else value
        if asked:
            if not _matches(asked.get(b"if-match", b"*"), target.tag):
                return await _empty(send, 412, _CORS)
            if _matches(asked.get(b"if-none-match", b"").replace(b"W/", b""), target.tag):
                return await _empty(send, 304, target.headers)
            current = asked.get(b"if-range", target.tag) == target.tag
            if method == "GET" and current and (span := _span(asked.get(b"range", b""), stop)):
                start, stop = span
                if start >= stop:
                    nowhere = (b"content-range", b"bytes */%d" % target.size)
                    return await _empty(send, 416, [nowhere, *_CORS])
                where = (b"content-range", b"bytes %d-%d/%d" % (start, stop - 1, target.size))
                length = (b"content-length", b"%d" % (stop - start))
                status, headers = 206, [*target.headers, where, length]
        if method == "HEAD":
            await send({"type": "http.response.start", "status": status, "headers": headers})
            return await send({"type": "http.response.body"})
        body = await self._bodies.get(target.path, target.file.read)
        await send({"type": "http.response.start", "status": status, "headers": headers})
        for offset in range(start, stop, body.chunk):
            end = min(offset + body.chunk, stop)
            chunk = body.read(offset, end)
            await send({"type": "http.response.body", "body": chunk, "more_body": end < stop})
        return None


def _matches(header: bytes, tag: bytes) -> bool:
    return any(part.strip() in (tag, b"*") for part in header.split(b","))


def _span(header: bytes, size: int) -> tuple[int, int] | None:
    """None for a header that HTTP lets a server ignore: a malformed one, or several ranges."""
    match = _RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return max(size - int(last), 0), size
    if last and int(last) < int(first):
        return None
    return int(first), min(int(last) + 1, size) if last else size


async def _empty(send: Send, status: int, headers: Headers) -> None:
    length = [] if status in (204, 304) else [(b"content-length", b"0")]
    await send({"type": "http.response.start", "status": status, "headers": headers + length})
    await send({"type": "http.response.body"})
