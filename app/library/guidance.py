"""What the adaptive learner may draw on, and whom that guidance must never score."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..embedding.encoder import ROBERTA, Encoder
from ..errors import InputError
from ..evaluation.adaptive import GUIDED_ROWS, Adaptive
from ..evaluation.directions import contrast_direction, facing
from ..reduction.sketches import BITS
from ..reduction.transform import Floats, Reduction
from ..registry.catalogue import Catalogue
from ..registry.release import Model
from ..tables.marks import pair
from ..tables.outcomes import Outcome
from ..tables.statements import read_statements
from .reading import open_table

_GUIDED_UP_TO = 3000  # with more people than this, other studies add nothing to their own
shipped = cache(Catalogue)


def _matrix(model: Model) -> Floats:
    basis = model.basis
    assert isinstance(basis, Reduction)
    return basis.matrix


def shipped_basis() -> Reduction:
    """It knows the width, the spread and the fingerprint of our embeddings."""
    basis = shipped().model("personality", "pca", "v1").basis
    assert isinstance(basis, Reduction)
    return basis


def shipped_deviation() -> Floats:
    """Of each dimension. The basis is a rotation of the standardised embedding."""
    return np.asarray(1 / np.linalg.norm(shipped_basis().matrix, axis=0))


def sketch_axes(encoder: Encoder, width: int) -> Floats:
    """Stored sketches depend on these. The first components are left out, being mostly genre."""
    if encoder == ROBERTA:
        return shipped_basis().matrix[16 : 16 + BITS]
    return np.random.RandomState(0).normal(size=(BITS, width))


def recognised(model: Model, vectors: Floats, name: str = "") -> NDArray[np.bool_]:
    """Whose outcomes guided the model. Without its sketches, it goes by the study's file `name`."""
    guiding = [corpus.name for corpus in model.entry.corpora if corpus.outcomes]
    same = (other for other in shipped().models if other.entry.basis == model.entry.basis)
    if not guiding or not (sketches := next(same, model).release.sketches):
        return np.full(len(vectors), name in guiding)
    return sketches.recognise(vectors, sketch_axes(model.encoder, vectors.shape[1]))


@dataclass(frozen=True)
class Likeness:
    """A construct's row of a named `model`, or else the user's statements at its two `ends`."""

    name: str
    sign: int
    model: Model | None = None
    ends: tuple[list[str], list[str]] = ([], [])


def find_likeness(said: str, catalogue: Catalogue, encoder: Encoder) -> Likeness:
    sign, name = (-1, said[1:].strip()) if said.startswith("-") else (1, said)
    models = [model for model in [*shipped().models, *catalogue.models] if model.encoder == encoder]
    known = {construct.name: model for model in models for construct in model.entry.constructs}
    if name.lower() in known:
        return Likeness(name.lower(), sign, known[name.lower()])
    if not Path(name).expanduser().is_file():
        raise InputError(
            f"{name!r} is neither a construct nor a file of statements.", candidates=known
        )
    return Likeness(Path(name).name, sign, ends=read_statements(open_table(name, "high", "item")))


def find_likenesses(
    like: Sequence[str], outcomes: Sequence[Outcome], catalogue: Catalogue, encoder: Encoder
) -> dict[str, Likeness]:
    found, by_name = {}, {outcome.name.casefold(): outcome for outcome in outcomes}
    for name, construct in (pair(said, "phq9=depression") for said in like):
        if not (outcome := by_name.get(name.casefold())):
            raise InputError(
                f"{name!r} is not among the outcomes.", candidates=[o.name for o in outcomes]
            )
        if outcome.metric == "f1":
            raise InputError(
                f"{name!r} has more than two classes, so it cannot be like one construct."
            )
        found[outcome.name] = find_likeness(construct, catalogue, encoder)
    return found


@dataclass
class Guidance:
    """`guided` and `like` say what was used in the end, and `notes` what was not."""

    adaptive: Adaptive = field(default_factory=Adaptive)
    guided: str | None = None
    like: dict[str, str] = field(default_factory=dict)
    bases: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def guidance_for(
    vectors: Floats,
    outcomes: Sequence[Outcome],
    models: Sequence[Model],
    likenesses: Mapping[str, Likeness],
    embed: Callable[[list[list[str]]], Floats],
    name: str = "",
) -> Guidance:
    """The guided model is the first among `models`."""
    found, rows, like = Guidance(), None, {}

    @cache
    def allowed(model: Model) -> bool:
        if count := recognised(model, vectors, name).sum():
            found.notes.append(
                f"{count:,} of these people helped to make the model {model}, so the adaptive "
                "learner does not draw on it."
            )
        else:
            found.bases.append(model.entry.basis.sha256)
        return not count

    guided = next((model for model in models if model.entry.method == "guided"), None)
    if guided and len(vectors) <= _GUIDED_UP_TO and allowed(guided):
        rows, found.guided = _matrix(guided)[:GUIDED_ROWS].astype(float), str(guided)
    for outcome in outcomes:
        if not (own := likenesses.get(outcome.name)) or (own.model and not allowed(own.model)):
            continue
        if own.model:
            row = [construct.name for construct in own.model.entry.constructs].index(own.name)
            direction = _matrix(own.model)[row]
        else:
            high, low = (embed([[text] for text in end]) for end in own.ends)
            ours = not models or models[0].encoder == ROBERTA
            spread = shipped_deviation() if ours else vectors.std(0)
            direction = contrast_direction(high, low, spread)
        like[outcome.name] = direction.astype(float) * own.sign * facing(outcome, own.name)
        found.like[outcome.name] = "-" * (own.sign < 0) + own.name
    found.adaptive = Adaptive(rows, like)
    return found
