"""Writing files and folders so that a reader sees all of the result or none."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from .errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("FEWDIMS_CACHE") or platformdirs.user_cache_dir("fewdims"))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden name to write a file or folder at, and move it to `path` on success."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        if temporary.is_dir():
            shutil.rmtree(temporary)
        temporary.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as temporary:
        temporary.write_bytes(content)


def check_output_file(path: Path, *inputs: Path) -> None:
    """Refuse now what would fail, or overwrite an input, after the long work."""
    if path.is_dir():
        raise InputError(f"The output {path} is a folder. Give a file name.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"The output {path} would overwrite the input. Give another name.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    check_output_folder(path.parent)


def check_output_folder(folder: Path) -> None:
    nearest = next(
        path for path in [folder.absolute(), *folder.absolute().parents] if path.exists()
    )
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {folder}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {folder}: no permission.")
