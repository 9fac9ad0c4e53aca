"""Writing a release."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from ..embedding.encoder import Encoder
from ..embedding.fingerprint import Fingerprint
from ..files import atomic, write_bytes
from ..reduction.methods import METHODS
from ..reduction.sketches import Sketches
from ..reduction.transform import Transform
from ..rule import SIZES
from .formats import npy, npz
from .manifest import (
    CHECKSUMS,
    FINGERPRINT,
    MANIFEST,
    SKETCHES,
    Checksum,
    Construct,
    Corpus,
    Entry,
    Manifest,
)
from .release import Release, downloads
from .stores import FolderStore


@dataclass(frozen=True)
class Fitted:
    domain: str
    method: str
    basis: Transform
    people: int
    corpora: list[Corpus]
    constructs: Sequence[Construct] = ()

    @property
    def sizes(self) -> list[int]:
        standard = [size for size in SIZES if size <= self.basis.k]
        return standard if standard and METHODS[self.method].cut else [self.basis.k]


def next_release(folder: Path) -> Path:
    """A lab's own releases are own1, own2 and so on. None is ever replaced."""
    return next(path for number in count(1) if not (path := folder / f"own{number}").exists())


def write_release(
    folder: Path,
    models: Sequence[Fitted],
    encoder: Encoder,
    arithmetic: str,
    fingerprint: Fingerprint | None,
    terms: str,
    sketches: Sketches | None = None,
    extends: str | None = None,
) -> None:
    """Write `folder`, which must not exist, whole or not at all. Its name names the release."""
    files, entries = {}, []
    if fingerprint:
        files[FINGERPRINT] = npy(np.stack([fingerprint.weight, fingerprint.bias]))
    for model in models:
        basis = npz(model.basis.arrays())
        derived = downloads(model.method, model.sizes).items()
        entry = Entry.model_validate(
            vars(model)
            | {
                "sizes": model.sizes,
                "basis": Checksum.of(basis),
                "downloads": {name: Checksum.of(derive(model.basis)) for name, derive in derived},
            }
        )
        files[entry.basis_file] = basis
        entries.append(entry)
    manifest = Manifest(
        release=folder.name,
        extends=extends,
        encoder=encoder,
        arithmetic=arithmetic,
        terms=terms,
        fingerprint=Checksum.of(files[FINGERPRINT]) if fingerprint else None,
        models=entries,
    )
    files[MANIFEST] = manifest.model_dump_json(indent=1).encode() + b"\n"
    files |= {SKETCHES: sketches.to_bytes()} if sketches else {}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with atomic(folder) as draft:
        for path, content in files.items():
            write_bytes(draft / path, content)
        release = Release(FolderStore(draft), draft.name)
        write_bytes(draft / CHECKSUMS, release.files[CHECKSUMS].read())
