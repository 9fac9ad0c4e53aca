"""Writing files and folders so that a reader sees all of the result or none."""

import hashlib
import os
import platform
import re
import secrets
import shutil
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
import psutil

from .errors import InputError

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_PARTIAL = re.compile(rf"\.[0-9a-f]{{12}}(?:-{_HOST}-(\d+))?\.partial")
_OWNER_ONLY = 0o600


def cache_folder() -> Path:
    return Path(os.environ.get("FEWDIMS_CACHE") or platformdirs.user_cache_dir("fewdims"))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def _sweep(folder: Path) -> None:
    """Remove what a killed run on this computer left."""
    for path in folder.glob(".*.partial"):
        if (named := _PARTIAL.fullmatch(path.name)) and not psutil.pid_exists(int(named[1] or -1)):
            with suppress(OSError):
                _remove(path)


@contextmanager
def atomic(path: Path, swept: bool = False, private: bool = False) -> Iterator[Path]:
    """Yield a hidden name to write a file or folder at, and move it to `path` on success.

    A file that is replaced hands on its permissions, but a `private` one is its owner's alone from
    the first byte. Leftovers of killed runs are removed from its folder, unless that has just been
    `swept`.
    """
    temporary = path.with_name(f".{secrets.token_hex(6)}-{_HOST}-{os.getpid()}.partial")
    try:
        if not swept:
            _sweep(path.parent)
        if private or path.is_file():
            temporary.touch(mode=_OWNER_ONLY)
        yield temporary
        if path.is_file() and not private:
            shutil.copymode(path, temporary)
        temporary.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} could not be written. Check the room on the disk and your permissions, and "
            "close the file in other programs."
        ) from error
    finally:
        _remove(temporary)


def write_together(files: Mapping[Path, bytes], private: Collection[Path] = ()) -> None:
    """No file is replaced until all are written. Only their owner may read those in `private`."""
    for folder in {path.parent for path in files}:
        folder.mkdir(parents=True, exist_ok=True)
        _sweep(folder)
    with ExitStack() as stack:
        for path, content in files.items():
            temporary = stack.enter_context(atomic(path, swept=True, private=path in private))
            temporary.write_bytes(content)


def write_bytes(path: Path, content: bytes) -> None:
    write_together({path: content})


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
