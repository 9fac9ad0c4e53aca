"""One release and its models, read from a store and checked against the manifest."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic import ValidationError

from ..embedding.fingerprint import Fingerprint
from ..errors import InputError
from ..reduction.methods import METHODS
from ..reduction.sketches import Sketches
from ..reduction.transform import Reduction, Transform
from ..rule import TABLE
from .formats import FORMATS
from .manifest import (
    CHECKSUMS,
    EVIDENCE,
    FINGERPRINT,
    MANIFEST,
    SKETCHES,
    Checksum,
    Entry,
    Manifest,
)
from .stores import MemoryStore, Store


def verified(content: bytes | None, expected: Checksum, where: str) -> bytes:
    if content is None:
        raise InputError(f"{where} is missing. Restore it from a copy of the release.")
    if (found := Checksum.of(content)) != expected:
        raise InputError(
            f"{where} is damaged: its SHA-256 is {found.sha256}, but the manifest says "
            f"{expected.sha256}. Restore it from a copy of the release."
        )
    return content


def parse_manifest(content: bytes, where: str) -> Manifest:
    try:
        return Manifest.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(
            f"{where} is damaged, or from a newer fewdims ({place or 'JSON'}: {first['msg']})."
        ) from error


def parse_fingerprint(content: bytes) -> Fingerprint:
    return Fingerprint(*np.load(io.BytesIO(content), allow_pickle=False))


def cut(method: str, basis: Transform, k: int) -> Transform:
    function = METHODS[method].cut
    return function(basis, k) if function and isinstance(basis, Reduction) else basis


def downloads(method: str, sizes: list[int]) -> dict[str, Callable[[Transform], bytes]]:
    """For each file name, the function that derives its bytes from the basis."""

    def derive(write: Callable[[Any], bytes], k: int, basis: Transform) -> bytes:
        return write(cut(method, basis, k))

    return {
        kind.file(method, k): partial(derive, kind.write, k)
        for k in (sizes if METHODS[method].kind is Reduction else [])
        for kind in FORMATS.values()
    }


@dataclass(frozen=True)
class File:
    """Something at a permanent URL. `read` checks the bytes that it returns."""

    checksum: Checksum
    read: Callable[[], bytes]

    @staticmethod
    def of(content: bytes) -> "File":
        return File(Checksum.of(content), lambda: content)


class Release:
    def __init__(self, store: Store, folder: str) -> None:
        self._read, self._where = partial(store.read, folder), partial(store.where, folder)
        self._stored: dict[str, bytes] = {}
        if (content := self._read(MANIFEST)) is None:
            raise InputError(f"{self._where(MANIFEST)} is missing.")
        self._manifest_file = File.of(content)
        self.manifest = parse_manifest(content, self._where(MANIFEST))
        self.name = self.manifest.release
        self.models = [Model(self, entry) for entry in self.manifest.models]

    def stored(self, path: str) -> bytes:
        if path not in self._stored:
            expected = self.manifest.stored()[path]
            self._stored[path] = verified(self._read(path), expected, self._where(path))
        return self._stored[path]

    def load(self) -> None:
        """Read and check everything now. After this the store is not needed."""
        for path in self.manifest.stored():
            self.stored(path)
        listed = self.files[CHECKSUMS].checksum
        verified(self._read(CHECKSUMS), listed, f"{self._where(CHECKSUMS)} or its {MANIFEST}")
        _ = self.evidence

    @cached_property
    def fingerprint(self) -> Fingerprint | None:
        return parse_fingerprint(self.stored(FINGERPRINT)) if self.manifest.fingerprint else None

    @cached_property
    def evidence(self) -> bytes | None:
        """Scores lie beside a release, not in it: they can be measured again."""
        return self._read(EVIDENCE)

    @cached_property
    def sketches(self) -> Sketches | None:
        content = self._read(SKETCHES)
        try:
            return Sketches.from_bytes(content) if content else None
        except (ValueError, TypeError, OSError, EOFError, BadZipFile) as error:
            raise InputError(
                f"{self._where(SKETCHES)} is damaged. Restore it from a copy."
            ) from error

    @property
    def own(self) -> bool:
        """Whether a user made it, with fit or import."""
        return self.name.startswith("own")

    @cached_property
    def files(self) -> dict[str, File]:
        """Every permanent file by its path within the release, with the manifest last."""
        files = {
            f"{model.entry.domain}/{name}": File(checksum, partial(model.download, name))
            for model in self.models
            for name, checksum in model.entry.downloads.items()
        }
        for path, checksum in self.manifest.stored().items():
            files[path] = File(checksum, partial(self.stored, path))
        last = {MANIFEST: self._manifest_file}
        lines = [f"{file.checksum.sha256}  {path}\n" for path, file in (files | last).items()]
        return files | {CHECKSUMS: File.of("".join(lines).encode())} | last


class Model:
    def __init__(self, release: Release, entry: Entry) -> None:
        self.release, self.entry, self.encoder = release, entry, release.manifest.encoder

    def __str__(self) -> str:
        return f"{self.release.name}/{self.entry.domain}/{self.entry.method}"

    @cached_property
    def basis(self) -> Transform:
        content = io.BytesIO(self.release.stored(self.entry.basis_file))
        with np.load(content, allow_pickle=False) as arrays:
            kind = METHODS[self.entry.method].kind
            return kind(**arrays, fingerprint=self.release.fingerprint)

    def in_memory(self) -> MemoryStore:
        files = self.release.files
        paths = {MANIFEST, FINGERPRINT, self.entry.basis_file} & set(files)
        return MemoryStore({path: files[path].read() for path in paths})

    def check_k(self, k: int) -> int:
        sizes = self.entry.sizes
        if self.entry.method == "pca" and self.entry.domain not in TABLE:
            if k > self.basis.k:
                raise InputError(f"k can be at most {self.basis.k}, the rank of {self}, not {k}.")
        elif k not in sizes:
            raise InputError(f"{self} has no k of {k}.", candidates=map(str, sizes))
        return k

    def reduction(self, k: int) -> Transform:
        return cut(self.entry.method, self.basis, self.check_k(k))

    def download(self, name: str) -> bytes:
        content = downloads(self.entry.method, self.entry.sizes)[name](self.basis)
        return verified(content, self.entry.downloads[name], f"The download {name} of {self}")
