"""`fewdims.predict`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np

from ..embedding.encoder import ROBERTA
from ..errors import InputError
from ..evaluation.predictor import FittedPredictor
from ..evaluation.predictor_file import MAX_BYTES, PRIVATE_FILE, PUBLIC_FILE, from_bytes
from ..evaluation.validation import Validation, counterpart, validate
from ..plan.keywords import ByColumn, Names, Scales, with_analyses, with_reading
from ..plan.model import Plan
from ..reduction.transform import Floats
from ..registry.links import fetch
from ..reports.validation import validation_sentence
from ..tables.names import plain
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from ..tables.study import Study
from .codings import with_stored_codings
from .datatypes import Data, FilePath
from .embeddings import Embedding, embeddings_for
from .feedback import Feedback, Watcher
from .newcomers import check_guidance, find_newcomers
from .parameters import documented
from .predictions import Predictions, as_predictions, prediction_table
from .reading import as_given, paths, read_study, starting_plan
from .shipped import shipped_basis

# The shift of new people from the training people is the mean over dimensions of
# ((new mean - training mean) / training deviation)^2. By chance it is 1/n_new + 1/n_training.
_UNLIKE_SHIFT = 0.2  # half of the least shift between two of our corpora
_CHANCE_MARGIN = 3  # times the shift by chance, so that a small sample is not called unlike


class HoldsPredictor(Protocol):
    """A `Report`, or a fitted `Predictor` or `ClassPredictor`."""

    @property
    def fitted_(self) -> FittedPredictor: ...


def open_predictor(where: FilePath | HoldsPredictor, name: str | None = None) -> FittedPredictor:
    """From a path or URL, or from what holds one. Errors call it by `name`, if that is given."""
    held = getattr(where, "fitted_", None)
    if isinstance(held, FittedPredictor):
        return held
    address = str(where)
    with TemporaryDirectory() as folder:
        if address.startswith(("http://", "https://")):
            path = fetch(address, None, Path(folder))
        else:
            path = Path(address).expanduser()
        if path.is_dir():
            may_read_private = os.access(path / PRIVATE_FILE, os.R_OK)
            path = path / (PRIVATE_FILE if may_read_private else PUBLIC_FILE)
        if not path.is_file():
            raise InputError(f"{address}: there is no such predictor.")
        if not os.access(path, os.R_OK):
            raise InputError(f"{address}: you have no permission to read it.")
        with path.open("rb") as file:
            return from_bytes(file.read(MAX_BYTES), name or address)


@dataclass(frozen=True)
class _Held:
    fitted_: FittedPredictor


def with_outcomes_renamed(fitted: FittedPredictor, new_names: Mapping[str, str]) -> HoldsPredictor:
    """For people whose tables call the predictor's outcomes by other names."""
    outcomes = [
        known.model_copy(update={"name": new_names.get(known.name, known.name)})
        for known in fitted.record.outcomes
    ]
    if len({plain(known.name) for known in outcomes}) < len(outcomes):
        raise InputError("Two of the predictor's outcomes would have the same name.")
    return _Held(replace(fitted, record=fitted.record.model_copy(update={"outcomes": outcomes})))


def read_new_people(
    data: Data, outcomes: Data | None, plan: Plan, fitted: FittedPredictor
) -> tuple[Study, list[str]]:
    """With the predictor's own codings, and notes on any scale that the plan defines otherwise."""
    plan, notes = with_stored_codings(plan, fitted.record.outcomes, data, outcomes)
    return read_study(data, outcomes, plan), notes


def check_validation(study: Study, fitted: FittedPredictor) -> None:
    """Refuse outcomes that the predictor cannot be scored on, before anything is embedded."""
    if study.outcomes:
        check_guidance(study, fitted)
    for outcome in study.outcomes:
        counterpart(outcome, fitted.record.outcomes)


def publishing_notes(fitted: FittedPredictor) -> list[str]:
    """A warning, if the file is from before there were a public and a private predictor."""
    if fitted.record.public or fitted.members:
        return []
    return [
        "This predictor is from an earlier fewdims, and is unsafe to publish: with the "
        "participants' texts, it gives their scores away. Withdraw any published copy, and fit it "
        "again."
    ]


