"""A Relation Network (Sung et al., 2018): it embeds texts, and scores each against each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..embedding.encoder import Encoder
from ..embedding.pytorch.engine import device
from ..embedding.pytorch.layers import (
    FrozenStates,
    Stack,
    by_length,
    mean_and_max,
    split_texts,
    token_ids,
)
from ..progress import Progress, tracking
from ..reduction.transform import Floats
from .estimate import leave_one_out

_RECURRENT = {"bilstm": nn.LSTM, "bigru": nn.GRU}
_MEMORY, _HIDDEN, _SHARPNESS = 128, 64, 5.0
_BLOCK_TOKENS, _BLOCK_PAIRS = 8192, 512
_TUNING_TOKENS = 128  # of each text; an episode's gradients take about 0.6 MB a token


class Reader:
    """Texts, and BERT's state for each of their tokens. A text with no token has no `pieces`."""

    def __init__(self, encoder: Encoder, texts: Sequence[str]) -> None:
        self.encoder, self.stack = encoder, Stack.of(encoder).fixed()
        self.pieces = split_texts(encoder, texts)
        self._first = [0, *accumulate(map(len, self.pieces))]
        self._frozen: FrozenStates | None = None

    def freeze(self, progress: Progress) -> None:
        """Compute every state now, for a training that leaves BERT as it is."""
        if self._frozen is None:
            pieces = [piece for text in self.pieces for piece in text]
            self._frozen = FrozenStates(self.stack, pieces, None, progress)

    def states(self, texts: Sequence[int], tuned: Stack | None) -> list[Tensor]:
        if tuned and tuned.training:
            starts = [self.pieces[text][0].start(_TUNING_TOKENS) for text in texts]
            return [own[p.text] for p, own in zip(starts, tuned(token_ids(starts)), strict=True)]
        if self._frozen and not tuned:
            numbers = (n for text in texts for n in range(self._first[text], self._first[text + 1]))
            rows = map(self._frozen.__getitem__, numbers)
        else:
            ids = token_ids([piece for text in texts for piece in self.pieces[text]])
            rows = iter((tuned or self.stack)(ids))
        return [torch.cat([next(rows)[p.text] for p in self.pieces[text]]) for text in texts]


class RelationNetwork(nn.Module):  # type: ignore[misc]
    """`kind` is `pooled`, `finetuned`, `bilstm` or `bigru`. It holds only what is trained."""

    def __init__(self, kind: str, encoder: Encoder, width: int) -> None:
        super().__init__()
        self.kind, self.encoder = kind, encoder
        self.tuned = Stack.of(encoder) if kind == "finetuned" else None
        self.recurrent = None
        if kind in _RECURRENT:
            self.recurrent = _RECURRENT[kind](width, _MEMORY, bidirectional=True)
            width += 2 * _MEMORY
        self.relation = nn.Sequential(
            nn.Linear(4 * width, _HIDDEN), nn.ReLU(), nn.Dropout(0.2), nn.Linear(_HIDDEN, 1)
        )
        # With these the module starts as a cosine, which holds for classes that it never met.
        self.weights = nn.Parameter(torch.ones(2 * width))
        nn.init.zeros_(self.relation[-1].weight)
        nn.init.constant_(self.relation[-1].bias, -1.5)
        self.to(device())

    def embed(self, reader: Reader, texts: Sequence[int]) -> Tensor:
        states = reader.states(texts, self.tuned)
        if self.recurrent:
            for rows in by_length(list(map(len, states))):
                read, _ = self.recurrent(nn.utils.rnn.pack_sequence([states[row] for row in rows]))
                for row, own in zip(rows, nn.utils.rnn.unpack_sequence(read), strict=True):
                    states[row] = torch.cat([states[row], own], 1)
        return mean_and_max(states)

    def forward(self, queries: Tensor, examples: Tensor, labels: Tensor) -> Tensor:
        """The logit of the relation score, for each query and class."""
        members = nn.functional.one_hot(labels).to(examples)
        means = members.T @ examples / members.sum(0)[:, None]
        queries, means = (nn.functional.normalize(v - means.mean(0)) for v in (queries, means))
        size = means.shape[1] ** 0.5

        def relate(block: Tensor) -> Tensor:
            text, mean = block[:, None] * size, means * size  # so that each value is about 1
            learnt = self.relation(torch.cat([text * mean, (text - mean).abs()], 2))[..., 0]
            return _SHARPNESS * (block * self.weights) @ means.T + learnt

        return torch.cat([relate(block) for block in queries.split(_BLOCK_PAIRS // len(means) + 1)])

    def vectors(self, reader: Reader, texts: Sequence[int], progress: Progress = False) -> Floats:
        tokens = np.array([sum(piece.tokens for piece in reader.pieces[text]) for text in texts])
        order, blocks = tokens.argsort(kind="stable"), []
        ends = np.flatnonzero(np.diff(tokens[order].cumsum() // _BLOCK_TOKENS)) + 1
        with tracking("Embedding", len(texts), progress) as advance, torch.inference_mode():
            for block in np.split(np.array(texts)[order], ends):
                blocks.append(self.eval().embed(reader, block.tolist()).cpu())
                advance(len(blocks[-1]))
        return np.asarray(np.concatenate(blocks)[order.argsort()])

    def task(self, texts: Floats, examples: Floats, labels: NDArray[np.intp]) -> "RelationTask":
        return RelationTask(self, texts, examples, labels)


@dataclass(frozen=True)
class RelationTask:
    """Texts and examples as a network's `vectors`."""

    network: RelationNetwork
    texts: Floats
    examples: Floats
    labels: NDArray[np.intp]

    def probabilities(self) -> Floats:
        given = (torch.tensor(v, device=device()) for v in (self.texts, self.examples, self.labels))
        with torch.inference_mode():
            return np.asarray(self.network.eval()(*given).softmax(1).cpu())

    def leave_one_out(self) -> list[bool]:
        def classify(text: Floats, examples: Floats, labels: NDArray[np.intp]) -> Floats:
            return self.network.task(text[None], examples, labels).probabilities()

        return leave_one_out(classify, self.examples, self.labels)
