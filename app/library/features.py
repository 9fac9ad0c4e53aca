"""`fewdims.embed` and `fewdims.reduce`."""

from pathlib import Path
from typing import Any, cast

from ..plan.keywords import ByColumn, Names
from ..reduction.transform import Floats
from ..registry.catalogue import ModelRequest, SelectedModel
from ..registry.stores import Location
from ..reports.methods import methods_paragraph, model_record
from ..tables.output import as_frame, check_output, write_people
from .datatypes import Data, Frame, PolarsData
from .embeddings import Embedding, embeddings_for
from .feedback import Feedback, Watcher
from .parameters import documented
from .reading import as_given, paths, read


@documented
def embed(
    data: PolarsData | Frame,
    *,
    output: str | Path | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
    only: ByColumn | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    encoder: str | None = None,
    layer: int | None = None,
    precision: str = "fast",
    cache: bool | str | Path = True,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: Watcher | None = None,
) -> Frame:
    """Turn texts into one embedding a person: a data frame of user_id and dim0 to dim767.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts, with one row a message or one row a person.
    output : path, optional
        Also write a .csv, .tsv, .parquet or .npz file, with a record of the run beside it.
    """
    feedback = Feedback(quiet, progress)
    embedding = Embedding(encoder, layer, precision, cache, scheduler)
    check_output(output, *paths(data))
    study = read(
        data,
        id_column=id_column,
        text_column=text_column,
        only=only,
        missing=missing,
        real=real,
        sheet=sheet,
        encoding=encoding,
    )
    feedback.say(*study.notes)

    vectors, record = embeddings_for(study, None, embedding, feedback)
    if output:
        record["id_column"] = study.id_column
        write_people(Path(output), study.ids, vectors, "embeddings", record)
        feedback.say(f"Wrote {output}: {len(study.ids):,} people's embeddings.")
    frame = as_frame(study.ids, vectors, "dim")
    return cast(Frame, as_given(frame, study.pandas))


@documented
def reduce(
    data: PolarsData | Frame,
    *,
    domain: str,
    output: str | Path | None = None,
    samples: int | str | None = None,
    k: int | str | None = None,
    method: str | None = None,
    release: str | None = None,
    models: Location = None,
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
    encoder: str | None = None,
    layer: int | None = None,
    precision: str = "fast",
    cache: bool | str | Path = True,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: Watcher | None = None,
) -> Frame:
    """Turn texts or embeddings into features: a data frame of user_id, f0, f1 and so on.

    With the named method, each column is named for its construct.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts or embeddings. A person with no text keeps an empty row.
    output : path, optional
        Also write a .csv, .tsv, .parquet or .npz file, with a record of the run beside it.
    outcomes : path or data frame, optional
        A table with one row a person. It serves only to count the labelled people.
    outcome : str or list of str, optional
        The columns whose labelled people are counted.
    """
    feedback = Feedback(quiet, progress)
    embedding = Embedding(encoder, layer, precision, cache, scheduler)
    check_output(output, *paths(data, outcomes))
    request = ModelRequest(
        domain=domain, samples=samples, k=k, method=method, release=release, models=models
    )
    request.select(people=1)  # a mistyped domain need not wait for the file
    study = read(
        data,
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
    )
    feedback.say(*study.notes)

    selected = request.select(study.labelled)
    if request.counts_people and not selected.constructs:
        feedback.say(
            f"Taking {study.labelled:,} people as labelled. If fewer are, give the sample size."
        )
    model = selected.model
    feedback.say(f"Using k = {selected.k} of {model}. {selected.reason}")

    vectors, record = embeddings_for(study, model.encoder, embedding, feedback, model.basis)
    features = selected.reduction().transform(vectors, check=False)
    if output:
        _write_features(Path(output), study.ids, features, selected, record, feedback)
    frame = as_frame(study.ids, features, selected.columns)
    return cast(Frame, as_given(frame, study.pandas))


def _write_features(
    path: Path,
    ids: list[str],
    features: Floats,
    selected: SelectedModel,
    record: dict[str, Any],
    feedback: Feedback,
) -> None:
    record["model"] = model_record(selected)
    record["methods"] = methods_paragraph(record, [record["model"]])
    write_people(path, ids, features, "features", record, selected.constructs)
    note = f"Wrote {path}: {len(ids):,} people, {selected.k} features."
    if selected.model.entry.method == "pca":
        note += " Do not standardise them again."
    feedback.say(note)
