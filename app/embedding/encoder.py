"""Which network and layer make an embedding."""

from dataclasses import dataclass

WIDTH = 768
PRECISIONS = ("fast", "exact")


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
