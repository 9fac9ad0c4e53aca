"""Where releases are kept. boto3 loads only if a bucket is used."""

import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Protocol

from ..errors import InputError
from .manifest import MANIFEST


class Store(Protocol):
    def releases(self) -> list[str]: ...

    def read(self, release: str, path: str) -> bytes | None:
        """None if there is no such file."""

    def where(self, release: str, path: str) -> str: ...


@dataclass(frozen=True)
class MemoryStore:
    """Some files of one release, to hand to a process that may not reach their store."""

    files: dict[str, bytes]

    def releases(self) -> list[str]:
        return ["memory"]

    def read(self, release: str, path: str) -> bytes | None:
        return self.files.get(path)

    def where(self, release: str, path: str) -> str:
        return path


Location = str | os.PathLike[str] | MemoryStore | None


class FolderStore:
    """A folder of releases, one release, or a published site with releases under `models/`."""

    def __init__(self, folder: Path) -> None:
        self._only = None
        if (folder / MANIFEST).is_file():
            folder, self._only = folder.resolve().parent, folder.resolve().name
        elif (folder / "models").is_dir() and not any(folder.glob(f"*/{MANIFEST}")):
            folder /= "models"
        self._folder = folder

    def releases(self) -> list[str]:
        if self._only:
            return [self._only]
        # A release that has lost its manifest must stop the start, not vanish.
        marks = [*self._folder.glob(f"*/{MANIFEST}"), *self._folder.glob("*/*/*-basis.npz")]
        names = {path.relative_to(self._folder).parts[0] for path in marks}
        return [name for name in names if not name.startswith(".")]

    def read(self, release: str, path: str) -> bytes | None:
        try:
            return (self._folder / release / path).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"Cannot read {self.where(release, path)}: {error}") from error

    def where(self, release: str, path: str) -> str:
        return str(self._folder / release / path)


def shipped_folder() -> Path:
    return Path(str(files("fewdims.models")))


def open_store(location: Location) -> Store:
    if isinstance(location, MemoryStore):
        return location
    if str(location).startswith("s3://"):
        from .s3 import Bucket

        return Bucket(str(location))
    return FolderStore(shipped_folder() if location is None else Path(location))