@documented
def predict(
    data: Data,
    *,
    predictor: FilePath | HoldsPredictor,
    output: str | Path | None = None,
    plan: Plan | str | Path | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
    only: ByColumn | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    outcomes: Data | None = None,
    outcome: Names | None = None,
    outcomes_id_column: str | None = None,
    outcomes_sheet: str | None = None,
    categorical: Names | None = None,
    scale: Scales | None = None,
    repeated: bool | None = None,
    other_people: bool | None = None,
    encoder: str | None = None,
    layer: int | None = None,
    precision: str = "fast",
    cache: bool | str | Path = True,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: Watcher | None = None,
) -> Predictions:
    """Apply a predictor to new people: a data frame of user_id, and a column for each outcome.

    Given the new people's outcomes too, it says how well they were predicted. The frame has those
    figures as `.validation`, their sentences as `.summary`, and any warnings as `.notes`. They also
    go in the record beside `output`.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        The new people's texts or embeddings.
    predictor : path, URL, Report, Predictor or ClassPredictor
        A predictor that `evaluate` wrote, or what holds one. A report, its folder and a fitted
        estimator give the private predictor, if they have it.
    output : path, optional
        Also write a .csv, .tsv or .parquet file, with a record of the run beside it.
    plan : Plan or path, optional
        A design that says how to read the data. Other keywords override it.
    """
    feedback = Feedback(quiet, progress)
    embedding = Embedding(encoder, layer, precision, cache, scheduler)
    check_output(output, *paths(data, outcomes), suffixes=FRAME_SUFFIXES)
    fitted = open_predictor(predictor)

    design = with_reading(
        starting_plan(data, plan),
        id_column=id_column,
        text_column=text_column,
        only=only,
        missing=missing,
        real=real,
        sheet=sheet,
        encoding=encoding,
        outcome=outcome,
        outcomes_id_column=outcomes_id_column,
        outcomes_sheet=outcomes_sheet,
        categorical=categorical,
        scale=scale,
        repeated=repeated,
    )
    design = with_analyses(design, other_people=other_people)
    study, notes = read_new_people(data, outcomes, design, fitted)
    feedback.say(*study.notes)
    check_validation(study, fitted)

    vectors, record = _embeddings(study, fitted, embedding, feedback)
    predicted = fitted.apply(vectors)
    usable = vectors[np.isfinite(vectors[:, 0])]
    notes += publishing_notes(fitted)
    notes += _shift_notes(fitted, usable)

    validation: list[Validation] = []
    summary: list[str] = []
    if study.outcomes:
        newcomers = find_newcomers(study, fitted, vectors)
        notes += newcomers.notes
        validation = validate(fitted.record.outcomes, predicted, newcomers.outcomes, study.ids)
        summary = [validation_sentence(result, newcomers.checked) for result in validation]
        record["validation"] = [result.model_dump() for result in validation]
        record["summary"] = summary
    record["notes"] += notes
    feedback.say(*notes, *summary)

    table = prediction_table(study.ids, fitted.record.outcomes, predicted)
    if output:
        record["predictor"] = fitted.record.model_dump()
        write_frame(Path(output), table, record)
        people = set(compress(study.ids, np.isfinite(vectors[:, 0])))
        feedback.say(f"Wrote {output}: predictions for {len(people):,} people.")
    return as_predictions(as_given(table, study.pandas), validation, summary, record["notes"])


def _embeddings(
    study: Study, fitted: FittedPredictor, embedding: Embedding, feedback: Feedback
) -> tuple[Floats, dict[str, Any]]:
    """By the predictor's own encoder, with their record."""
    encoder = fitted.record.encoder
    basis = shipped_basis() if encoder == ROBERTA else None
    vectors, record = embeddings_for(study, encoder, embedding, feedback, basis)
    if vectors.shape[1] != fitted.width:
        raise study.source.error(f"it has {vectors.shape[1]} dimensions, not {fitted.width}.")
    return vectors, record


def _shift_notes(fitted: FittedPredictor, vectors: Floats) -> list[str]:
    shift, by_chance = fitted.shift(vectors)
    if shift <= _UNLIKE_SHIFT + _CHANCE_MARGIN * by_chance:
        return []
    return [
        "These texts are unlike those that the predictor learnt from: on average "
        f"they lie {np.sqrt(shift):.1f} standard deviations away. Predictions may be "
        "shifted or poor, so check them on some of these people."
    ]
