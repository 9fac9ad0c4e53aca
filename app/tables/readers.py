"""Each file format as a header and blocks of rows."""

import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import polars as pl

from ..errors import InputError
from . import names
from .delimited import ROW, read_delimited, text_blocks
from .header import HEAD_ROWS, Header, find_header
from .source import Source

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat", "")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_BLOCK_CELLS = 2**21


def suffix(source: Source) -> str:
    name = source.path.name.lower().removesuffix(".gz")
    return name[name.rfind(".") :] if "." in name else ""


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Turn what the libraries raise on a damaged file into an error that names it."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise source.error("there is no such file.") from None
    except (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        zlib.error,
        zipfile.BadZipFile,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ) as error:
        cause = str(error).partition("\n")[0].replace(str(source.path), str(source))[:200]
        raise source.error(f"it is not a readable {suffix(source)} file ({cause}).") from error


def check_archive(source: Source) -> None:
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))


def read_parts(source: Source) -> Iterator[Header | pl.DataFrame]:
    """The header, then the blocks."""
    kind = suffix(source)
    with reading(source), open_bytes(source) as file:
        blocks: Iterable[pl.DataFrame]
        if kind in _DELIMITED:
            header, blocks = read_delimited(file, source)
        elif kind in _EXCEL:
            header, blocks = _read_excel(source)
        elif kind in (".parquet", ".pq"):
            header, blocks = _read_parquet(source)
        elif kind in (".jsonl", ".ndjson", ".json"):
            header, blocks = _typed(_read_json(file, source))
        elif kind in (".sav", ".zsav"):
            header, blocks = _typed(_read_spss(source))
        elif kind in (".db", ".sqlite", ".sqlite3"):
            raise source.error(
                "it is a database. Export the table first, as in: sqlite3 -header -csv corpus.db "
                "'select * from \"TABLE\"' > table.csv"
            )
        else:
            raise source.error(
                f"{kind} files cannot be read as a table. Use CSV or TSV (also gzipped), Excel, "
                "Parquet, JSON Lines or SPSS."
            )
        yield header
        yield from blocks


def open_bytes(source: Source) -> IO[bytes]:
    gzipped = source.path.suffix.lower() == ".gz"
    return cast(IO[bytes], gzip.open(source.path) if gzipped else source.path.open("rb"))


def _typed(frame: pl.DataFrame) -> tuple[Header, list[pl.DataFrame]]:
    return Header([c.strip() for c in frame.columns], 0, 2, ()), [frame.with_row_index(ROW, 1)]


def _read_parquet(source: Source) -> tuple[Header, Iterator[pl.DataFrame]]:
    scan = pl.scan_parquet(source.path, glob=False)
    header, _ = _typed(scan.clear().collect())
    count, width = scan.select(pl.len()).collect().item(), max(len(header.cells), 1)
    source.check_size(count * width * 8)
    step = max(_BLOCK_CELLS * 4 // width, 1)
    return header, (
        scan.slice(start, step).collect().with_row_index(ROW, start + 1)
        for start in range(0, count, step)
    )


@contextmanager
def _workbook(source: Source) -> Iterator[Any]:
    import fastexcel

    check_archive(source)
    try:
        yield fastexcel.read_excel(source.path)
    except fastexcel.FastExcelError as error:
        raise ValueError(error) from error


def sheet_names(source: Source) -> list[str]:
    if suffix(source) not in _EXCEL:
        return []
    with reading(source), _workbook(source) as book:
        return list(book.sheet_names)


def _read_excel(source: Source) -> tuple[Header, list[pl.DataFrame]]:
    with _workbook(source) as book:
        if source.sheet not in (None, *book.sheet_names):
            raise source.error(f"it has no sheet '{source.sheet}', only {book.sheet_names}.")
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in ([source.sheet] if source.sheet else book.sheet_names)
        }
    headers = {
        name: find_header(sheet.head(HEAD_ROWS).fill_null("").rows(), source)
        for name, sheet in sheets.items()
    }
    ranks = {name: (h.recognised, len(sheets[name]) > h.body) for name, h in headers.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) != 1:
        raise source.error(f"the table could be on any of the sheets {best}. Choose with --sheet.")
    header = headers[best[0]]
    return header, [sheets[best[0]].with_row_index(ROW, 1)[header.body :]]


def _read_json(file: IO[bytes], source: Source) -> pl.DataFrame:
    """Values stay as they were typed, so that an id of 1.10 is not 1.1."""
    text = "".join(text_blocks(file, source))
    parse = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
    records: list[Any] = []
    whole = text.lstrip().startswith("[")
    for number, line in enumerate([text] if whole else io.StringIO(text), 1):
        try:
            records += parse(line) if whole else [parse(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise source.error(
                f"not valid JSON ({error.msg}).", number + error.lineno - 1
            ) from None
    if not all(isinstance(record, dict) for record in records):
        raise source.error('each record must be an object, such as {"id": "a", "text": "Hello"}.')
    keys = dict.fromkeys(key for record in records for key in record)
    source.check_size(len(keys) * len(records) * 8)
    return pl.DataFrame(
        [_json_column(key, [record.get(key) for record in records]) for key in keys]
    )


def _json_column(name: str, values: list[Any]) -> pl.Series:
    values = [json.dumps(value) if isinstance(value, bool) else value for value in values]
    if not any(isinstance(value, list | dict) for value in values):
        return pl.Series(name, values, pl.String)
    lists = [value if isinstance(value, list) else [value] for value in values]
    if all(isinstance(item, str | None) for items in lists for item in items):
        return pl.Series(name, lists, pl.List(pl.String))
    return pl.Series(name, [b"nested"] * len(values))  # of no use, and refused if asked for


def _read_spss(source: Source) -> pl.DataFrame:
    import pyreadstat

    try:
        _, meta = pyreadstat.read_sav(source.path, metadataonly=True, output_format="dict")
        source.check_size((meta.number_rows or 0) * meta.number_columns * 8)
        frame = cast(pl.DataFrame, pyreadstat.read_sav(source.path, output_format="polars")[0])
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
    # The codes of a nominal variable are classes, not amounts.
    return frame.with_columns(
        frame[name].replace_strict(
            {code: f"{str(code).removesuffix('.0')} = {label}" for code, label in labels.items()},
            default=None,
            return_dtype=pl.String,
        )
        for name, labels in meta.variable_value_labels.items()
        if meta.variable_measure[name] == "nominal"
        and not names.is_id(name)
        and set(frame[name].drop_nulls()) <= set(labels)
    )
