"""Each file format as a header and blocks of rows."""

import gzip
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from . import arrays
from .archives import check_archive, unpack
from .decoding import decided
from .delimited import ONE_FILE_EACH, read_delimited
from .documents import DOCUMENTS
from .folders import read_folder, read_unpacked
from .header import Parts, typed, typed_blocks
from .json_records import read_json
from .r_files import read_r
from .source import CELL_BYTES, Source
from .workbooks import read_workbook

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat", "")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_BLOCK_CELLS = 2**23  # of a Parquet file, read at one time


def read_parts(source: Source) -> Parts:
    """The header, then the blocks."""
    if source.path.is_dir():
        with source.reading(pl.exceptions.PolarsError):
            yield from read_folder(source, read_parts)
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
        yield from typed_blocks(_read_parquet(source))
    elif suffix in (".npy", ".npz"):
        yield from typed_blocks(arrays.read_numpy(source))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        yield from typed(read_json(file, source))
    elif suffix in (".sav", ".zsav", ".dta"):
        yield from _read_labelled(source)
    elif suffix in (".rds", ".rdata", ".rda"):
        yield from read_r(source)
    elif suffix in DOCUMENTS:
        raise source.error(f"it is a document, and cannot be read as a table. {ONE_FILE_EACH}")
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
            "Parquet, JSON, SPSS, Stata or R."
        )


def open_bytes(source: Source) -> IO[bytes]:
    gzipped = source.path.suffix.lower() == ".gz"
    return cast(IO[bytes], gzip.open(source.path) if gzipped else source.path.open("rb"))


def _read_zip(source: Source) -> Parts:
    with tempfile.TemporaryDirectory(dir=source.scratch) as folder:
        unpack(source, Path(folder))
        yield from read_unpacked(replace(source, path=Path(folder), label=str(source)), read_parts)


def _read_parquet(source: Source) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(source.path, glob=False)
    rows = scan.select(pl.len()).collect().item()
    width = max(len(scan.collect_schema()), 1)
    source.check_size(rows * width * CELL_BYTES)
    block_rows = max(_BLOCK_CELLS // width, 1)
    for start in range(0, max(rows, 1), block_rows):  # with no rows, one block gives the header
        yield scan.slice(start, block_rows).collect()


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
