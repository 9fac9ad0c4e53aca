"""Adapting a language model to a study's own texts, by guessing hidden words."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

from ...embedding.encoder import Encoder
from ...embedding.pieces import Piece, batches
from ...embedding.pytorch.engine import device, load
from ...embedding.pytorch.layers import Stack, rounding, token_ids
from ...progress import Advance
from .network import descend, slanted_triangle

_BATCH_TOKENS = 2048
_RATE = 5e-5
# As in BERT: 15% of the tokens are hidden. Of those, 80% are shown as the mask, 10% as they are,
# and the last 10% as a random token.
_HIDDEN_SHARE = 0.15
_MASKED_BELOW = 0.8
_RANDOM_ABOVE = 0.9


def adapted(encoder: Encoder, pieces: Sequence[Piece], advance: Advance) -> Stack:
    """One pass over the pieces, with BERT's own way of masking."""
    model = load(transformers.AutoModelForMaskedLM, encoder, dtype=torch.float32).to(device())
    stack = Stack(model.base_model)
    mask_id = load(transformers.AutoTokenizer, encoder).mask_token_id
    by_length = sorted(pieces, key=lambda piece: len(piece.ids))
    groups = list(batches(by_length, _BATCH_TOKENS))
    model.train()
    optimiser = torch.optim.AdamW(model.parameters(), _RATE, fused=True)
    schedule = slanted_triangle(optimiser, len(groups))

    for number in torch.randperm(len(groups)):
        group = groups[number]
        ids = torch.nn.utils.rnn.pad_sequence(token_ids(group), batch_first=True)
        attended = _without_padding(group, ids.shape)
        hidden = _choose_hidden(group, ids.shape)
        shown = _disguised(ids, hidden, mask_id, model.config.vocab_size)
        logits = _guess(model, shown, attended, hidden)
        loss = torch.nn.functional.cross_entropy(logits.float(), ids[hidden].to(device()))
        descend(loss, model, schedule)
        advance(int(attended.sum()))
    model.zero_grad()
    return stack


def _without_padding(group: Sequence[Piece], shape: torch.Size) -> Tensor:
    attended = torch.zeros(shape, dtype=torch.bool)
    for row, piece in enumerate(group):
        attended[row, : len(piece.ids)] = True
    return attended


def _choose_hidden(group: Sequence[Piece], shape: torch.Size) -> Tensor:
    """Some of the texts' own tokens, and at least one, so that every batch has a loss."""
    draws = torch.ones(shape)
    for row, piece in enumerate(group):
        draws[row, piece.text] = torch.rand(piece.tokens)
    return (draws < _HIDDEN_SHARE) | (draws == draws.min())


def _disguised(ids: Tensor, hidden: Tensor, mask_id: int, vocabulary_size: int) -> Tensor:
    draws = torch.rand(ids.shape)
    random_ids = torch.randint_like(ids, vocabulary_size)
    shown = torch.where(hidden & (draws < _MASKED_BELOW), mask_id, ids)
    return torch.where(hidden & (draws > _RANDOM_ABOVE), random_ids, shown)


def _guess(model: Any, shown: Tensor, attended: Tensor, hidden: Tensor) -> Tensor:
    """The logits of the vocabulary, at each hidden token.

    Scoring the whole vocabulary at every token would take longer than all the layers, so a hook
    drops the other tokens between the layers and the head.
    """

    def keep_hidden(_module: Any, _inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[hidden][None]

    with model.base_model.register_forward_hook(keep_hidden), rounding():
        return model(shown.to(device()), attention_mask=attended.to(device())).logits[0]
