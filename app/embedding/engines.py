"""Choosing the arithmetic for this machine, and the engine that runs it."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from . import quantised
from .encoder import ROBERTA, Encoder
from .int8 import Int8Engine
from .pieces import Piece


class Engine(Protocol):
    def sums(self, pieces: Sequence[Piece]) -> Iterator[NDArray[np.float32]]:
        """For each piece in order, the sum of its text's token states; a batch at a time."""


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def choose_arithmetic(encoder: Encoder, precision: str) -> str:
    tuned = precision == "fast" and encoder == ROBERTA and device() == "cpu"
    return "int8" if tuned and quantised.is_supported() else "float32"


@lru_cache(maxsize=1)
def load_engine(encoder: Encoder, arithmetic: str) -> Engine:
    if arithmetic == "int8":
        return Int8Engine()
    from .plain import PlainEngine  # transformers takes seconds to import

    return PlainEngine(encoder, device())


if hasattr(os, "register_at_fork"):  # an engine's threads do not survive a fork
    os.register_at_fork(after_in_child=load_engine.cache_clear)
