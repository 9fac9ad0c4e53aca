"""Writing a report's folder: all of its files or none, and never over somebody's own."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, Remedy
from ..evaluation.predictor_file import PRIVATE_FILE, PUBLIC_FILE
from ..files import check_output_file, check_output_folder, write_together
from ..tables.output import read_record

_RECORD = "results.csv.json"
_ALWAYS = ("results.csv", "predictions.csv", "curves.csv", "report.html", _RECORD)
_USUAL = (*_ALWAYS, "differences.csv", "table.docx", PUBLIC_FILE, PRIVATE_FILE, "plan.toml")


def _written_before(folder: Path) -> set[str]:
    """The files that the last run wrote there."""
    record = read_record(folder / "results.csv")
    if "models" not in record or "seed" not in record:
        return set()
    listed = [str(name) for name in record.get("files", [])]
    if record.get("comparison"):
        listed.append("comparison.csv")
    # Anybody can edit the record, so a name that leads out of the folder does not count.
    inside = [name for name in listed if (folder / name).resolve().parent == folder.resolve()]
    return {*_ALWAYS, *inside}


def check_folder(folder: Path, inputs: Sequence[Path], names: Iterable[str] = _USUAL) -> None:
    check_output_folder(folder)
    replaceable = _written_before(folder)
    for name in names:
        if not (folder / name).exists():
            continue
        check_output_file(folder / name, *inputs)
        if name not in replaceable:
            raise InputError(
                f"{folder / name} was not written by fewdims, and would be replaced. Move it.",
                Remedy("To use another folder", "output"),
            )


def write_folder(
    folder: Path, files: Mapping[str, bytes], record: Mapping[str, Any], inputs: Sequence[Path]
) -> None:
    described = json.dumps({**record, "files": list(files)}, indent=2).encode() + b"\n"
    files = {**files, _RECORD: described}
    check_folder(folder, inputs, files)
    stale = _written_before(folder) - set(files)
    contents = {folder / name: content for name, content in files.items()}
    write_together(contents, private=[folder / PRIVATE_FILE])
    for name in stale:  # it would pass for this run's
        if not _is_input(folder / name, inputs):
            (folder / name).unlink(missing_ok=True)


def _is_input(path: Path, inputs: Sequence[Path]) -> bool:
    return any(source.exists() and source.resolve() == path.resolve() for source in inputs)
