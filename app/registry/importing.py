"""Reading a DLATK reduction pickle without running anything from it."""

import io
import pickle
import pickletools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..embedding.encoder import WIDTH
from ..errors import InputError
from ..reduction.transform import Floats, Reduction

MAX_BYTES = 50 * 10**6  # a full 768 × 768 model is under 10 MB


class _Record:
    """Stands in for whatever the file names. It only keeps the arguments and state it is given."""

    kind = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


_NUMPY = ("numpy.core", "numpy._core")
_ALLOWED = {
    "_codecs": ("encode",),
    "numpy": ("array", "dtype", "ndarray"),
    **{f"{core}.multiarray": ("_reconstruct", "scalar") for core in _NUMPY},
    **{f"{core}.numeric": ("_frombuffer",) for core in _NUMPY},
    **{f"sklearn.decomposition{module}": ("PCA",) for module in ("", ".pca", "._pca")},
    **{f"sklearn.preprocessing{module}": ("StandardScaler",) for module in ("", ".data", "._data")},
}


class _Reader(pickle._Unpickler):
    """The pure Python unpickler, whose opcodes can be withdrawn and whose memo is a plain dict."""

    def find_class(self, module: str, name: str) -> type[_Record]:
        if name not in _ALLOWED.get(module, ()):
            raise InputError(
                f"it names {f'{module}.{name}'[:80]!r}, and only a PCA with a StandardScaler can "
                "be imported"
            )
        return type(name, (_Record,), {"kind": name})


def _with_text_keys(load: Callable[[Any], None], keys: slice) -> Callable[[Any], None]:
    """A key made of nested tuples can take for ever to hash."""

    def checked(reader: Any) -> None:
        if not all(isinstance(key, str) for key in reader.stack[keys]):
            raise InputError("it is not laid out like a DLATK model")
        load(reader)

    return checked


_LOADERS = dict(_Reader.dispatch)
for _opcode in (
    pickle.ADDITEMS,
    pickle.FROZENSET,
    pickle.DICT,
    pickle.EXT1,
    pickle.EXT2,
    pickle.EXT4,
):
    del _LOADERS[_opcode[0]]
for _opcode, _keys in ((pickle.SETITEM, slice(-2, -1)), (pickle.SETITEMS, slice(0, None, 2))):
    _LOADERS[_opcode[0]] = _with_text_keys(_LOADERS[_opcode[0]], _keys)
_Reader.dispatch = _LOADERS


def _array(record: Any, *shape: int) -> Floats:
    if record.kind == "array":
        (rows,) = record.arguments
        if len(rows) > WIDTH:
            raise ValueError("too many rows")
        cells = [cell for row in rows for cell in row[: WIDTH + 1]] if len(shape) == 2 else rows
        values = np.array([float(cell) for cell in cells])
        found, order = ((len(rows), len(rows[0])) if len(shape) == 2 else (len(rows),)), "C"
    else:
        if record.kind == "_frombuffer":
            data, dtype, found, order = record.arguments
        else:
            _, found, dtype, fortran, data = record.state
            order = "F" if fortran else "C"
        data = data.arguments[0] if isinstance(data, _Record) else data
        data = data.encode("latin1") if isinstance(data, str) else data
        code = {"f4": "f4", "f8": "f8"}[dtype.arguments[0]]
        values = np.frombuffer(data, (">" if dtype.state[1] == ">" else "<") + code)
    array = values.reshape(found, order="F" if order == "F" else "C").astype(np.float64)
    fits = all(want in (-1, size) for want, size in zip(shape, array.shape, strict=True))
    if not fits or not 0 < len(array) <= WIDTH:
        raise InputError(f"it has an array of shape {array.shape}, not of {WIDTH} dimensions")
    return array


def _reduction(model: Any) -> tuple[Reduction, int]:
    if len(model["clusterModels"]) != 1:
        raise InputError("it holds one model for each outcome, and only one can be imported")
    ((key, pca),) = model["clusterModels"].items()
    scaler = model["scalers"][key]
    if model["fSelectors"][key] is not None or pca.kind != "PCA":
        raise InputError("it is not a plain PCA")
    positions = {name: i for i, name in enumerate(model["featureNames"]) if isinstance(name, str)}
    wanted = [f"{number}me" for number in range(WIDTH)]
    if len(model["featureNames"]) != WIDTH or set(positions) != set(wanted):
        raise InputError(f"its featureNames are not 0me to {WIDTH - 1}me")
    matrix = _array(pca.state["components_"], -1, WIDTH)
    variance = _array(pca.state["explained_variance_"], len(matrix))
    mean: Floats = np.zeros(WIDTH)
    scale: Floats = np.ones(WIDTH)
    if scaler and scaler.state.get("with_mean", True):
        mean = _array(scaler.state["mean_"], WIDTH)
    if scaler and scaler.state.get("with_std", True):
        scale = _array(scaler.state["scale_"], WIDTH)
    if pca.state.get("whiten"):
        matrix, variance = matrix / np.sqrt(variance)[:, None], np.ones(len(matrix))
    order = [positions[name] for name in wanted]
    mean = mean + _array(pca.state["mean_"], WIDTH) * scale
    reduction = Reduction(mean=mean[order], matrix=(matrix / scale)[:, order], variance=variance)
    if not all(np.isfinite(array).all() for array in reduction.arrays().values()):
        raise InputError("it holds NaN or infinity")
    people = pca.state.get("n_samples_")
    return reduction, people if type(people) is int and 0 < people < 10**12 else 0


def read_pickle(path: Path) -> tuple[Reduction, int]:
    """The reduction with its columns in the encoder's order, and how many people it saw."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
        for _ in pickletools.genops(content):  # refuses lengths that the file does not hold
            pass
        with np.errstate(all="ignore"):
            return _reduction(_Reader(io.BytesIO(content), encoding="latin1").load())
    except (InputError, OSError) as error:
        raise InputError(f"{path} cannot be imported: {error}.") from error
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"{path} is damaged, or is not a DLATK reduction pickle.") from error
