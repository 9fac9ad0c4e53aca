"""`fewdims.evaluate`."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, Remedy
from ..evaluation.baselines.comparison import BaselineComparison, Comparing
from ..evaluation.evaluate import evaluate_outcomes
from ..evaluation.protocol import DRAWS
from ..registry.catalogue import ModelRequest
from ..reports.report import Report, check_folder
from .embeddings import Embedding, embeddings_for
from .keywords import Feedback, pick, takes
from .reading import READING, Data, paths, read_aloud


@dataclass(frozen=True)
class Design:
    """The design of an evaluation.

    draws : int, default 10
        Bootstrap samples of each size, for the curves by dimensions.
    seed : int, default 0
        Of the folds and the samples.
    disattenuate : pair of float, optional
        The reliabilities of the texts and of the outcome, to also give r corrected for them.
    """

    draws: int = DRAWS
    seed: int = 0
    disattenuate: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if not DRAWS <= self.draws <= 1000:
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
    if not study.outcomes:
        raise InputError(
            "There is no outcome to predict.",
            Remedy("If the scores are in another table", "outcomes"),
            Remedy("If they are beside the texts", "outcome"),
        )
    usable, baselines = study.usable, None
    outcomes = [replace(outcome, values=outcome.values[usable]) for outcome in study.outcomes]
    if comparing.baselines:
        if study.texts is None:
            raise study.source.error("it holds embeddings, and a comparison needs the texts.")
        settings = (design.draws, design.seed, pick(Embedding(), options).cache, feedback.shown)
        texts = list(compress(study.texts, usable))
        baselines = BaselineComparison(texts, outcomes, comparing, *settings)
        baselines.announce(feedback.say)
    vectors, record = embeddings_for(study, model, options)
    if not np.ptp(vectors := vectors[usable], axis=0).any():
        raise study.source.error("everybody in it has the same embedding.")
    results = evaluate_outcomes(
        vectors, outcomes, request.select, design.draws, design.seed, feedback.shown
    )
    record |= {
        "outcomes": (study.scores or study.table).source.name,
        "notes": study.outcome_notes,
        "seed": design.seed,
        "draws": design.draws,
        "reliabilities": design.disattenuate,
        "comparison": baselines and baselines.record,
        "models": {r.full.outcome.name: r.model.record() | r.model.checksums() for r in results},
    }
    compared = baselines.score_baselines(vectors, request.select) if baselines else []
    ids = list(compress(study.ids, usable))
    report = Report(ids, results, compared, record, inputs, study.pandas)
    feedback.say(*report.summary)
    if output:
        report.save(output)
        feedback.say(f"Wrote {Path(output) / 'report.html'}, with the tables beside it.")
    return report
