"""Writing one row a person, with a JSON file beside it that says where it came from."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from ..files import atomic, check_output_file
from .cells import escape_formulas

FRAME_SUFFIXES = (".csv", ".tsv", ".parquet")


def record_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def read_record(path: Path) -> dict[str, Any]:
    """What the file beside a table says, or nothing."""
    with suppress(OSError, ValueError):
        record = json.loads(record_path(path).read_bytes())
        if isinstance(record, dict):
            return record
    return {}


def check_output(
    output: str | Path | None, *inputs: Path, suffixes: Sequence[str] = (*FRAME_SUFFIXES, ".npz")
) -> None:
    if not output:
        return
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output {path} must end in one of {', '.join(suffixes)}.")
    check_output_file(path, *inputs)
    check_output_file(record_path(path), *inputs)


def as_frame(
    ids: Sequence[str], values: NDArray[Any], columns: str | Sequence[str]
) -> pl.DataFrame:
    """With a prefix for `columns`, they count from 0, as the encoder's and DLATK's do."""
    if isinstance(columns, str):
        columns = [f"{columns}{number}" for number in range(values.shape[1])]
    frame = pl.from_numpy(values, columns, orient="row")
    if np.isnan(values[:, 0]).any():
        frame = frame.fill_nan(None)
    return frame.insert_column(0, pl.Series("user_id", ids, pl.String))


def write_csv(frame: pl.DataFrame, file: Path | IO[bytes], separator: str = ",") -> None:
    texts = [column for column in frame.iter_columns() if column.dtype == pl.String]
    frame = frame.with_columns(map(escape_formulas, texts))
    frame.columns = escape_formulas(pl.Series(frame.columns)).to_list()
    frame.write_csv(file, separator=separator)


@contextmanager
def _recorded(path: Path, record: Mapping[str, Any]) -> Iterator[IO[bytes]]:
    with atomic(record_path(path)) as beside, atomic(path) as table, table.open("wb") as file:
        beside.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
        yield file


def write_frame(path: Path, frame: pl.DataFrame, record: Mapping[str, Any]) -> None:
    suffix = path.suffix.lower()
    with _recorded(path, record) as file:
        if suffix == ".parquet":
            buffer = io.BytesIO()  # polars would hide a full disk's OSError
            frame.write_parquet(buffer)
            file.write(buffer.getbuffer())
        else:
            write_csv(frame, file, "\t" if suffix == ".tsv" else ",")


def write_people(
    path: Path,
    ids: Sequence[str],
    values: NDArray[Any],
    kind: str,
    record: Mapping[str, Any],
    columns: Sequence[str] = (),
) -> None:
    """`kind` is `embeddings` or `features`."""
    if path.suffix.lower() == ".npz":
        arrays: dict[str, Any] = {"user_id": np.array(ids, str), kind: values}
        if columns:
            arrays["columns"] = np.array(columns, str)
        with _recorded(path, record) as file:
            np.savez(file, **arrays)
    else:
        prefix = {"embeddings": "dim", "features": "f"}[kind]
        write_frame(path, as_frame(ids, values, columns or prefix), record)
