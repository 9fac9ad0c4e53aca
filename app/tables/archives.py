"""Zip files, and the formats of Word and Excel that are zip files inside."""

import zipfile
from pathlib import Path

from .source import Source

_OFFICE = (".docx", ".xlsx", ".xlsm")
_LOCKED_OFFICE = bytes.fromhex("d0cf11e0")  # a password turns the zip file into this older kind
_ENCRYPTED = 0x1  # among the flags of a zip file's member
_LEAST_FILE_BYTES = 4096  # what even an empty file takes on a disk


def check_archive(source: Source) -> int:
    """Refuse one that is locked or past the limit. Gives its unpacked size, or 0 if it is none."""
    if source.suffix in _OFFICE:
        with source.path.open("rb") as file:
            start = file.read(len(_LOCKED_OFFICE))
        if start == _LOCKED_OFFICE:
            raise source.error(
                "it has a password, or is in an older format than its name says. Open it, remove "
                f"any password, and save a copy as {source.suffix}."
            )
    if not zipfile.is_zipfile(source.path):
        return 0
    with zipfile.ZipFile(source.path) as archive:
        members = archive.infolist()
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise source.error("it has a password. Unpack it first.")
    size = sum(member.file_size for member in members)
    source.check_size(max(size, len(members) * _LEAST_FILE_BYTES))
    return size


def unpack(source: Source, folder: Path) -> None:
    with _opened(source.path) as archive:
        written = set()
        for member in archive.infolist():
            path = Path(archive.extract(member, folder))
            status = path.stat()
            if path.is_file() and (status.st_ino or path) in written:
                raise source.error(f"it holds two files called '{member.filename}'. Rename one.")
            written.add(status.st_ino or path)  # P1.txt is p1.txt on some disks


def _opened(path: Path) -> zipfile.ZipFile:
    """A Mac writes names in UTF-8 without saying so. Windows keeps to the format's default."""
    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)
