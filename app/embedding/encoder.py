"""Which network and layer make an embedding."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

WIDTH = 768
CALIBRATION = Path(__file__).with_name("calibration.npz")
_RECIPE_VERSION = 2  # raise it when a change to the code changes any vector


@dataclass(frozen=True)
class Encoder:
    """`layer` indexes `hidden_states`. A local folder's `revision` is a hash of its files."""

    name: str
    revision: str
    layer: int

    def __str__(self) -> str:
        return f"{self.name}, layer {self.layer}"

    def same_as(self, other: "Encoder") -> bool:
        """A folder may have moved, so the name does not count."""
        return (self.revision, self.layer) == (other.revision, other.layer)


ROBERTA = Encoder("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 11)


def recipe(encoder: Encoder, arithmetic: str) -> str:
    """A short name for everything but the text that a vector depends on."""
    described = repr([_RECIPE_VERSION, encoder.revision, encoder.layer, arithmetic]).encode()
    ranges = CALIBRATION.read_bytes() if arithmetic == "int8" else b""
    return hashlib.sha256(described + ranges).hexdigest()[:16]
