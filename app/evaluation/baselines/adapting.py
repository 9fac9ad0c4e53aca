"""Adapting a language model to a study's own texts, by guessing hidden words."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from ...embedding.encoder import Encoder
from ...embedding.pieces import Piece, batches
from ...embedding.pytorch.engine import device, load
from ...embedding.pytorch.layers import Stack, rounding, token_ids
from ...progress import Advance
from .network import descend, slanted_triangle

_BATCH_TOKENS, _RATE, _HIDDEN_SHARE = 2048, 5e-5, 0.15


def adapted(encoder: Encoder, pieces: Sequence[Piece], advance: Advance) -> Stack:
    """One pass over the pieces, with BERT's own way of masking."""
    model = load(transformers.AutoModelForMaskedLM, encoder, dtype=torch.float32).to(device())
    stack, mask = Stack(model.base_model), load(transformers.AutoTokenizer, encoder).mask_token_id
    groups = list(batches(sorted(pieces, key=lambda piece: len(piece.ids)), _BATCH_TOKENS))
    optimiser = torch.optim.AdamW(model.train().parameters(), _RATE, fused=True)
    schedule = slanted_triangle(optimiser, len(groups))

    def keep_hidden(_: Any, __: Any, output: Any) -> None:
        """Scoring the whole vocabulary at every token would take longer than all the layers."""
        output.last_hidden_state = output.last_hidden_state[hidden][None]

    model.base_model.register_forward_hook(keep_hidden)
    for number in torch.randperm(len(groups)):
        group = groups[number]
        ids = torch.nn.utils.rnn.pad_sequence(token_ids(group), batch_first=True)
        seen, chance = torch.zeros(ids.shape, dtype=torch.bool), torch.ones(ids.shape)
        for row, piece in enumerate(group):
            seen[row, : len(piece.ids)] = True
            chance[row, piece.text] = torch.rand(piece.tokens)
        hidden, way = (chance < _HIDDEN_SHARE) | (chance == chance.min()), torch.rand(ids.shape)
        shown = torch.where(hidden & (way < 0.8), mask, ids)
        shown = torch.where(
            hidden & (way > 0.9), torch.randint_like(ids, model.config.vocab_size), shown
        )
        with rounding():
            logits = model(shown.to(device()), attention_mask=seen.to(device())).logits[0]
        loss = torch.nn.functional.cross_entropy(logits.float(), ids[hidden].to(device()))
        descend(loss, model, schedule)
        advance(int(seen.sum()))
    model.zero_grad()
    return stack
