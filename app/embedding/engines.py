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

_ROUND_WELL = ("bert", "distilbert", "mpnet")  # architectures measured in bfloat16


class Engine(Protocol):
    def sums(self, pieces: Sequence[Piece]) -> Iterator[NDArray[np.float32]]:
        """For each piece in order, the sum of its text's token states; a batch at a time."""


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    return device() == "cpu" and quantised.multiplies_bfloat16()


def choose_arithmetic(encoder: Encoder, precision: str) -> str:
    if precision != "fast" or device() != "cpu":
        return "float32"
    if encoder == ROBERTA:
        return "int8" if quantised.is_supported() else "float32"
    from .plain import configuration

    measured = configuration(encoder).model_type in _ROUND_WELL
    return "bfloat16" if measured and has_bfloat16() else "float32"


@lru_cache(maxsize=1)
def load_engine(encoder: Encoder, arithmetic: str) -> Engine:
    if arithmetic == "int8":
        return Int8Engine()
    from .plain import PlainEngine  # transformers takes seconds to import

    return PlainEngine(encoder, device(), arithmetic)


if hasattr(os, "register_at_fork"):  # an engine's threads do not survive a fork
    os.register_at_fork(after_in_child=load_engine.cache_clear)
