"""What the adaptive learner may draw on. It never draws on a model that these people guided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..embedding.encoder import ROBERTA, Encoder
from ..evaluation.adaptive import GUIDED_ROWS, Adaptive
from ..evaluation.directions import sign_towards
from ..evaluation.shareable import PublicDirections, directions_for
from ..reduction.guided import pooled_rows
from ..reduction.transform import Floats
from ..registry.release import Model
from ..tables.outcomes import Outcome
from .likeness import Embed, Likeness
from .shipped import (
    linear_basis,
    recognised,
    shipped,
    shipped_basis,
    shipped_deviation,
    shipped_original,
)

_GUIDED_UP_TO = 3000  # with more rows than this, other studies add nothing to their own


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """`guided` names the models that were used in the end, and `like` each outcome's construct.

    `models` are all those used, and `notes` says why any was not. `public` has what the shareable
    learner may draw on, which comes from the `public_models`.
    """

    adaptive: Adaptive
    guided: list[str]
    like: dict[str, str]
    public: PublicDirections
    models: list[Model]
    public_models: list[Model]
    notes: list[str]


def guidance_for(
    vectors: Floats,
    outcomes: Sequence[Outcome],
    models: Sequence[Model],
    likenesses: Mapping[str, Likeness],
    embed: Embed,
    other_people: bool = False,
) -> Guidance:
    """`models` share an encoder, and the newest come first. `other_people` is as in a plan."""
    guided = _guided_models(models) if len(vectors) <= _GUIDED_UP_TO else []
    named = [likeness.model for likeness in likenesses.values() if likeness.model]
    allowed, notes = _not_guided_by(vectors, [*guided, *named], other_people)
    guided = [model for model in guided if model in allowed]

    encoder = models[0].encoder if models else ROBERTA
    directions = {}
    public_directions = {}
    like = {}
    for outcome in outcomes:
        likeness = likenesses.get(outcome.name)
        if likeness and (likeness.model is None or likeness.model in allowed):
            if encoder == ROBERTA:
                direction = likeness.direction(embed, shipped_deviation())
                public_direction = direction
            else:  # the sample's own deviations would show who is in it
                direction = likeness.direction(embed, vectors.std(0))
                public_direction = likeness.direction(embed, np.ones(vectors.shape[1]))
            sign = sign_towards(likeness.name, outcome)
            directions[outcome.name] = direction * sign
            public_directions[outcome.name] = public_direction * sign
            like[outcome.name] = str(likeness)

    public_guided = [model for model in guided if shipped_original(model)]
    if not public_guided:
        public_guided = _shipped_guided(vectors, encoder)
    public_like = [model for model in named if model in allowed and shipped_original(model)]
    basis = _public_basis(vectors, public_guided, public_pca(models, encoder))
    return Guidance(
        adaptive=Adaptive(leading_rows(guided, GUIDED_ROWS) if guided else None, directions),
        guided=[str(model) for model in guided],
        like=like,
        public=PublicDirections(basis, public_directions),
        models=allowed,
        public_models=[*public_guided, *dict.fromkeys(public_like)],
        notes=notes,
    )


def leading_rows(models: Sequence[Model], count: int) -> Floats:
    """The first directions of a model, or of several together."""
    matrices = [linear_basis(model).matrix[:count].astype(float) for model in models]
    if len(matrices) == 1:
        return matrices[0]
    return pooled_rows(np.vstack(matrices), shipped_basis(), count)


def public_pca(models: Sequence[Model], encoder: Encoder) -> Model | None:
    """A shipped PCA of the encoder's embeddings: one of `models` if possible."""
    for model in [*models, *shipped().models]:
        if model.entry.method == "pca" and model.encoder == encoder and shipped_original(model):
            return model
    return None


def _shipped_guided(vectors: Floats, encoder: Encoder) -> list[Model]:
    """The shipped guided models of all domains, if these people did not guide them."""
    if len(vectors) > _GUIDED_UP_TO:
        return []
    models = _guided_models([model for model in shipped().models if model.encoder == encoder])
    allowed, _ = _not_guided_by(vectors, models, other_people=False)
    return allowed


def _public_basis(vectors: Floats, guided: Sequence[Model], pca: Model | None) -> Floats:
    """Enough directions for the sample, with the most useful first, from shipped models alone.

    A lab's own model never serves. It may have been fitted on these very texts, or have the slopes
    of an earlier study in it.
    """
    rows, width = vectors.shape
    count = min(directions_for(rows), width)
    if guided:
        return leading_rows(guided, count)
    if pca:
        return leading_rows([pca], count)
    return np.random.RandomState(0).normal(size=(count, width))


def _guided_models(models: Sequence[Model]) -> list[Model]:
    """Each domain's newest. To pool several takes the spread of the embeddings, as we know ours."""
    newest: dict[str, Model] = {}
    for model in models:
        if model.entry.method == "guided":
            newest.setdefault(model.entry.domain, model)
    found = list(newest.values())
    return found if found and found[0].encoder == ROBERTA else found[:1]


def _not_guided_by(
    vectors: Floats, models: Sequence[Model], other_people: bool
) -> tuple[list[Model], list[str]]:
    """The models that learnt from none of these people, and notes on the others."""
    allowed = []
    refused: dict[int, list[str]] = {}
    counts: dict[tuple[str, str], int] = {}  # the guided models of a release share their people
    for model in dict.fromkeys(models):
        key = (model.release.name, model.entry.method)
        if key not in counts:
            counts[key] = int(recognised(model, vectors, other_people).sum())
        if counts[key]:
            refused.setdefault(counts[key], []).append(str(model))
        else:
            allowed.append(model)
    notes = [
        f"{count:,} of these people helped to make {' and '.join(names)}, so the adaptive learner "
        "does without that guidance."
        for count, names in refused.items()
    ]
    return allowed, notes
