"""How a permanent file describes itself, whether the service or a bucket sends it."""

import base64
from pathlib import PurePosixPath

from .manifest import Checksum

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    "": "text/plain; charset=utf-8",
}


def content_type(path: str) -> str:
    return _TYPES.get(PurePosixPath(path).suffix, "application/octet-stream")


def headers_for(release: str, path: str, checksum: Checksum) -> dict[str, str]:
    digest = base64.b64encode(bytes.fromhex(checksum.sha256)).decode()
    headers = {
        "Content-Type": content_type(path),
        "Cache-Control": "public, max-age=31536000, immutable",
        "Repr-Digest": f"sha-256=:{digest}:",
    }
    if "/" in path:
        name = f"fewdims-{release}-{path.replace('/', '-')}"
        headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return headers
