"""A BERT-like encoder layer by layer, for learners that need its token states or train it."""

import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from ...errors import InputError
from ...progress import Progress, tracking
from ..encoder import Encoder
from ..pieces import Piece, as_typed
from .engine import device, has_bfloat16, load, splitter

_ARCHITECTURES = ("bert", "distilbert", "roberta", "xlm-roberta")
_PASS_TOKENS = 2048  # in one pass through the layers, padding included
_PADDING_TOKENS = 128  # cost about as much as one more pass
_BLOCK_PIECES = 256


def split_texts(encoder: Encoder, texts: Sequence[str]) -> list[list[Piece]]:
    return splitter(encoder).split(list(map(as_typed, texts)))


def token_ids(pieces: Sequence[Piece]) -> list[Tensor]:
    return [torch.tensor(piece.ids) for piece in pieces]


def rounding() -> Any:
    """A context in which matrix products use bfloat16, if this CPU has it."""
    return torch.autocast("cpu", enabled=has_bfloat16())


def mean_and_max(texts: Sequence[Tensor]) -> Tensor:
    return torch.stack([torch.cat([states.mean(0), states.amax(0)]) for states in texts])


def by_length(lengths: Sequence[int]) -> list[list[int]]:
    """Rows of like length go together, so that little work is spent on padding."""
    passes: list[list[int]] = []
    padding = 0
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        longest = lengths[passes[-1][0]] if passes else _PASS_TOKENS
        padding += longest - lengths[row]
        if not passes or padding > _PADDING_TOKENS or longest * len(passes[-1]) >= _PASS_TOKENS:
            passes.append([])
            padding = 0
        passes[-1].append(row)
    return passes


class Stack(nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        if model.config.model_type not in _ARCHITECTURES:
            raise InputError(f"The encoder must be of the kind {', '.join(_ARCHITECTURES)}.")
        self.width = int(model.config.hidden_size)
        self.embeddings = model.embeddings
        self.layers = next(part for part in model.modules() if isinstance(part, nn.ModuleList))
        for part in self.layers.modules():
            if type(part).__name__.endswith("SelfAttention"):
                part.dropout.p = 0.0  # on a CPU, only attention without dropout has a fast kernel
        self.to(device())

    @staticmethod
    def of(encoder: Encoder) -> "Stack":
        """With its pretrained weights, up to the encoder's layer."""
        stack = Stack(load(transformers.AutoModel, encoder, dtype=torch.float32))
        del stack.layers[encoder.layer :]
        return stack

    def fixed(self) -> "Stack":
        """For layers that are never trained: round the weights once, and not at every pass."""
        for part in self.layers.modules():
            if isinstance(part, nn.Linear) and has_bfloat16():
                part.bfloat16()
        self.eval().requires_grad_(False)
        return self

    def _words(self, ids: Tensor) -> Tensor:
        """A fresh gradient as large as the vocabulary would take a fifth of each training step."""
        table = self.embeddings.word_embeddings.weight
        if table.grad is None and table.requires_grad and torch.is_grad_enabled():
            table.grad = torch.zeros_like(table)
        return nn.functional.embedding(ids.to(device()), table, sparse=device() == "cpu")

    def forward(self, rows: Sequence[Tensor], stop: int | None = None) -> list[Tensor]:
        """Each row's states after `stop` layers, from its ids or from the states below them."""
        lengths, results = list(map(len, rows)), dict[int, Tensor]()
        first = not rows[0].is_floating_point()
        rows = self._words(torch.cat(rows)).split(lengths) if first else rows
        with rounding():
            for chosen in by_length(lengths):
                states = nn.utils.rnn.pad_sequence([rows[row] for row in chosen], batch_first=True)
                own = [lengths[row] for row in chosen]
                seen = (torch.arange(own[0]) < torch.tensor(own)[:, None]).to(device())
                if first:
                    states = self.embeddings(None, inputs_embeds=states)
                for layer in self.layers[:stop]:
                    states = layer(states, attention_mask=seen[:, None, None])
                results |= dict(zip(chosen, states.float()[seen].split(own), strict=True))
        return [results[row] for row in range(len(rows))]


class FrozenStates:
    """Each piece's states after `stop` layers, computed once.

    They come to 1.5 kB a token and nearly spell out the text, so they are kept in a file that has
    no name, and goes with the process.
    """

    def __init__(
        self, stack: Stack, pieces: Sequence[Piece], stop: int | None, progress: Progress
    ) -> None:
        self._edges = np.cumsum([0, *(len(piece.ids) for piece in pieces)])
        with tempfile.TemporaryFile() as file:
            with (
                tracking("Reading the texts", int(self._edges[-1]), progress) as advance,
                torch.inference_mode(),
            ):
                for start in range(0, len(pieces), _BLOCK_PIECES):
                    rows = token_ids(pieces[start : start + _BLOCK_PIECES])
                    states = torch.cat(stack.eval()(rows, stop=stop))
                    file.write(states.half().cpu().numpy())
                    advance(len(states))
            file.flush()
            self._states = np.memmap(file, np.float16, "r").reshape(-1, stack.width)

    def __getitem__(self, piece: int) -> Tensor:
        states = self._states[self._edges[piece] : self._edges[piece + 1]]
        return torch.tensor(states, device=device()).float()
