"""Recognising the people whose outcomes guided a model, from 32 bytes each.

A sketch is the signs of an embedding along 256 axes. It holds no id, text or outcome, but it does
tell whether a given text was in the study.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .transform import Floats

BITS = 256
_BLOCK = 1024
# The share of equal signs. One text gives about .97, or .85 through DLATK. The nearest of thousands
# of other people gives about .62, and .80 for under one person in a hundred.
_SAME, _LIKE = 0.88, 0.8


@dataclass(frozen=True)
class Sketches:
    """`bits` has one row a person. The studies, of `sizes` people, follow each other."""

    centres: Floats
    sizes: NDArray[np.int64]
    bits: NDArray[np.uint8]

    @staticmethod
    def of(studies: Sequence[Floats], axes: Floats) -> "Sketches":
        places = [study[np.isfinite(study[:, 0])] @ axes.T for study in studies]
        centres = np.array([own.mean(0) for own in places], np.float32)
        bits = [np.packbits(own > centre, 1) for own, centre in zip(places, centres, strict=True)]
        return Sketches(centres, np.array(list(map(len, bits)), np.int64), np.vstack(bits))

    @staticmethod
    def joined(parts: Sequence["Sketches"]) -> "Sketches":
        """Of the people of all the `parts`, which were sketched along the same axes."""
        return Sketches(
            np.vstack([part.centres for part in parts]),
            np.concatenate([part.sizes for part in parts]),
            np.vstack([part.bits for part in parts]),
        )

    def recognise(self, vectors: Floats, axes: Floats) -> NDArray[np.bool_]:
        """Who is among those sketched.

        Another program's embeddings lie to one side of ours, so people are also centred on their
        own mean. They agree less even so, and count only if many do.
        """
        places, best = vectors @ axes.T, np.zeros(len(vectors))
        for centre, bits in zip(
            self.centres, np.split(self.bits, self.sizes.cumsum()), strict=False
        ):
            theirs = np.unpackbits(bits, axis=1).astype(np.float32) * 2 - 1
            for origin in (centre, places.mean(0)):
                signs = np.sign(places - origin).astype(np.float32)
                blocks = np.split(signs, range(_BLOCK, len(signs), _BLOCK))
                best = np.maximum(best, np.concatenate([(b @ theirs.T).max(1) for b in blocks]))
        agreement = (best / BITS + 1) / 2
        return agreement >= (_LIKE - 0.05 if np.mean(agreement >= _LIKE) > 0.1 else _SAME)

    def to_bytes(self) -> bytes:
        np.savez_compressed(file := io.BytesIO(), **vars(self))
        return file.getvalue()

    @staticmethod
    def from_bytes(content: bytes) -> "Sketches":
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return Sketches(**arrays)
