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
from .header import CERTAIN, Header
from .source import CELL_BYTES, ROW, Source
from .workbooks import read_workbook

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat", "")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_BLOCK_CELLS = 2**23  # of a Parquet file, read at one time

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
    with (
        source.reading(pl.exceptions.PolarsError, pl.exceptions.PanicException),
        open_bytes(source) as file,
    ):
        check_archive(source)
        yield from _read_file(file, source)


def _read_file(file: IO[bytes], source: Source) -> Parts:
    suffix = source.suffix
    if suffix in _DELIMITED:
        source, notes = decided(file, source)
        header, blocks = read_delimited(file, source)
        yield replace(header, notes=notes)
        yield from blocks
    elif suffix in _EXCEL:
        yield from read_workbook(source)
    elif suffix in (".parquet", ".pq"):
        yield from _typed_blocks(_read_parquet(source))
    elif suffix in (".npy", ".npz"):
        yield from _typed_blocks(arrays.read_numpy(source))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        yield from typed(_read_json(file, source))
    elif suffix in (".sav", ".zsav", ".dta"):
        yield from _read_labelled(source)
    elif suffix == ".zip":
        yield from _read_zip(source)
    elif suffix in (".db", ".sqlite", ".sqlite3"):
        raise source.error(
            "it is a database. Export the table first, as in: sqlite3 -header -csv corpus.db "
            "'select * from \"TABLE\"' > table.csv"
        )
    else:
        raise source.error(
            f"{suffix} files cannot be read as a table. Use CSV or TSV (also gzipped), Excel, "
            "Parquet, JSON Lines, SPSS or Stata."
        )


def open_bytes(source: Source) -> IO[bytes]:
    gzipped = source.path.suffix.lower() == ".gz"
    return cast(IO[bytes], gzip.open(source.path) if gzipped else source.path.open("rb"))


def typed(frame: pl.DataFrame, **about: Any) -> Parts:
    """A frame that already has its names and types. `about` holds fields of its `Header`."""
    return _typed_blocks([frame], **about)


def _typed_blocks(blocks: Iterable[pl.DataFrame], **about: Any) -> Parts:
    row = 1
    for number, block in enumerate(blocks):
        if number == 0:
            columns = [column.strip() for column in block.columns]
            yield Header(columns, body=0, recognised=CERTAIN, free_text=(), **about)
        yield block.with_row_index(ROW, row)
        row += len(block)


def _read_zip(source: Source) -> Parts:
    """One table, as survey tools export it, or a folder of documents."""
    with (
        tempfile.TemporaryDirectory(dir=source.scratch) as folder,
        zipfile.ZipFile(source.path) as zipped,
    ):
        zipped.extractall(folder)
        inner = _unpacked_table(Path(folder), source)
        yield from read_parts(replace(source, path=inner, label=str(source)))


def _unpacked_table(folder: Path, source: Source) -> Path:
    """The one file that is no document, or else the deepest path that holds all the documents."""
    files = visible_files(folder)
    if any(file.suffix.lower() == ".zip" for file in files):
        raise source.error("it holds another .zip file. Unpack it first.")
    tables = [file for file in files if file.suffix.lower() not in (".txt", ".docx")]
    if len(tables) > 1:
        raise source.error("it holds several files. Unpack it, and give the one with the table.")
    if tables:
        return tables[0]
    return Path(os.path.commonpath(files)) if files else folder


def _read_parquet(source: Source) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(source.path, glob=False)
    rows = scan.select(pl.len()).collect().item()
    width = max(len(scan.collect_schema()), 1)
    source.check_size(rows * width * CELL_BYTES)
    block_rows = max(_BLOCK_CELLS // width, 1)
    for start in range(0, max(rows, 1), block_rows):  # with no rows, one block gives the header
        yield scan.slice(start, block_rows).collect()


def _read_json(file: IO[bytes], source: Source) -> pl.DataFrame:
    text = "".join(text_blocks(file, source))
    if source.suffix == ".json" and text.lstrip().startswith("{"):
        with suppress(json.JSONDecodeError):  # it may have an object on each line
            body = json.loads(text)
            if isinstance(body.get("embeddings"), list):
                return arrays.read_object(body, source)
    records = _json_records(text, source)
    if not all(isinstance(record, dict) for record in records):
        raise source.error('each record must be an object, such as {"id": "a", "text": "Hello"}.')
    keys = dict.fromkeys(key for record in records for key in record)
    source.check_size(len(keys) * len(records) * CELL_BYTES)
    columns = []
    for key in keys:
        values = [record.get(key) for record in records]
        columns.append(_json_column(key, values))
    return pl.DataFrame(columns)


def _json_records(text: str, source: Source) -> list[Any]:
    """From one list, or one record a line. Numbers stay as typed: an id of 1.10 is not 1.1."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)

    def parse(part: str, lines_above: int) -> Any:
        try:
            return decoder.decode(part)
        except json.JSONDecodeError as error:
            raise source.error("this is not valid JSON.", row=lines_above + error.lineno) from None

    if text.lstrip().startswith("["):
        return list(parse(text, lines_above=0))
    lines = enumerate(io.StringIO(text))
    return [parse(line, lines_above=index) for index, line in lines if line.strip()]


def _json_column(name: str, values: list[Any]) -> pl.Series:
    values = [json.dumps(value) if isinstance(value, bool) else value for value in values]
    return mixed_column(name, values)


def _read_labelled(source: Source) -> Parts:
    """SPSS and Stata, which give numbers labels."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if source.suffix == ".dta" else pyreadstat.read_sav
    with source.reading(pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        _, meta = read(source.path, metadataonly=True, output_format="dict")
        source.check_size((meta.number_rows or 0) * meta.number_columns * CELL_BYTES)
        frame, _ = read(source.path, output_format="polars")
    labels = {}
    for name, by_code in meta.variable_value_labels.items():
        labels[name] = {str(code).removesuffix(".0"): label for code, label in by_code.items()}
    # Stata does not say which are nominal, but it seldom labels every value of an amount.
    nominal = [
        name
        for name in labels
        if meta.variable_measure[name] == "nominal" or source.suffix == ".dta"
    ]
    wording = [label or name for name, label in meta.column_names_to_labels.items()]
    return typed(frame, value_labels=labels, nominal=nominal, wording=wording)
