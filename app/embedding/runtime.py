"""The engine for roberta-base: ONNX Runtime, with one batch on each core."""

import hashlib
import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate, groupby

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray

from ..files import cache_folder, checksum, write_bytes
from .encoder import ROBERTA, recipe
from .hub import roberta_weights
from .pieces import Piece, batches

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read once, as the runtime loads

import onnxruntime

onnxruntime.disable_telemetry_events()  # builds that trace through Windows ignore the variable

_BATCH_TOKENS = 512


def _model(arithmetic: str) -> str | bytes:
    """The int8 model is kept under its own checksum, and made again if that does not match."""
    folder, name = cache_folder(), f"roberta-{recipe(ROBERTA, arithmetic)}"
    for path in folder.glob(f"{name}-*.onnx"):
        with suppress(OSError):
            if path.stem.endswith(checksum(path)):
                return str(path)
    from .roberta import convert

    model = convert(roberta_weights(), arithmetic)
    if arithmetic == "int8":
        with suppress(OSError):  # without a cache, each start takes a second longer
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_bytes(path := folder / f"{name}-{hashlib.sha256(model).hexdigest()}.onnx", model)
            return str(path)
    return model


def _cores() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else int(cpu_count())


class OnnxEngine:
    def __init__(self, arithmetic: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Its rewriting takes time, and fuses some steps into slower kernels.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it would keep a plan for every size of batch
        options.log_severity_level = 3
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(_model(arithmetic), options, providers)

    def sums(self, pieces: Sequence[Piece]) -> Generator[NDArray[np.float32], None, None]:
        with ThreadPoolExecutor(_cores()) as pool:
            yield from pool.map(self._forward, batches(pieces, _BATCH_TOKENS))

    def _forward(self, pieces: list[Piece]) -> NDArray[np.float32]:
        lengths = [len(piece.ids) for piece in pieces]
        runs, start = [], 0
        for length, alike in groupby(lengths):
            count = len(list(alike))
            runs.append([start, start := start + count * length, count, length])
        inputs = {
            "ids": [[token for piece in pieces for token in piece.ids]],
            "positions": [[position for length in lengths for position in range(length)]],
            "runs": runs,
        }
        (states,) = self._session.run(None, {k: np.array(v, np.int64) for k, v in inputs.items()})
        own = np.split(states[0], list(accumulate(lengths))[:-1])
        return np.stack([rows[piece.text].sum(0) for piece, rows in zip(pieces, own, strict=True)])
