"""The tuned path: roberta-base in int8, unpadded, with one batch on each core."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from .encoder import ROBERTA, WIDTH
from .hub import hub_file
from .pieces import Piece, batches
from .quantised import BoundedLinear, SpikyLinear, multiplies_bfloat16

CALIBRATION = Path(__file__).with_name("calibration.npz")
# The linear layers whose inputs are calibrated. Key and value share the query's input.
LINEAR = ("attention.self.query", "attention.output.dense", "intermediate.dense", "output.dense")
_HEADS = 12
_ROWS = 32  # batches are filled to a multiple, so that oneDNN generates few kernels
_SHORT = 40  # up to here, one fused float32 call beats three bfloat16 calls

# oneDNN and torch each keep 1,024 kernels, which grows to 700 MB. Sorted batches reuse only a few.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "128")


class Int8Engine:
    batch_tokens = 1024

    def __init__(self) -> None:
        self._path = hub_file(ROBERTA.name, ROBERTA.revision, "model.safetensors")
        self._bfloat16 = multiplies_bfloat16()
        self._threads = torch.get_num_threads()
        self._pool = ThreadPoolExecutor(self._threads, initializer=_use_one_thread)
        self._words = self._tensor("embeddings.word_embeddings.weight")
        self._positions = (
            self._tensor("embeddings.position_embeddings.weight")[2:]
            + self._tensor("embeddings.token_type_embeddings.weight")[0]
        )
        self._normalise = self._layer_norm("embeddings.LayerNorm")
        with np.load(CALIBRATION) as calibration:
            self._seen = {name: torch.from_numpy(calibration[name]).float() for name in calibration}
        self._layers = list(self._pool.map(self._layer, range(ROBERTA.layer)))
        torch.set_num_threads(self._threads)  # the pool's setting also became the default

    def sums(self, pieces: Sequence[Piece]) -> Iterator[NDArray[np.float32]]:
        yield from self._pool.map(self._forward, batches(pieces, self.batch_tokens))

    def _tensor(self, name: str) -> Tensor:
        """Mapped from the file on its own, so that its pages leave memory when it does."""
        file: Any = safe_open(self._path, "pt")
        return file.get_tensor(f"roberta.{name}")

    def _parameters(self, name: str) -> tuple[Tensor, Tensor]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _layer_norm(self, name: str) -> partial[Tensor]:
        weight, bias = self._parameters(name)
        return partial(functional.layer_norm, normalized_shape=(WIDTH,), weight=weight, bias=bias)

    def _layer(self, index: int) -> partial[Tensor]:
        def part(name: str) -> tuple[Tensor, Tensor]:
            return self._parameters(f"encoder.layer.{index}.{name}")

        seen = [self._seen[f"{index}.{name}"] for name in LINEAR]
        query, key, value = (part(f"attention.self.{name}") for name in ("query", "key", "value"))
        # Attention's 1 / sqrt(64) is folded into the query.
        weight, bias = (torch.cat([query[i] / 8, key[i], value[i]]) for i in (0, 1))
        return partial(
            self._transform,
            BoundedLinear(weight, bias, seen[0]),
            BoundedLinear(*part(LINEAR[1]), seen[1]),
            self._layer_norm(f"encoder.layer.{index}.attention.output.LayerNorm"),
            BoundedLinear(*part(LINEAR[2]), seen[2], gelu=True),
            SpikyLinear(*part(LINEAR[3]), seen[3]),
            self._layer_norm(f"encoder.layer.{index}.output.LayerNorm"),
        )

    def _transform(
        self,
        project: BoundedLinear,
        mix: BoundedLinear,
        first_norm: partial[Tensor],
        widen: BoundedLinear,
        narrow: SpikyLinear,
        second_norm: partial[Tensor],
        x: Tensor,
        runs: list[tuple[int, int]],
    ) -> Tensor:
        x = first_norm(mix(self._attend(project(x), runs)).add_(x))
        return second_norm(narrow(widen(x)).add_(x))

    def _attend(self, projected: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """Attention within each piece. The arithmetic depends on the piece's length alone."""
        context = torch.empty(len(projected), WIDTH)
        start = 0
        for length, count in runs:
            rows = slice(start, start + length * count)
            start = rows.stop
            heads = projected[rows].view(count, length, 3, _HEADS, -1).permute(2, 0, 3, 1, 4)
            target = context[rows].view(count, length, _HEADS, -1).transpose(1, 2)
            if length <= _SHORT or not self._bfloat16:
                query, key, value = heads
                target.copy_(functional.scaled_dot_product_attention(query, key, value, scale=1.0))
                continue
            heads = heads.to(torch.bfloat16, memory_format=torch.contiguous_format)
            for query, key, value, out in zip(*heads, target, strict=True):
                # oneDNN's softmax is twice as fast as torch's own, copies included.
                weights = torch.bmm(query, key.mT).to_mkldnn().softmax(-1).to_dense()
                out.copy_(torch.bmm(weights, value))
        context[start:] = 0
        return context

    def _forward(self, pieces: list[Piece]) -> NDArray[np.float32]:
        lengths = [len(piece.ids) for piece in pieces]
        filler = -sum(lengths) % _ROWS
        with torch.inference_mode():
            ids = torch.tensor([token for piece in pieces for token in piece.ids] + [0] * filler)
            positions = torch.cat([torch.arange(length) for length in [*lengths, filler]])
            sizes, counts = torch.tensor(lengths).unique_consecutive(return_counts=True)
            runs = list(zip(sizes.tolist(), counts.tolist(), strict=True))
            x = self._normalise(self._words[ids] + self._positions[positions])
            for layer in self._layers:
                x = layer(x, runs)
            states = x.split([*lengths, filler])
            return np.stack(
                [own[piece.text].sum(0).numpy() for piece, own in zip(pieces, states, strict=False)]
            )


def _use_one_thread() -> None:
    torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
    torch.set_num_threads(1)
