"""Each file format as a header and blocks of rows."""

import gzip
import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from . import arrays
from .decoding import decided, text_blocks
from .delimited import read_delimited
from .documents import read_folder, visible_files
from .frames import mixed_column
from .header import Header
from .source import ROW, Source
from .workbooks import read_workbook

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat", "")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_BLOCK_CELLS = 2**21

Parts = Iterator[Header | pl.DataFrame]


def check_archive(source: Source) -> None:
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))


def read_parts(source: Source) -> Parts:
    """The header, then the blocks."""
    if source.path.is_dir():
        frame, notes = read_folder(source)
        yield from typed(frame, notes=notes, documents=True)
        return
    kind = source.suffix
    with (
        source.reading(pl.exceptions.PolarsError, pl.exceptions.PanicException),
        open_bytes(source) as file,
    ):
        check_archive(source)
        if kind in _DELIMITED:
            source, notes = decided(file, source)
            header, blocks = read_delimited(file, source)
            yield replace(header, notes=notes)
            yield from blocks
        elif kind in _EXCEL:
            yield from read_workbook(source)
        elif kind in (".parquet", ".pq"):
            yield from _typed_blocks(_read_parquet(source))
        elif kind in (".npy", ".npz"):
            yield from _typed_blocks(arrays.read_numpy(source))
        elif kind in (".jsonl", ".ndjson", ".json"):
            yield from typed(_read_json(file, source))
        elif kind in (".sav", ".zsav", ".dta"):
            yield from _read_labelled(source)
        elif kind == ".zip":
            yield from _read_zip(source)
        elif kind in (".db", ".sqlite", ".sqlite3"):
            raise source.error(
                "it is a database. Export the table first, as in: sqlite3 -header -csv corpus.db "
                "'select * from \"TABLE\"' > table.csv"
            )
        else:
            raise source.error(
                f"{kind} files cannot be read as a table. Use CSV or TSV (also gzipped), Excel, "
                "Parquet, JSON Lines, SPSS or Stata."
            )


def open_bytes(source: Source) -> IO[bytes]:
    gzipped = source.path.suffix.lower() == ".gz"
    return cast(IO[bytes], gzip.open(source.path) if gzipped else source.path.open("rb"))


def typed(frame: pl.DataFrame, **about: Any) -> Parts:
    return _typed_blocks([frame], **about)


def _typed_blocks(blocks: Iterable[pl.DataFrame], **about: Any) -> Parts:
    row = 1
    for number, block in enumerate(blocks):
        if not number:
            yield Header([column.strip() for column in block.columns], 0, 2, (), **about)
        yield block.with_row_index(ROW, row)
        row += len(block)


def _read_zip(source: Source) -> Parts:
    """One table, as survey tools export it, or a folder of documents."""
    with (
        tempfile.TemporaryDirectory(dir=source.scratch) as folder,
        zipfile.ZipFile(source.path) as zipped,
    ):
        zipped.extractall(folder)
        files = visible_files(Path(folder))
        if any(file.suffix.lower() == ".zip" for file in files):
            raise source.error("it holds another .zip file. Unpack it first.")
        tables = [file for file in files if file.suffix.lower() not in (".txt", ".docx")]
        if len(tables) > 1:
            raise source.error(
                "it holds several files. Unpack it, and give the one with the table."
            )
        inner = tables[0] if tables else Path(os.path.commonpath(files or [Path(folder)]))
        yield from read_parts(replace(source, path=inner, label=str(source)))


def _read_parquet(source: Source) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(source.path, glob=False)
    count, width = scan.select(pl.len()).collect().item(), max(len(scan.collect_schema()), 1)
    source.check_size(count * width * 8)
    step = max(_BLOCK_CELLS * 4 // width, 1)
    return (scan.slice(start, step).collect() for start in range(0, max(count, 1), step))


def _read_json(file: IO[bytes], source: Source) -> pl.DataFrame:
    """Values stay as they were typed, so that an id of 1.10 is not 1.1."""
    text = "".join(text_blocks(file, source))
    if source.suffix == ".json" and text.lstrip().startswith("{"):
        with suppress(json.JSONDecodeError):
            if isinstance((body := json.loads(text)).get("embeddings"), list):
                return arrays.read_object(body, source)
    parse = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
    records: list[Any] = []
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else io.StringIO(text), 1):
        try:
            records += parse(line) if whole else [parse(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise source.error("this is not valid JSON.", row=number + error.lineno - 1) from None
    if not all(isinstance(record, dict) for record in records):
        raise source.error('each record must be an object, such as {"id": "a", "text": "Hello"}.')
    keys = dict.fromkeys(key for record in records for key in record)
    source.check_size(len(keys) * len(records) * 8)
    return pl.DataFrame(
        [_json_column(key, [record.get(key) for record in records]) for key in keys]
    )


def _json_column(name: str, values: list[Any]) -> pl.Series:
    values = [json.dumps(value) if isinstance(value, bool) else value for value in values]
    return mixed_column(name, values)


def _read_labelled(source: Source) -> Parts:
    """SPSS and Stata, which give numbers labels."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if source.suffix == ".dta" else pyreadstat.read_sav
    with source.reading(pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        _, meta = read(source.path, metadataonly=True, output_format="dict")
        source.check_size((meta.number_rows or 0) * meta.number_columns * 8)
        frame = read(source.path, output_format="polars")[0]
    labels = {
        name: {str(code).removesuffix(".0"): label for code, label in own.items()}
        for name, own in meta.variable_value_labels.items()
    }
    # Stata does not say which are nominal, but it seldom labels every value of an amount.
    nominal = [
        name
        for name in labels
        if meta.variable_measure[name] == "nominal" or source.suffix == ".dta"
    ]
    wording = [label or name for name, label in meta.column_names_to_labels.items()]
    return typed(frame, value_labels=labels, nominal=nominal, wording=wording)
