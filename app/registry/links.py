"""Fetching a permanent link, verified and cached."""

import re
from pathlib import Path

import numpy as np
import pooch

from ..embedding.cache import default_folder
from ..errors import InputError
from ..reduction.transform import Reduction
from .formats import FORMATS
from .manifest import FINGERPRINT, MANIFEST
from .release import parse_fingerprint, parse_manifest

_LINK = re.compile(
    r"(?P<release>https?://[^?#]+/models/[^/]+)/(?P<domain>[^/]+)/"
    r"(?P<file>(?P<method>[a-z]+)-(?P<k>[0-9]+)\.[a-z]+)"
)


def load_link(url: str, sha256: str | None = None) -> Reduction:
    """The link may be to any format. `sha256` is the .npz's checksum, as a paper prints it."""
    link = _LINK.fullmatch(url.strip())
    if not link:
        raise InputError(f"{url} is not a permanent link, like …/models/v1/personality/pca-64.npz.")
    path = _fetch(f"{link['release']}/{MANIFEST}", None)
    try:
        manifest = parse_manifest(path.read_bytes(), f"{link['release']}/{MANIFEST}")
    except InputError:
        path.unlink()  # a login or error page must not stay in the cache
        raise
    entries = [e for e in manifest.models if e.domain == link["domain"]]
    entry = next((entry for entry in entries if link["file"] in entry.downloads), None)
    if entry is None:
        raise InputError(f"Release {manifest.release} has no {link['domain']}/{link['file']}.")
    name = FORMATS["npz"].file(entry.method, int(link["k"]))
    expected = sha256 or entry.downloads[name].sha256
    content = _fetch(f"{link['release']}/{entry.domain}/{name}", expected)
    fingerprint = None
    if manifest.fingerprint:
        path = _fetch(f"{link['release']}/{FINGERPRINT}", manifest.fingerprint.sha256)
        fingerprint = parse_fingerprint(path.read_bytes())
    with np.load(content, allow_pickle=False) as arrays:
        unknown = np.full(int(link["k"]), np.nan)
        return Reduction(**arrays, variance=unknown, fingerprint=fingerprint)


def _fetch(url: str, sha256: str | None) -> Path:
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, sha256, path=default_folder() / "links"))
    except (OSError, ValueError) as error:
        raise InputError(f"Could not fetch {url}: {error}") from error
