"""Any Hugging Face encoder in floating point, on the best device present."""

import os
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from ...errors import InputError
from ..encoder import Encoder
from ..hub import FAILURES, OFFLINE
from ..pieces import MAX_POSITIONS, Piece, Splitter, batches

_ROUND_WELL = ("bert", "distilbert", "mpnet")  # architectures measured in bfloat16


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Whether this CPU multiplies it natively. Emulated, it is slower than float32."""
    native = (
        torch.cpu.get_capabilities().get("avx512_bf16") and torch.backends.mkldnn.is_available()
    )
    return device() == "cpu" and bool(native)


def fast_arithmetic(encoder: Encoder) -> str:
    rounds = has_bfloat16() and configuration(encoder).model_type in _ROUND_WELL
    return "bfloat16" if rounds else "float32"


def load(kind: Any, encoder: Encoder, **options: Any) -> Any:
    transformers.logging.set_verbosity_error()  # it lists the unused language-model head
    transformers.logging.disable_progress_bar()
    # For a model without safetensors, it would ask the hub to open a pull request that adds them.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    try:
        return kind.from_pretrained(
            encoder.name, revision=encoder.revision, trust_remote_code=False, **options
        )
    except FAILURES as error:
        raise InputError(f"Could not load the encoder '{encoder.name}'. {OFFLINE}") from error


def configuration(encoder: Encoder) -> Any:
    return load(transformers.AutoConfig, encoder)


def splitter(encoder: Encoder) -> Splitter:
    tokenizer = load(transformers.AutoTokenizer, encoder)
    config = configuration(encoder)
    positions = getattr(config, "max_position_embeddings", MAX_POSITIONS)
    if "roberta" in config.model_type:  # these count positions from after the padding id
        positions -= config.pad_token_id + 1
    return Splitter(tokenizer.backend_tokenizer, min(tokenizer.model_max_length, positions))


class _Reached(Exception):
    """Carries the wanted hidden states out of the network, so that later layers never run."""


def _stop(_: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
    raise _Reached(arguments[0] if arguments else named["hidden_states"])


class TorchEngine:
    def __init__(self, encoder: Encoder, device: str, arithmetic: str = "float32") -> None:
        model = load(transformers.AutoModel, encoder, dtype=getattr(torch, arithmetic))
        if model.config.is_encoder_decoder:
            model = model.get_encoder()
        self.model, self._layer, self._device = model.to(device).eval(), encoder.layer, device
        self.batch_tokens = 1024 if device == "cpu" else 8192
        # Other architectures may change their states between layers, so they run to the end.
        with suppress(IndexError):
            if model.config.model_type in ("roberta", "bert", "xlm-roberta"):
                model.encoder.layer[encoder.layer].register_forward_pre_hook(
                    _stop, with_kwargs=True
                )

    def sums(self, pieces: Sequence[Piece]) -> Generator[NDArray[np.float32], None, None]:
        for batch in batches(pieces, self.batch_tokens):
            # Pieces come longest first, and a long one would pad a crowd of short ones.
            rows = max(1, 2 * self.batch_tokens // len(batch[0].ids))
            for start in range(0, len(batch), rows):
                yield self._forward(batch[start : start + rows])

    def _forward(self, pieces: list[Piece]) -> NDArray[np.float32]:
        def padded(rows: list[list[int]]) -> torch.Tensor:
            tensors = [torch.tensor(row) for row in rows]
            return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True).to(self._device)

        with torch.inference_mode():
            try:
                states = self.model(
                    input_ids=padded([piece.ids for piece in pieces]),
                    attention_mask=padded([[1] * len(piece.ids) for piece in pieces]),
                    output_hidden_states=True,
                ).hidden_states[self._layer]
            except _Reached as reached:
                states = reached.args[0]
            sums = [own[p.text].sum(0) for p, own in zip(pieces, states.float(), strict=True)]
            return np.asarray(torch.stack(sums).cpu())
