"""`fewdims.predict`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from ..embedding.encoder import ROBERTA
from ..errors import InputError, Remedy
from ..evaluation.predictor import MAX_BYTES, FittedPredictor, chosen_classes
from ..evaluation.validation import validate
from ..reduction.transform import Floats
from ..registry.links import fetch
from ..reports.validation import validation_sentence
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from ..tables.study import Study
from .embeddings import Embedding, embeddings_for
from .guidance import recognised, shipped, shipped_basis
from .keywords import Feedback, listed, pick, takes
from .reading import READING, Data, as_given, open_table, paths, read_aloud

_UNLIKE = 0.2  # squared standard deviations. Two corpora lie .4 or more apart.


def open_predictor(where: Any, name: str | None = None) -> FittedPredictor:
    """From a path or URL, or from a `Report` or `Predictor` that holds one."""
    if isinstance(held := getattr(where, "fitted_", None), FittedPredictor):
        return held
    with TemporaryDirectory() as folder:
        linked = str(where).startswith(("http://", "https://"))
        path = fetch(str(where), None, Path(folder)) if linked else Path(where).expanduser()
        if not (path := path / "predictor.npz" if path.is_dir() else path).is_file():
            raise InputError(f"{where}: there is no such predictor.")
        with path.open("rb") as file:
            return FittedPredictor.from_bytes(file.read(MAX_BYTES), name or str(where))


@takes(*READING, Embedding, Feedback)
def predict(data: Data, *, predictor: Any, output: str | Path | None = None, **options: Any) -> Any:
    """Apply a predictor to new people: a data frame of user_id, and a column for each outcome.

    Given the new people's outcomes too, it says how well they were predicted. Those figures also go
    in the record beside `output`.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        The new people's texts or embeddings.
    predictor : path, URL, Report or Predictor
        The predictor.npz that `evaluate` wrote, or what holds it.
    output : path, optional
        Also write a .csv, .tsv or .parquet file, with a record of the run beside it.
    """
    check_output(output, *paths(data, options.get("outcomes")), suffixes=FRAME_SUFFIXES)
    fitted, say = open_predictor(predictor), pick(Feedback(), options).say
    study, encoder = read_aloud(data, _reading_its_outcomes(fitted, options)), fitted.record.encoder
    basis = shipped_basis() if encoder == ROBERTA else None
    vectors, record = embeddings_for(study, encoder, options, basis)
    if vectors.shape[1] != len(fitted.mean):
        raise study.source.error(f"it has {vectors.shape[1]} dimensions, not {len(fitted.mean)}.")
    usable, found = vectors[np.isfinite(vectors[:, 0])], fitted.apply(vectors)
    shift, by_chance = fitted.shift(usable)
    if shift > _UNLIKE + 3 * by_chance:
        record["notes"].append(
            "These texts are unlike those that the predictor learnt from: on the average dimension "
            f"they lie {np.sqrt(shift):.1f} standard deviations away. Predictions may be "
            "shifted or poor, so check them on some of these people."
        )
        say(record["notes"][-1])
    if study.outcomes:
        _check_new(study, fitted, usable, same=shift < 0.1 * by_chance)
        checked = validate(fitted.record.outcomes, found, study.outcomes, study.ids)
        record["validation"] = [result.model_dump() for result in checked]
        record["summary"] = list(map(validation_sentence, checked))
        say(*record["summary"])
    frame = _as_frame(study.ids, fitted, found)
    if output:
        write_frame(Path(output), frame, record | {"predictor": fitted.record.model_dump()})
        say(f"Wrote {output}: predictions for {len(usable):,} people.")
    return as_given(frame, study.pandas)


def _reading_its_outcomes(fitted: FittedPredictor, options: dict[str, Any]) -> dict[str, Any]:
    """Only the predictor's own outcomes are read, and as the same kind."""
    if options.get("outcomes") is None or options.get("outcome") or options.get("scale"):
        return options
    opening = {"sheet": options.get("outcomes_sheet"), "encoding": options.get("encoding")}
    table = open_table(options["outcomes"], embeddings=False, prefix="outcomes_", **opening)
    if not (present := [o for o in fitted.record.outcomes if table.has(o.name)]):
        wanted = [outcome.name for outcome in fitted.record.outcomes]
        raise table.source.error(
            f"it has none of the predictor's outcomes, which are {', '.join(wanted)}."
        )
    classes = [*listed(options.get("categorical") or ()), *(o.name for o in present if o.classes)]
    return options | {
        "outcomes": table,
        "outcome": [o.name for o in present],
        "categorical": classes,
    }


def _check_new(study: Study, fitted: FittedPredictor, vectors: Floats, same: bool) -> None:
    guides = [m for m in shipped().models if m.entry.basis.sha256 in fitted.record.guidance]
    if same or any(recognised(model, vectors).mean() > 0.02 for model in guides):
        raise study.source.error(
            "the predictor learnt from these people, itself or through a model that guided it, so "
            "its accuracy on them would be inflated.",
            Remedy("For the predictions alone", "outcomes", ...),
        )


def _as_frame(ids: list[str], fitted: FittedPredictor, found: list[Floats]) -> pl.DataFrame:
    columns, chances = {"user_id": pl.Series(ids)}, dict[str, Any]()
    for outcome, values in zip(fitted.record.outcomes, found, strict=True):
        if outcome.classes:
            labels = pl.Series(outcome.classes).gather(chosen_classes(values, outcome.counts))
            columns[outcome.name] = labels.set(pl.Series(np.isnan(values[:, 0])), None)
            chances |= {
                f"p_{outcome.name}_{c}": p for c, p in zip(outcome.classes, values.T, strict=True)
            }
        else:
            columns[outcome.name] = pl.Series(values)
    return pl.DataFrame(columns | chances).fill_nan(None)
