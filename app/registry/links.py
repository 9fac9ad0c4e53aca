"""Fetching a permanent link, verified and cached."""

import hashlib
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..errors import InputError
from ..files import cache_folder, write_bytes
from ..reduction.transform import Reduction
from .formats import FORMATS
from .manifest import FINGERPRINT, MANIFEST, Checksum, Manifest
from .release import parse_fingerprint, parse_manifest

_LINK = re.compile(
    r"(?P<release>https?://[^?#]+/models/[^/]+)/(?P<domain>[^/]+)/"
    r"(?P<file>[a-z]+-(?P<k>[0-9]+)\.[a-z]+)"
)


def load_link(url: str, sha256: str | None = None) -> Reduction:
    """The link may be to any format. `sha256` is the checksum of that file, or of the .npz."""
    link = _LINK.fullmatch(url.strip())
    if not link:
        raise InputError(f"{url} is not a permanent link, like …/models/v1/personality/pca-64.npz.")
    manifest = _manifest(f"{link['release']}/{MANIFEST}")
    entries = [e for e in manifest.models if e.domain == link["domain"]]
    entry = next((entry for entry in entries if link["file"] in entry.downloads), None)
    if entry is None:
        raise InputError(f"Release {manifest.release} has no {link['domain']}/{link['file']}.")
    name = FORMATS["npz"].file(entry.method, int(link["k"]))
    linked = (sha256 or "").lower() == entry.downloads[link["file"]].sha256
    expected = sha256 if sha256 and not linked else entry.downloads[name].sha256
    content = fetch(f"{link['release']}/{entry.domain}/{name}", expected)
    fingerprint = None
    if manifest.fingerprint:
        path = fetch(f"{link['release']}/{FINGERPRINT}", manifest.fingerprint.sha256)
        fingerprint = parse_fingerprint(path.read_bytes())
    with np.load(content, allow_pickle=False) as arrays:
        unknown = np.full(int(link["k"]), np.nan)
        reduction = Reduction(**arrays, variance=unknown, fingerprint=fingerprint)
    kind = link["file"].rpartition(".")[2]
    if (
        linked
        and kind in ("npy", "csv")
        and Checksum.of(FORMATS[kind].write(reduction)).sha256 != str(sha256).lower()
    ):
        raise InputError(f"The matrix at {url} does not match its checksum.")
    return reduction


def _manifest(url: str) -> Manifest:
    """Fetched anew if it can be, since a lab may serve another `own1` at the same address."""
    kept = cache_folder() / "links" / f"{hashlib.sha256(url.encode()).hexdigest()}.json"
    try:
        with TemporaryDirectory() as folder:
            content = fetch(url, None, Path(folder)).read_bytes()
    except InputError:
        if not kept.exists():
            raise
        return parse_manifest(kept.read_bytes(), str(kept))
    manifest = parse_manifest(content, url)
    write_bytes(kept, content)
    return manifest


def fetch(url: str, sha256: str | None, folder: Path | None = None) -> Path:
    import pooch  # it takes a tenth of a second

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, sha256, path=folder or cache_folder() / "links"))
    except (OSError, ValueError) as error:
        raise InputError(f"Could not fetch {url}, or it does not match its checksum.") from error
