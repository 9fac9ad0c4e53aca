"""Fitting a study's two predictors, the private and the public, on all of its people."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..embedding.encoder import Encoder
from ..evaluation.clusters import Clusters
from ..evaluation.members import Members
from ..evaluation.positions import CoarsePosition, ExactPosition
from ..evaluation.predictor import FittedPredictor, Predicted, Record, fit_weights
from ..evaluation.sample import Sample
from ..evaluation.shareable import Shareable
from ..evaluation.summaries import FULL
from ..plan.model import PlannedOutcome
from ..reduction.sketches import Sketches
from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from ..version import __version__
from .guidance import Guidance, public_pca
from .shipped import guiding_sketches, linear_basis, shipped_original, sketch_axes


def fit_predictor(
    sample: Sample,
    guidance: Guidance,
    encoder: Encoder,
    planned: Sequence[PlannedOutcome] = (),
    clusters: Mapping[str, Clusters] | None = None,
) -> FittedPredictor:
    """The private predictor, which holds the public one.

    `planned` says how the outcomes were read, and `clusters` has those of each that has any.
    """
    clusters = clusters or {}
    has_outcome = np.isfinite([outcome.values for outcome in sample.outcomes]).any(0)
    vectors = sample.embeddings[has_outcome].astype(float)
    record = Record(
        version=__version__,
        encoder=encoder,
        people=sample.people_in(np.flatnonzero(has_outcome)),
        outcomes=[_described(outcome, sample, planned) for outcome in sample.outcomes],
        guidance=[model.entry.basis.sha256 for model in guidance.models],
    )
    mean = vectors.mean(0)
    public = _public_predictor(sample, guidance, record, mean, clusters)

    # A lab's own model will not be at hand in a validation, so its people are kept here.
    sketches = []
    for model in guidance.models:
        guides = guiding_sketches(model)
        if guides and not shipped_original(model):
            sketches.append(guides)
            record.sketched_guidance.append(model.entry.basis.sha256)

    features = sample.features(FULL, sample.embeddings)
    return FittedPredictor(
        weights=fit_weights(features, sample.outcomes, guidance.adaptive, clusters),
        position=ExactPosition(mean, vectors.std(0)),
        record=record,
        members=Members.of(vectors - mean, sketch_axes(encoder, len(mean))),
        sketches=Sketches.joined(sketches) if sketches else None,
        public=public,
    )


def _public_predictor(
    sample: Sample,
    guidance: Guidance,
    private: Record,
    mean: Floats,
    clusters: Mapping[str, Clusters],
) -> FittedPredictor:
    learner = Shareable(sample, guidance.public)
    weights = fit_weights(learner.features, sample.outcomes, learner, clusters)
    pca = public_pca([], private.encoder)
    bases = [model.entry.basis.sha256 for model in guidance.public_models]
    return FittedPredictor(
        weights=learner.on_embeddings(weights),
        position=CoarsePosition.of(mean, linear_basis(pca) if pca else None),
        record=private.model_copy(update={"public": True, "guidance": bases}, deep=True),
    )


def _described(outcome: Outcome, sample: Sample, planned: Sequence[PlannedOutcome]) -> Predicted:
    by_name = {each.name: each for each in planned}
    reading = by_name.get(outcome.name, PlannedOutcome(name=outcome.name))
    return Predicted(
        name=outcome.name,
        people=sample.people_with(outcome),
        classes=list(outcome.classes),
        counts=outcome.counts.tolist() if outcome.classes else [],
        items=reading.items,
        reversed=reading.reversed,
        coding=reading.coding,
    )
