"""Publishing a release's permanent files, to a bucket or a folder."""

from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from ..errors import InputError
from ..progress import Say
from ..registry.manifest import EVIDENCE, MANIFEST, Checksum
from ..registry.release import Release, verified
from ..registry.stores import Store

_THREADS = 4


class Target(Store, Protocol):
    def write(self, release: str, path: str, content: bytes, permanent: bool = True) -> None: ...


def publish_release(release: Release, target: Target, say: Say) -> None:
    """Safe to run again: files that are there are checked, and never replaced."""
    name, files = release.name, release.files

    def missing(path: str) -> bool:
        content = target.read(name, path)
        if content is not None and Checksum.of(content) != files[path].checksum:
            raise InputError(
                f"{target.where(name, path)} is already there with other bytes, and a published "
                "file never changes. Publish new models as a new release; if that file is "
                "damaged, delete it and publish again."
            )
        return content is None

    def upload(path: str) -> None:
        target.write(name, path, files[path].read())
        verified(target.read(name, path), files[path].checksum, target.where(name, path))

    unfinished = missing(MANIFEST)
    others = [path for path in files if path != MANIFEST]
    with ThreadPoolExecutor(_THREADS) as pool:
        absent = list(pool.map(missing, others))
        needed = [path for path, gone in zip(others, absent, strict=True) if gone]
        list(pool.map(upload, needed))
    if release.evidence:
        target.write(name, EVIDENCE, release.evidence, permanent=False)
    if unfinished:  # last, since its presence is what makes a release exist
        upload(MANIFEST)
    written = len(needed) + unfinished
    say(f"Release {name}: {written} files written, {len(files) - written} already there.")
