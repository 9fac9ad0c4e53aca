"""A folder as one table: of its documents, or of its tables with one for each person."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from ..errors import quoted
from .archives import check_archive
from .documents import DOCUMENTS, read_documents
from .header import Parts, typed
from .source import Source
from .stacking import names_people, stack

_TABLES = (
    *(".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet", ".pq"),
    *(".json", ".jsonl", ".ndjson", ".sav", ".zsav", ".dta", ".rds", ".rdata", ".rda"),
)
_UNREAD = (".doc", ".pdf", ".rtf", ".odt", ".pages")
_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_MOST_BESIDE_A_TABLE = 2  # documents that only describe it, such as a read-me and a codebook

Reader = Callable[[Source], Parts]


def read_folder(source: Source, read: Reader) -> Parts:
    """Whichever it has more of, documents or tables. The notes name every other file."""
    files = _members(source)
    documents = [file for file in files if file.suffix in DOCUMENTS]
    tables = [file for file in files if file.suffix in _TABLES and file.path.stat().st_size]
    of_tables = len(tables) > len(documents)
    for file in files:
        if file.suffix in _UNREAD and not of_tables:
            raise file.error("this kind of file cannot be read. Save it as .txt or .docx.")
    members = tables if of_tables else documents
    if not members:
        raise source.error("it holds no tables, and no .txt, .docx, .vtt or .srt files.")
    _check_archives(source, members)
    passed_over = _passed_over(source, files, members)
    if of_tables:
        return _of_tables(source, members, read, passed_over)
    frame, notes = read_documents(members)
    places = _places(source, members)[frame["member"]]
    frame = places.hstack(frame.drop("member"))
    return typed(frame, notes=[*notes, *passed_over], documents=True)


def read_unpacked(source: Source, read: Reader) -> Parts:
    """A zip file's contents: one table, as survey tools export it, or else a folder."""
    files = _members(source)
    if any(file.suffix == ".zip" for file in files):
        raise source.error("it holds another .zip file. Unpack it first.")
    table = _only_table(files)
    if table is None:
        folders = [file.path.parent for file in files] or [source.path]
        yield from read_folder(replace(source, path=Path(os.path.commonpath(folders))), read)
        return
    parts = read(replace(table, label=str(source)))
    for part in parts:
        if isinstance(part, pl.DataFrame):
            yield part
        else:
            yield replace(part, notes=[*part.notes, *_passed_over(source, files, [table])])


def _only_table(files: Sequence[Source]) -> Source | None:
    if len(files) == 1 and (files[0].suffix == ".txt" or files[0].suffix not in DOCUMENTS):
        return files[0]
    tables = [file for file in files if file.suffix in _TABLES]
    documents = [file for file in files if file.suffix in DOCUMENTS]
    return tables[0] if len(tables) == 1 and len(documents) <= _MOST_BESIDE_A_TABLE else None


def _members(source: Source) -> list[Source]:
    """Without what macOS, Windows and Word leave beside the real ones."""
    members = []
    for path in sorted(source.path.rglob("*")):
        inner = path.relative_to(source.path)
        if path.is_file() and not any(part.startswith(_HIDDEN) for part in inner.parts):
            members.append(replace(source, path=path, label=f"{source}/{inner.as_posix()}"))
    return members


def _check_archives(source: Source, members: Sequence[Source]) -> None:
    size = 0
    for member in members:
        with member.reading():
            size += check_archive(member)
        source.check_size(size)


def _passed_over(source: Source, files: Sequence[Source], read: Sequence[Source]) -> list[str]:
    read_paths = {file.path for file in read}
    others = [file.path.name for file in files if file.path not in read_paths]
    if not others:
        return []
    return [
        f"Not read in {source}, as empty or of another kind ({len(others):,}): {quoted(others)}."
    ]


def _places(source: Source, members: Sequence[Source]) -> pl.DataFrame:
    """Each one's folder and name. A file that lies in no subfolder stands for its own folder."""
    rows = []
    for member in members:
        inner = Path(unicodedata.normalize("NFC", str(member.path.relative_to(source.path))))
        name = Path(inner.name.removesuffix(".gz")).stem
        rows.append((inner.parts[0] if len(inner.parts) > 1 else name, name))
    return pl.DataFrame(rows, ["folder", "file"], orient="row")


def _of_tables(source: Source, members: Sequence[Source], read: Reader, notes: list[str]) -> Parts:
    """The files name the people as documents do, unless a column does."""
    header, frame, owners = stack(source, members, read)
    places = _places(source, members)[owners]
    by_file = not names_people(frame, owners)
    if not by_file:
        places = places.select(pl.col("file").alias("file name"))
    frame = frame.rename({name: f"{name} (column)" for name in places.columns if name in frame})
    return typed(
        frame.hstack(places),
        free_text=header.free_text,
        wording=header.wording,
        value_labels=header.value_labels,
        nominal=header.nominal,
        notes=[*header.notes, *notes],
        documents=by_file,
    )
