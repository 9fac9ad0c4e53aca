"""The five download formats.

Their bytes are pinned by checksums for ever, so they are laid out here and not by numpy or
pickle, whose output changes between versions.
"""

import io
import pickle
import struct
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..reduction.transform import Floats, Reduction


def npy(array: Floats) -> bytes:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {array.shape}, }}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode()
    return start + array.astype("<f4").tobytes()


def npz(arrays: Mapping[str, Floats]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, npy(array))
    return buffer.getvalue()


def _csv(array: Floats) -> bytes:
    line = b",".join([b"%.9g"] * array.shape[1]) + b"\n"  # nine digits restore a float32
    return b"".join(line % tuple(row.tolist()) for row in array)


@dataclass(frozen=True)
class _Estimator:
    module: str
    name: str
    state: dict[str, Any]


def _call(module: str, name: str, *arguments: bytes) -> bytes:
    function = pickle.GLOBAL + f"{module}\n{name}\n".encode()
    return function + pickle.MARK + b"".join(arguments) + pickle.TUPLE + pickle.REDUCE


def _list(items: bytes) -> bytes:
    return pickle.EMPTY_LIST + pickle.MARK + items + pickle.APPENDS


def _floats(array: Floats) -> bytes:
    if array.ndim > 1:
        return _list(b"".join(map(_floats, array)))
    coded = np.empty(len(array), [("opcode", "S1"), ("value", ">f8")])
    coded["opcode"], coded["value"] = pickle.BINFLOAT, array
    return _list(coded.tobytes())


def _pickled(value: Any) -> bytes:
    match value:
        case None:
            return pickle.NONE
        case bool():
            return pickle.NEWTRUE if value else pickle.NEWFALSE
        case int():
            return pickle.BININT + struct.pack("<i", value)
        case str():
            return pickle.BINUNICODE + struct.pack("<I", len(value)) + value.encode("ascii")
        case list():
            return _list(b"".join(map(_pickled, value)))
        case dict():
            items = b"".join(_pickled(part) for pair in value.items() for part in pair)
            return pickle.EMPTY_DICT + pickle.MARK + items + pickle.SETITEMS
        case _Estimator(module, name, state):
            # Calling the class gives it the parameters of whichever version is loading it.
            versioned = state | {"_sklearn_version": "1.1.3"}
            return _call(module, name) + _pickled(versioned) + pickle.BUILD
    return _call("numpy", "array", _floats(value))


def _dlatk(reduction: Reduction) -> bytes:
    k, width = reduction.matrix.shape
    scaler = {"mean_": reduction.mean, "scale_": np.ones(width), "var_": np.ones(width)}
    pca = {
        "n_components": k,
        "n_components_": k,
        "components_": reduction.matrix,
        "explained_variance_": reduction.variance,
        "mean_": np.zeros(width),
    }
    fitted = {"n_features_in_": width}
    model = {
        "modelName": "pca",
        "clusterModels": {"noOutcome": _Estimator("sklearn.decomposition", "PCA", pca | fitted)},
        "scalers": {
            "noOutcome": _Estimator("sklearn.preprocessing", "StandardScaler", scaler | fitted)
        },
        "fSelectors": {"noOutcome": None},
        "featureNames": [f"{number}me" for number in range(width)],
    }
    return pickle.PROTO + b"\x02" + _pickled(model) + pickle.STOP


@dataclass(frozen=True)
class Format:
    pattern: str
    holds: str
    write: Callable[[Reduction], bytes]

    def file(self, method: str, k: int) -> str:
        return self.pattern.format(method=method, k=k)


FORMATS = {
    "npy": Format("{method}-{k}.npy", "the matrix, for numpy", lambda r: npy(r.matrix)),
    "npz": Format(
        "{method}-{k}.npz",
        "the matrix and the mean, for numpy",
        lambda r: npz({"matrix": r.matrix, "mean": r.mean}),
    ),
    "pickle": Format("{method}-{k}.pickle", "the whole model, for DLATK", _dlatk),
    "csv": Format("{method}-{k}.csv", "the matrix, for R", lambda r: _csv(r.matrix)),
    "scalar": Format(
        "{method}-scalar.csv",
        "the mean, to go with the CSV",
        lambda r: _csv(np.stack([r.mean, np.ones_like(r.mean)])),
    ),
}


def format_name(text: str) -> str:
    if (name := text.strip().lower()) not in FORMATS:
        raise InputError(f"There is no format {text!r}.", candidates=FORMATS)
    return name
