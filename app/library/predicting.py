"""`fewdims.predict`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np

from ..embedding.encoder import ROBERTA
from ..errors import InputError, Remedy
from ..evaluation.predictor import MAX_BYTES, FittedPredictor, Predicted
from ..evaluation.validation import Validation, validate
from ..plan.keywords import ByColumn, Names, Scales, listed
from ..plan.model import Plan
from ..reduction.transform import Floats
from ..registry.links import fetch
from ..reports.validation import validation_sentence
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from ..tables.study import Study
from ..tables.table import Table
from .datatypes import Data, FilePath
from .embeddings import Embedding, embeddings_for
from .feedback import Feedback, Watcher
from .parameters import documented
from .predictions import Predictions, as_predictions, prediction_table
from .reading import as_given, open_table, paths, read
from .shipped import recognised, shipped, shipped_basis

# The shift of new people from the training people is the mean over dimensions of
# ((new mean - training mean) / training deviation)^2. By chance it is 1/n_new + 1/n_training.
_UNLIKE_SHIFT = 0.2  # half of the least shift between two of our corpora
_CHANCE_MARGIN = 3  # times the shift by chance, so that a small sample is not called unlike
_SAME_PEOPLE = 0.1  # of the shift by chance: two different samples do not lie so close

# The share of the new people who may be recognised as having guided the predictor. So few barely
# move a score, and one false match should not stop a validation.
_MAX_RECOGNISED = 0.02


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
            path = path / "predictor.npz"
        if not path.is_file():
            raise InputError(f"{address}: there is no such predictor.")
        with path.open("rb") as file:
            return FittedPredictor.from_bytes(file.read(MAX_BYTES), name or address)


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
        The predictor.npz that `evaluate` wrote, or what holds it.
    output : path, optional
        Also write a .csv, .tsv or .parquet file, with a record of the run beside it.
    plan : Plan or path, optional
        A design that says how to read the data. Other keywords override it.
    """
    feedback = Feedback(quiet, progress)
    embedding = Embedding(encoder, layer, precision, cache, scheduler)
    check_output(output, *paths(data, outcomes), suffixes=FRAME_SUFFIXES)
    fitted = open_predictor(predictor)

    if outcomes is not None and not _names_outcomes(outcome, scale, plan):
        # Only the predictor's own outcomes are read, and as the same kind.
        outcomes = open_table(
            outcomes, embeddings=False, prefix="outcomes_", sheet=outcomes_sheet, encoding=encoding
        )
        present = _outcomes_in(outcomes, fitted)
        outcome = [known.name for known in present]
        with_classes = [known.name for known in present if known.classes]
        categorical = [*listed(categorical), *with_classes]
    study = read(
        data,
        plan=plan,
        id_column=id_column,
        text_column=text_column,
        only=only,
        missing=missing,
        real=real,
        sheet=sheet,
        encoding=encoding,
        outcomes=outcomes,
        outcome=outcome,
        outcomes_id_column=outcomes_id_column,
        outcomes_sheet=outcomes_sheet,
        categorical=categorical,
        scale=scale,
        repeated=repeated,
    )
    feedback.say(*study.notes)

    vectors, record = _embeddings(study, fitted, embedding, feedback)
    predicted = fitted.apply(vectors)
    usable = vectors[np.isfinite(vectors[:, 0])]
    shift_notes = _shift_notes(fitted, usable)
    record["notes"] += shift_notes
    feedback.say(*shift_notes)

    validation: list[Validation] = []
    summary: list[str] = []
    if study.outcomes:
        _check_people_are_new(study, fitted, usable)
        validation = validate(fitted.record.outcomes, predicted, study.outcomes, study.ids)
        summary = [validation_sentence(result) for result in validation]
        record["validation"] = [result.model_dump() for result in validation]
        record["summary"] = summary
        feedback.say(*summary)

    table = prediction_table(study.ids, fitted.record.outcomes, predicted)
    if output:
        record["predictor"] = fitted.record.model_dump()
        write_frame(Path(output), table, record)
        feedback.say(f"Wrote {output}: predictions for {len(usable):,} people.")
    return as_predictions(as_given(table, study.pandas), validation, summary, record["notes"])


def _names_outcomes(
    outcome: Names | None, scale: Scales | None, plan: Plan | str | Path | None
) -> bool:
    """Whether the user has said which outcomes to read. A saved plan lists its own."""
    planned = plan.outcomes if isinstance(plan, Plan) else plan
    return bool(listed(outcome) or scale or planned)


def _outcomes_in(table: Table, fitted: FittedPredictor) -> list[Predicted]:
    """Those of the predictor's outcomes that the table has."""
    present = [known for known in fitted.record.outcomes if table.has(known.name)]
    if not present:
        wanted = ", ".join(known.name for known in fitted.record.outcomes)
        raise table.source.error(f"it has none of the predictor's outcomes, which are {wanted}.")
    return present


def _embeddings(
    study: Study, fitted: FittedPredictor, embedding: Embedding, feedback: Feedback
) -> tuple[Floats, dict[str, Any]]:
    """By the predictor's own encoder, with their record."""
    encoder = fitted.record.encoder
    basis = shipped_basis() if encoder == ROBERTA else None
    vectors, record = embeddings_for(study, encoder, embedding, feedback, basis)
    if vectors.shape[1] != len(fitted.mean):
        raise study.source.error(f"it has {vectors.shape[1]} dimensions, not {len(fitted.mean)}.")
    return vectors, record


def _shift_notes(fitted: FittedPredictor, vectors: Floats) -> list[str]:
    shift, by_chance = fitted.shift(vectors)
    if shift <= _UNLIKE_SHIFT + _CHANCE_MARGIN * by_chance:
        return []
    return [
        "These texts are unlike those that the predictor learnt from: on the average dimension "
        f"they lie {np.sqrt(shift):.1f} standard deviations away. Predictions may be "
        "shifted or poor, so check them on some of these people."
    ]


def _check_people_are_new(study: Study, fitted: FittedPredictor, vectors: Floats) -> None:
    shift, by_chance = fitted.shift(vectors)
    trained_it = shift < _SAME_PEOPLE * by_chance
    checksums = fitted.record.guidance
    guides = [model for model in shipped().models if model.entry.basis.sha256 in checksums]
    guided_it = any(recognised(model, vectors).mean() > _MAX_RECOGNISED for model in guides)
    if trained_it or guided_it:
        raise study.source.error(
            "the predictor learnt from these people, itself or through a model that guided it, so "
            "its accuracy on them would be inflated.",
            Remedy("For the predictions alone", "outcomes", ...),
        )
