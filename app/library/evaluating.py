"""`fewdims.evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..embedding.pieces import as_typed
from ..errors import InputError, Remedy
from ..evaluation.baselines.comparison import BaselineComparison, Comparing
from ..evaluation.evaluate import Evaluation
from ..evaluation.grouping import find_groups
from ..evaluation.predictor import FittedPredictor
from ..evaluation.protocol import DRAWS
from ..reduction.transform import Floats
from ..registry.catalogue import ModelRequest
from ..registry.release import Model
from ..reports.folder import check_folder
from ..reports.methods import model_record
from ..reports.report import Report
from ..tables.answers import UnusableError
from ..tables.outcomes import Outcome
from ..tables.study import Study
from ..version import __version__
from .embeddings import Embedding, embeddings_for, text_embedder
from .guidance import find_likenesses, guidance_for, recognised
from .keywords import Feedback, pick, takes
from .reading import READING, Data, paths, read_aloud

_MAX_QUESTIONS = 6


@dataclass(frozen=True)
class Design:
    """The design of an evaluation.

    like : str, list of str or dict, optional
        What an outcome measures, as in "phq9=depression". The construct may have a minus before it,
        or be the path of a file of your own statements.
    explain : bool, default False
        Also find the words and texts behind the predictions. They go in a private file.
    draws : int, optional
        Bootstrap samples of each size, for the curves by dimensions. Without it, there are ten of
        each size up to 500 people.
    seed : int, default 0
        Of the folds and the samples.
    disattenuate : pair of float, optional
        The reliabilities of the texts and of the one numeric outcome, to give r corrected for them.
    """

    like: Sequence[str] = ()
    explain: bool = False
    draws: int | None = None
    seed: int = 0
    disattenuate: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.draws is not None and not DRAWS <= self.draws <= 1000:
            raise InputError(f"The number of draws must be from {DRAWS} to 1,000.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
        if not all(0 < reliability <= 1 for reliability in self.disattenuate or ()):
            raise InputError("A reliability must be above 0 and at most 1.")


@takes(ModelRequest, *READING, Design, Comparing, Embedding, Feedback)
def evaluate(data: Data, *, output: str | Path | None = None, **options: Any) -> Report:
    """Measure by cross-validation how well texts predict outcomes, and return a `Report`.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts or embeddings. Give `outcomes` too, or name its own columns with `outcome`.
    output : path, optional
        Also save the report and its tables in this folder.
    """
    design, comparing = pick(Design(), options), pick(Comparing(), options)
    request, feedback = pick(ModelRequest(""), options), pick(Feedback(), options)
    inputs, model = paths(data, options.get("outcomes")), request.select(1).model
    if output:
        check_folder(Path(output), inputs)
    study = read_aloud(data, options)
    _check(study, design, comparing)
    likenesses = find_likenesses(design.like, study.outcomes, request.catalogue, model.encoder)
    texts, baselines, draws = study.texts, None, design.draws or DRAWS
    if comparing.baselines and texts:
        cache, everybody = pick(Embedding(), options).cache, list(compress(texts, study.usable))
        baselines = BaselineComparison(everybody, comparing, design.seed, cache, feedback.shown)
        baselines.plan([outcome.of(study.usable) for outcome in study.outcomes], draws)
    vectors, questions, record = _embeddings(study, model, options)
    scored, notes = _not_guiding(study, vectors, model)
    vectors, ids = vectors[scored], list(compress(study.ids, scored))
    if not np.ptp(vectors, axis=0).any():
        raise study.source.error("everybody in it has the same embedding.")
    outcomes = _among(study.outcomes, scored, study)
    grouping = find_groups(
        vectors, outcomes, [column.filter(scored) for column in study.columns], ids
    )
    guidance = guidance_for(
        vectors,
        outcomes,
        [
            m
            for m in request.catalogue.in_domain(request.domain, request.release)
            if m.encoder == model.encoder
        ],
        likenesses,
        lambda people: text_embedder(options, model.encoder)(people),
        study.source.name,
    )
    feedback.say(*(notes := [*notes, *grouping.notes, *guidance.notes]))
    # The baselines have everybody with a text, so those who are not scored stay as gaps.
    places = np.maximum(scored.cumsum() - 1, 0)[study.usable]
    if baselines:
        gaps = np.where(scored[study.usable], 0, np.nan)
        theirs = [replace(o, values=o.values[places] + gaps) for o in outcomes]
        baselines.plan(theirs, draws, None if grouping.groups is None else grouping.groups[places])
        baselines.announce(feedback.say)
    texts = texts and list(compress(texts, scored))
    results = Evaluation(
        vectors,
        request.select,
        guidance.adaptive,
        grouping.groups,
        np.array([sum(len(m.split()) for m in person) for person in texts], float)
        if texts
        else None,
        {name: own[scored] for name, own in questions.items()},
        [control.of(scored) for control in study.controls],
        study.by.of(scored) if study.by else None,
        np.unique(ids, return_inverse=True)[1] if study.marks.repeated else None,
        design.draws,
        design.seed,
    ).run(outcomes, feedback.shown)
    compared = baselines.score_baselines(vectors[places], request.select) if baselines else []
    record |= {
        "outcomes": (study.scores or study.table).source.name,
        "notes": [*study.shareable_notes, *record["notes"], *notes],
        "seed": design.seed,
        "draws": draws,
        "reliabilities": design.disattenuate,
        "comparison": baselines and baselines.record,
        "models": {result.outcome.name: model_record(result.model) for result in results},
        "guided": guidance.guided,
        "like": guidance.like,
        "controls": [control.name for control in study.controls],
        "by": study.by and study.by.name,
        "repeated": study.marks.repeated,
        "grouped": grouping.groups is not None,
    }
    about = {"version": __version__, "encoder": model.encoder, "guidance": guidance.bases}
    predictor = FittedPredictor.fit(vectors, outcomes, guidance.adaptive, grouping.groups, **about)
    explained = texts if design.explain else None
    report = Report(ids, results, compared, predictor, record, explained, inputs, study.pandas)
    feedback.say(*report.summary)
    if output:
        report.save(output)
        feedback.say(
            f"Wrote {Path(output) / 'report.html'}, with the tables and the predictor beside it."
        )
    return report


def _check(study: Study, design: Design, comparing: Comparing) -> None:
    if not study.outcomes:
        raise InputError(
            "There is no outcome to predict.",
            Remedy("If the scores are in another table", "outcomes"),
            Remedy("If they are beside the texts", "outcome"),
        )
    if study.texts is None and (comparing.baselines or design.explain):
        asked = "an explanation" if design.explain else "a comparison"
        raise study.source.error(f"it holds embeddings, and {asked} needs the texts.")
    numeric = [outcome.name for outcome in study.outcomes if outcome.metric == "r"]
    if design.disattenuate and len(numeric) != 1:
        raise InputError(
            f"A reliability belongs to one numeric outcome, and there are {len(numeric)}.",
            Remedy("To say which it is for", "outcome"),
            candidates=numeric,
        )


def _embeddings(
    study: Study, model: Model, options: dict[str, Any]
) -> tuple[Floats, dict[str, Floats], dict[str, Any]]:
    """Each person's, and if there are several open questions, each question's too."""
    if not 1 < len(study.questions) <= _MAX_QUESTIONS:
        vectors, record = embeddings_for(study, model.encoder, options, model.basis)
        return vectors, {}, record
    # The questions follow each other as one long study, so that nothing is embedded twice.
    answers = [person for question in study.questions.values() for person in question]
    vectors, record = embeddings_for(study, model.encoder, options, texts=answers)
    each = vectors.reshape(len(study.questions), len(study.ids), -1)
    counts = np.reshape(
        [sum(bool(as_typed(m)) for m in own) for own in answers], (*each.shape[:2], 1)
    )
    with np.errstate(invalid="ignore"):
        whole = (np.nan_to_num(each) * counts).sum(0) / counts.sum(0)
    return whole.astype(np.float32), dict(zip(study.questions, each, strict=True)), record


def _not_guiding(
    study: Study, vectors: Floats, model: Model
) -> tuple[NDArray[np.bool_], list[str]]:
    """Who can be scored with the model's reduction, which may have learnt from some of them."""
    scored = np.isfinite(vectors[:, 0])
    known = recognised(model, vectors[scored], study.source.name)
    if known.mean() > 0.25:
        raise study.source.error(
            f"the outcomes of {known.sum():,} of these people helped to make the model {model}, so "
            "its scores on them would be inflated.",
            Remedy("To score them without that guidance", "method", ...),
        )
    scored[scored] = ~known
    note = (
        f"{known.sum():,} people are left out, as their outcomes helped to make the model {model}."
    )
    return scored, [note] * bool(known.any())


def _among(outcomes: Sequence[Outcome], scored: NDArray[np.bool_], study: Study) -> list[Outcome]:
    try:
        return [outcome.of(scored).usable() for outcome in outcomes]
    except UnusableError as reason:
        raise study.source.error(f"too few people are left to score: {reason.problem}.") from None
