"""What the adaptive learner may draw on. It never draws on a model that these people guided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..embedding.encoder import ROBERTA
from ..evaluation.adaptive import GUIDED_ROWS, Adaptive
from ..evaluation.directions import sign_towards
from ..reduction.guided import pooled_rows
from ..reduction.transform import Floats
from ..registry.release import Model
from ..tables.outcomes import Outcome
from .likeness import Embed, Likeness
from .shipped import linear_basis, recognised, shipped_basis, shipped_deviation

_GUIDED_UP_TO = 3000  # with more rows than this, other studies add nothing to their own


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """`guided` names the models that were used in the end, and `like` each outcome's construct.

    `bases` has the checksums of all the models used, and `notes` says why any was not.
    """

    adaptive: Adaptive
    guided: list[str]
    like: dict[str, str]
    bases: list[str]
    notes: list[str]


def guidance_for(
    vectors: Floats,
    outcomes: Sequence[Outcome],
    models: Sequence[Model],
    likenesses: Mapping[str, Likeness],
    embed: Embed,
    name: str = "",
) -> Guidance:
    """`models` share an encoder, and the newest come first. `name` is that of the study's file."""
    guided = _guided_models(models) if len(vectors) <= _GUIDED_UP_TO else []
    named = [likeness.model for likeness in likenesses.values() if likeness.model]
    allowed, notes = _not_guided_by(vectors, [*guided, *named], name)
    guided = [model for model in guided if model in allowed]

    ours = not models or models[0].encoder == ROBERTA
    directions = {}
    like = {}
    for outcome in outcomes:
        likeness = likenesses.get(outcome.name)
        if likeness and (likeness.model is None or likeness.model in allowed):
            direction = likeness.direction(embed, shipped_deviation() if ours else vectors.std(0))
            directions[outcome.name] = direction * sign_towards(likeness.name, outcome)
            like[outcome.name] = str(likeness)

    return Guidance(
        adaptive=Adaptive(leading_rows(guided, GUIDED_ROWS) if guided else None, directions),
        guided=[str(model) for model in guided],
        like=like,
        bases=[model.entry.basis.sha256 for model in allowed],
        notes=notes,
    )


def leading_rows(models: Sequence[Model], count: int) -> Floats:
    """The first directions of a model, or of several together."""
    matrices = [linear_basis(model).matrix[:count].astype(float) for model in models]
    if len(matrices) == 1:
        return matrices[0]
    return pooled_rows(np.vstack(matrices), shipped_basis(), count)


def _guided_models(models: Sequence[Model]) -> list[Model]:
    """Each domain's newest. To pool several takes the spread of the embeddings, as we know ours."""
    newest: dict[str, Model] = {}
    for model in models:
        if model.entry.method == "guided":
            newest.setdefault(model.entry.domain, model)
    found = list(newest.values())
    return found if found and found[0].encoder == ROBERTA else found[:1]


def _not_guided_by(
    vectors: Floats, models: Sequence[Model], name: str
) -> tuple[list[Model], list[str]]:
    """The models that learnt from none of these people, and notes on the others."""
    allowed = []
    refused: dict[int, list[str]] = {}
    counts: dict[tuple[str, str], int] = {}  # the guided models of a release share their people
    for model in dict.fromkeys(models):
        key = (model.release.name, model.entry.method)
        if key not in counts:
            counts[key] = int(recognised(model, vectors, name).sum())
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
