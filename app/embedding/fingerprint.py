"""Telling the right embeddings from wrong ones by their numbers alone.

A LayerNorm's output, with its weight and bias undone, has a mean of zero. So has any average of
such outputs. Another encoder, layer, column order or scaling breaks that.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

# Right embeddings measure under 0.0001 and wrong ones over 0.0017.
TOLERANCE = 0.0005
_FAR = 10 * TOLERANCE  # which no rounding explains, even in one row

HOW_TO_EMBED = """\
To make the right ones:
  here:      fewdims embed messages.csv -o embeddings.csv
  in DLATK:  --add_embedding --emb_model roberta-base --emb_layers 11 --emb_msg_aggregation mean
             (with version 4 of transformers)
  in R text: textEmbed(texts, model = "roberta-base", layers = 11)"""


@dataclass(frozen=True, eq=False)
class Fingerprint:
    weight: NDArray[np.float32]
    bias: NDArray[np.float32]

    def distances(self, embeddings: NDArray[Any]) -> NDArray[np.float64]:
        inverse = 1 / self.weight.astype(np.float64)
        totals = np.einsum("ij,j->i", embeddings, inverse) - self.bias @ inverse
        return np.asarray(np.abs(totals) / len(inverse))

    def check(self, embeddings: NDArray[Any], name: str) -> None:
        distances = self.distances(embeddings)
        measured = distances[~np.isnan(distances)]  # without the people who have no text
        if len(measured) and (median := np.median(measured)) > TOLERANCE:
            raise InputError(
                f"{name}: these are not roberta-base layer 11 embeddings in the encoder's own "
                f"column order (their fingerprint is {median:.2g}; it must be under {TOLERANCE}). "
                "They come from another encoder or layer, or were shuffled, normalised or "
                f"standardised, and would give wrong features. {HOW_TO_EMBED}"
            )
        if (odd := (distances > _FAR) | ~embeddings.any(1)).any():
            raise InputError(
                f"{name}: the embedding of person {odd.argmax() + 1} is all zeros, or not of the "
                "same kind as the others. For a person with no text, leave the row empty."
            )
