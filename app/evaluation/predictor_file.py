"""A predictor as an .npz file: its arrays, its record, and a checksum of both."""

import hashlib
import io
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..reduction.sketches import Sketches
from .members import Members
from .positions import CoarsePosition, ExactPosition
from .predictor import FORMAT, FittedPredictor, Record

PUBLIC_FILE = "predictor.npz"
PRIVATE_FILE = "predictor-private.npz"
MAX_BYTES = 200 * 10**6  # far more than any predictor, and little enough to unpack in memory

# All the arrays that a file may have, in the order of its checksum. Format 1 has the first three.
# The last two are whole files, as bytes.
_ARRAYS = ("weights", "mean", "deviation", "axes", "coordinates", "members", "sketches", "public")

Arrays = Mapping[str, NDArray[Any]]


def private_path(public: Path) -> Path:
    return public.with_name(f"{public.stem}-private{public.suffix}")


def to_bytes(predictor: FittedPredictor) -> bytes:
    # The manual's R code reads the weights as doubles, row after row.
    arrays: dict[str, Any] = {"weights": np.ascontiguousarray(predictor.weights, "<f8")}
    arrays |= vars(predictor.position)
    if predictor.members:
        arrays["members"] = predictor.members.places
    if predictor.sketches:
        arrays["sketches"] = np.frombuffer(predictor.sketches.to_bytes(), np.uint8)
    if predictor.public:
        arrays["public"] = np.frombuffer(to_bytes(predictor.public), np.uint8)
    record = predictor.record.model_dump_json()
    file = io.BytesIO()
    np.savez(file, **arrays, record=record, sha256=_checksum(arrays, record))
    return file.getvalue()


def from_bytes(content: bytes, name: str) -> FittedPredictor:
    """Errors call the file by `name`."""
    problem = "is damaged, or not a predictor.npz"
    with suppress(Exception):  # numpy and zipfile have a dozen ways to say that a file is damaged
        with _opened(content) as file:
            record = str(file["record"])
            checksum = str(file["sha256"])
            arrays = {array: file[array] for array in _ARRAYS if array in file}
        if json.loads(record)["format"] > FORMAT:
            problem = "was written by a later fewdims"
        elif _checksum(arrays, record) == checksum:
            return _predictor(arrays, Record.model_validate_json(record), name)
    raise InputError(f"{name} {problem}.")


def _opened(content: bytes) -> Any:
    file = np.load(io.BytesIO(content), allow_pickle=False)
    if sum(member.file_size for member in file.zip.infolist()) > MAX_BYTES:
        raise ValueError("It would unpack to too much.")
    return file


def _checksum(arrays: Arrays, record: str) -> str:
    digest = hashlib.sha256()
    for name in _ARRAYS:
        if name in arrays:
            digest.update(arrays[name].astype("<f8").tobytes())
    digest.update(record.encode())
    return digest.hexdigest()


def _predictor(arrays: Arrays, record: Record, name: str) -> FittedPredictor:
    position: ExactPosition | CoarsePosition
    if record.public:
        position = CoarsePosition(arrays["axes"], arrays["coordinates"])
        width = position.axes.shape[1]
    else:
        position = ExactPosition(arrays["mean"], arrays["deviation"])
        width = len(position.mean)
    rows = sum(outcome.rows for outcome in record.outcomes)
    if arrays["weights"].shape != (rows, width + 1):
        raise ValueError("The weights do not fit the record.")

    sketches = None
    if "sketches" in arrays:
        with _opened(arrays["sketches"].tobytes()) as file:
            sketches = Sketches(**file)
    public = None
    if "public" in arrays:
        public = from_bytes(arrays["public"].tobytes(), name)
    return FittedPredictor(
        weights=arrays["weights"].astype(float),
        position=position,
        record=record,
        members=Members(arrays["members"]) if "members" in arrays else None,
        sketches=sketches,
        public=public,
    )
