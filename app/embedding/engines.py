"""Choosing the arithmetic for this machine, and the engine that runs it."""

import shutil
from collections.abc import Generator, Sequence
from functools import lru_cache
from importlib.util import find_spec
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .encoder import ROBERTA, Encoder
from .pieces import Piece


class Engine(Protocol):
    def sums(self, pieces: Sequence[Piece]) -> Generator[NDArray[np.float32], None, None]:
        """For each piece in order, the sum of its text's token states; a batch at a time."""


def needs_torch(encoder: Encoder) -> bool:
    """torch takes seconds to import, so it is asked about a GPU only where there is a driver."""
    if encoder != ROBERTA:
        return True
    if not (find_spec("torch") and find_spec("transformers") and shutil.which("nvidia-smi")):
        return False
    from .plain import device

    return device() == "cuda"


def choose_arithmetic(encoder: Encoder, precision: str) -> str:
    if precision != "fast":
        return "float32"
    if not needs_torch(encoder):
        return "int8"
    from .plain import fast_arithmetic

    return fast_arithmetic(encoder)


@lru_cache(maxsize=1)
def load_engine(encoder: Encoder, arithmetic: str) -> Engine:
    if needs_torch(encoder):
        from .plain import PlainEngine, device

        return PlainEngine(encoder, device(), arithmetic)
    from .runtime import OnnxEngine

    return OnnxEngine(arithmetic)
