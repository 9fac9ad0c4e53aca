"""From a study to the sample that is scored: its embeddings, and who is left out."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..embedding.pieces import as_typed
from ..errors import Remedy
from ..evaluation.sample import Sample
from ..reduction.transform import Floats
from ..registry.release import Model
from ..tables.answers import UnusableError
from ..tables.study import Study
from .embeddings import Embedding, embeddings_for
from .feedback import Feedback
from .shipped import recognised

_MOST_QUESTIONS = 6  # more would give too many pairs to read
# To leave out more of the people than this would be to score another study than the user's.
_MOST_LEFT_OUT = 0.25


def embedded_sample(
    study: Study, model: Model, embedding: Embedding, feedback: Feedback
) -> tuple[Sample, dict[str, Any]]:
    """Everybody who has an embedding by the model's encoder, and the record of its making."""
    questions: dict[str, Floats] = {}
    if 1 < len(study.questions) <= _MOST_QUESTIONS:
        # The questions follow each other as one long study, so that nothing is embedded twice.
        answers = [person for question in study.questions.values() for person in question]
        vectors, record = embeddings_for(study, model.encoder, embedding, feedback, texts=answers)
        by_question = vectors.reshape(len(study.questions), len(study.ids), -1)
        questions = dict(zip(study.questions, by_question, strict=True))
        vectors = _mean_of_messages(by_question, answers)
    else:
        vectors, record = embeddings_for(study, model.encoder, embedding, feedback, model.basis)
    sample = Sample(
        ids=study.ids,
        embeddings=vectors,
        outcomes=study.outcomes,
        texts=study.texts,
        questions=questions,
        controls=study.controls,
        by=study.by,
        labels={name: study.labels(name) for name in study.label_columns},
    )
    return sample.take(np.isfinite(vectors[:, 0])), record


def _mean_of_messages(by_question: Floats, answers: list[list[str]]) -> Floats:
    """Each person's embedding: that of each question, weighted by its number of messages."""
    messages = [sum(bool(as_typed(message)) for message in answer) for answer in answers]
    weights = np.reshape(messages, (*by_question.shape[:2], 1))
    with np.errstate(invalid="ignore"):  # a person with no message gets NaN
        return np.asarray(
            (np.nan_to_num(by_question) * weights).sum(0) / weights.sum(0), np.float32
        )


def without_guides(sample: Sample, model: Model, study: Study) -> tuple[Sample, list[str]]:
    """Without those whose outcomes helped to make the reduction, and a note if there are any."""
    guides = recognised(model, sample.embeddings, study.plan.other_people)
    if not guides.any():
        return sample, []
    people = sample.people_in(np.flatnonzero(guides))
    if guides.mean() > _MOST_LEFT_OUT:
        raise study.source.error(
            f"the outcomes of {people:,} of these people helped to make the model {model}, "
            "so its scores on them would be inflated.",
            Remedy("To score them without that guidance", "method", ...),
        )
    note = f"{people:,} people are left out, as their outcomes helped to make the model {model}."
    return sample.take(~guides), [note]


def scorable(sample: Sample, study: Study) -> Sample:
    """With those left out gone, each outcome must still have enough people in enough classes."""
    if not np.ptp(sample.embeddings, axis=0).any():
        raise study.source.error("everybody in it has the same embedding.")
    try:
        return replace(sample, outcomes=[outcome.usable() for outcome in sample.outcomes])
    except UnusableError as reason:
        raise study.source.error(f"too few people are left to score: {reason.problem}.") from None
