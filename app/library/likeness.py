"""The construct that an outcome is said to be like, and its direction in the embeddings."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..embedding.encoder import Encoder
from ..errors import InputError
from ..evaluation.directions import contrast_direction
from ..reduction.transform import Floats
from ..registry.catalogue import Catalogue
from ..registry.release import Model
from ..tables.statements import read_statements
from .reading import open_table
from .shipped import linear_basis, shipped

Embed = Callable[[list[list[str]]], Floats]


@dataclass(frozen=True)
class Likeness:
    """A construct's row of a named `model`, or else the user's statements at its two ends."""

    name: str
    reverse: bool
    model: Model | None = None
    high: tuple[str, ...] = ()
    low: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"-{self.name}" if self.reverse else self.name

    def direction(self, embed: Embed, deviation: Floats) -> Floats:
        """A slope on the embeddings, whose dimensions have that standard `deviation`."""
        if self.model:
            names = [construct.name for construct in self.model.entry.constructs]
            slope = linear_basis(self.model).matrix[names.index(self.name)]
        else:
            high = embed([[text] for text in self.high])
            low = embed([[text] for text in self.low])
            slope = contrast_direction(high, low, deviation)
        return np.asarray(-slope if self.reverse else slope, float)


def find_likeness(said: str, catalogue: Catalogue, encoder: Encoder) -> Likeness:
    """`said` is a construct's name or a file of statements, after a minus for the reverse."""
    reverse = said.startswith("-")
    name = said.removeprefix("-").strip()
    models = [model for model in [*shipped().models, *catalogue.models] if model.encoder == encoder]
    known = {construct.name: model for model in models for construct in model.entry.constructs}
    if name.lower() in known:
        return Likeness(name.lower(), reverse, known[name.lower()])
    if not Path(name).expanduser().is_file():
        problem = f"{name!r} is neither a construct nor a file of statements."
        raise InputError(problem, candidates=known)
    high, low = read_statements(open_table(name, "high", "item"))
    return Likeness(Path(name).name, reverse, high=tuple(high), low=tuple(low))
