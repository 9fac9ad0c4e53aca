"""Measuring what each linear layer's input looks like, for the int8 path."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..encoder import ROBERTA
from ..roberta import CALIBRATED
from .engine import TorchEngine, splitter


def calibrate(messages: Sequence[str]) -> dict[str, NDArray[np.float16]]:
    """For each layer's input, four rows over its channels: mean, deviation, least and most."""
    engine = TorchEngine(ROBERTA, "cpu")
    seen: dict[str, list[torch.Tensor]] = {}

    def record(name: str, _: Any, arguments: tuple[torch.Tensor]) -> None:
        x = arguments[0][0]
        seen.setdefault(name, []).append(
            torch.stack([x.sum(0), x.square().sum(0), x.amin(0), x.amax(0)])
        )

    for index, layer in enumerate(engine.model.encoder.layer[: ROBERTA.layer]):
        for name in CALIBRATED:
            layer.get_submodule(name).register_forward_pre_hook(partial(record, f"{index}.{name}"))
    pieces = [piece for pieces in splitter(ROBERTA).split(messages) for piece in pieces]
    for piece in pieces:  # one at a time, so that no padding is measured
        list(engine.sums([piece]))
    tokens = sum(len(piece.ids) for piece in pieces)

    def summarise(records: list[torch.Tensor]) -> NDArray[np.float16]:
        sums, squares, least, most = torch.stack(records, 1).double().numpy()
        mean = sums.sum(0) / tokens
        deviation = np.sqrt(np.maximum(squares.sum(0) / tokens - mean**2, 0))
        return np.array([mean, deviation, least.min(0), most.max(0)], np.float16)

    return {name: summarise(records) for name, records in seen.items()}
