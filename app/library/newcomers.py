"""Who may count in a validation: nobody whom the predictor is known to have learnt from."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, Remedy
from ..evaluation.positions import ExactPosition
from ..evaluation.predictor import FittedPredictor
from ..reduction.transform import Floats
from ..tables.outcomes import MIN_PEOPLE, Outcome
from ..tables.study import Study
from .shipped import recognised, shipped, sketch_axes

_SAME_SAMPLE = 0.1  # of the shift by chance: two different samples do not lie so close

_PUBLIC_NOTE = (
    "A predictor that may be published keeps no record of its people, so it cannot tell whether "
    "these are new. If it learnt from any of them, this accuracy is inflated. Its private "
    "predictor can check."
)
_EARLIER_NOTE = (
    "This predictor has no record of each of its people, so it cannot tell whether these are new. "
    "If it learnt from any of them, this accuracy is inflated."
)


@dataclass(frozen=True)
class Newcomers:
    """The study's `outcomes`, with gaps for those who are left out.

    `checked` says whether the predictor could look for each of its own people.
    """

    outcomes: list[Outcome]
    checked: bool
    notes: list[str]


def find_newcomers(study: Study, fitted: FittedPredictor, vectors: Floats) -> Newcomers:
    """`vectors` has a row for each of the study's, with NaN where there is no text."""
    notes = check_guidance(study, fitted)
    has_text = np.isfinite(vectors[:, 0])
    seen = np.zeros(len(vectors), bool)
    seen[has_text] = _learnt_from(fitted, vectors[has_text])
    known_people = set(compress(study.ids, seen))
    left_out = np.array([name in known_people for name in study.ids])  # with all their entries

    outcomes = study.outcomes
    if known_people:
        outcomes = [_without(left_out, outcome, study) for outcome in outcomes]
        notes.append(
            f"The validation leaves out {len(known_people):,} of these people, as the predictor "
            "learnt from their texts, itself or through a model that guided it."
        )
    if not fitted.members:
        notes.append(_PUBLIC_NOTE if fitted.record.public else _EARLIER_NOTE)
    return Newcomers(outcomes, fitted.members is not None, notes)


def check_guidance(study: Study, fitted: FittedPredictor) -> list[str]:
    """Stop at a guiding model whose people are unknown, or note the user's word on them."""
    recorded = {model.entry.basis.sha256 for model in shipped().models}
    recorded.update(fitted.record.sketched_guidance)
    if recorded.issuperset(fitted.record.guidance):
        return []
    if not study.plan.other_people:
        raise InputError(
            "This predictor has no record of the people behind a model that guided it. If any of "
            "them are in this study, the accuracy would be inflated, so leave them out.",
            Remedy("If none of them are in this study", "other_people", True),
        )
    return ["You stated that none of these people helped to make the guiding model."]


def _learnt_from(fitted: FittedPredictor, vectors: Floats) -> NDArray[np.bool_]:
    seen = np.zeros(len(vectors), bool)
    axes = sketch_axes(fitted.record.encoder, fitted.width)
    if isinstance(fitted.position, ExactPosition):
        if fitted.members:
            seen |= fitted.members.recognise(vectors - fitted.position.mean, axes)
        else:  # an earlier file's exact mean shows the sample as a whole
            shift, by_chance = fitted.shift(vectors)
            seen |= shift < _SAME_SAMPLE * by_chance
    if fitted.sketches:
        seen |= fitted.sketches.recognise(vectors, axes)
    for model in shipped().models:
        if model.entry.basis.sha256 in fitted.record.guidance:
            seen |= recognised(model, vectors)
    return seen


def _without(left_out: NDArray[np.bool_], outcome: Outcome, study: Study) -> Outcome:
    values = np.where(left_out, np.nan, outcome.values)
    remaining = np.isfinite(values)
    people = len(set(compress(study.ids, remaining)))
    if people >= MIN_PEOPLE and np.ptp(values[remaining]):
        return replace(outcome, values=values)
    raise study.source.error(
        "the predictor learnt from these people, itself or through a model that guided it, so its "
        f"accuracy on them would be inflated. That leaves {people} with '{outcome.name}', and a "
        f"validation needs {MIN_PEOPLE} who differ in it.",
        Remedy("For the predictions alone", "outcomes" if study.scores else "outcome", ...),
    )
