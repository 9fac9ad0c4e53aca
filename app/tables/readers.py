"""Each file format as a header and blocks of rows."""

import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, Any, cast

import polars as pl

from ..errors import InputError, Remedy
from . import arrays, names
from .delimited import read_delimited, text_blocks
from .frames import mixed_column
from .header import HEAD_ROWS, Header, find_header
from .source import ROW, Source

_DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".dat", "")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_BLOCK_CELLS = 2**21

Parts = Iterator[Header | pl.DataFrame]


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
        problem = f"it is damaged, or not a {source.suffix} file. Save or export it again."
        if isinstance(error, PermissionError):
            problem = "it cannot be opened. Close it in other programs, and check its permissions."
        raise source.error(problem) from error


def check_archive(source: Source) -> None:
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            source.check_size(sum(member.file_size for member in archive.infolist()))


def read_parts(source: Source) -> Parts:
    """The header, then the blocks."""
    if source.path.is_dir():
        yield from typed(_read_folder(source))
        return
    kind = source.suffix
    with reading(source), open_bytes(source) as file:
        check_archive(source)
        if kind in _DELIMITED:
            header, blocks = read_delimited(file, source)
            yield header
            yield from blocks
        elif kind in _EXCEL:
            yield from _read_excel(source)
        elif kind in (".parquet", ".pq"):
            yield from _typed_blocks(_read_parquet(source))
        elif kind in (".npy", ".npz"):
            yield from _typed_blocks(arrays.read_numpy(source))
        elif kind in (".jsonl", ".ndjson", ".json"):
            yield from typed(_read_json(file, source))
        elif kind in (".sav", ".zsav"):
            yield from typed(_read_spss(source))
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


def open_bytes(source: Source) -> IO[bytes]:
    gzipped = source.path.suffix.lower() == ".gz"
    return cast(IO[bytes], gzip.open(source.path) if gzipped else source.path.open("rb"))


def typed(frame: pl.DataFrame) -> Parts:
    return _typed_blocks([frame])


def _typed_blocks(blocks: Iterable[pl.DataFrame]) -> Parts:
    row = 1
    for number, block in enumerate(blocks):
        if not number:
            yield Header([column.strip() for column in block.columns], 0, 2, ())
        yield block.with_row_index(ROW, row)
        row += len(block)


def _read_folder(source: Source) -> pl.DataFrame:
    """`anna.txt` is one person, and so is a folder `anna` of such files."""
    rows = []
    for path in sorted(source.path.rglob("*")):
        parts = path.relative_to(source.path).parts
        hidden = any(part.startswith(".") for part in parts)
        if path.suffix.lower() == ".txt" and path.is_file() and not hidden:
            member = replace(source, path=path, label=None)
            with reading(member), path.open("rb") as file:
                text = "".join(text_blocks(file, member))
            rows.append((parts[0] if len(parts) > 1 else path.stem, text))
    if not rows:
        raise source.error("this folder holds no .txt files.")
    return pl.DataFrame(rows, ["person", "text"], orient="row")


def _read_parquet(source: Source) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(source.path, glob=False)
    count, width = scan.select(pl.len()).collect().item(), max(len(scan.collect_schema()), 1)
    source.check_size(count * width * 8)
    step = max(_BLOCK_CELLS * 4 // width, 1)
    return (scan.slice(start, step).collect() for start in range(0, max(count, 1), step))


def _read_excel(source: Source) -> Parts:
    import fastexcel

    choose = Remedy("To choose one", "sheet")
    try:
        book = fastexcel.read_excel(source.path)
        if source.sheet not in (None, *book.sheet_names):
            raise source.error(f"it has no sheet '{source.sheet}'.", choose, among=book.sheet_names)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in ([source.sheet] if source.sheet else book.sheet_names)
        }
    except fastexcel.FastExcelError as error:
        raise ValueError from error
    headers = {
        name: find_header(sheet.head(HEAD_ROWS).fill_null("").rows(), source)
        for name, sheet in sheets.items()
    }
    ranks = {name: (h.recognised, len(sheets[name]) > h.body) for name, h in headers.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) != 1:
        raise source.error("the table could be on several sheets.", choose, among=best)
    yield (header := replace(headers[best[0]], sheets=book.sheet_names))
    yield sheets[best[0]].with_row_index(ROW, 1)[header.body :]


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
