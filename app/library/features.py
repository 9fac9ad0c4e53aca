"""`fewdims.embed` and `fewdims.reduce`."""

from pathlib import Path
from typing import Any

from ..registry.catalogue import ModelRequest
from ..reports.methods import methods_paragraph, model_record
from ..tables.output import as_frame, check_output, write_people
from .embeddings import Embedding, embeddings_for
from .keywords import Feedback, pick, takes
from .reading import READING, Data, as_given, paths, read_aloud


@takes(*READING, Embedding, Feedback)
def embed(data: Data, *, output: str | Path | None = None, **options: Any) -> Any:
    """Turn texts into one embedding a person: a data frame of user_id and dim0 to dim767.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts, with one row a message or one row a person.
    output : path, optional
        Also write a .csv, .tsv, .parquet or .npz file, with a record of the run beside it.
    """
    check_output(output, *paths(data))
    study = read_aloud(data, options)
    vectors, record = embeddings_for(study, None, options)
    if output:
        record["id_column"] = study.id_column
        write_people(Path(output), study.ids, vectors, "embeddings", record)
        pick(Feedback(), options).say(f"Wrote {output}: {len(study.ids):,} people's embeddings.")
    return as_given(as_frame(study.ids, vectors, "dim"), study.pandas)


@takes(ModelRequest, *READING, Embedding, Feedback)
def reduce(data: Data, *, output: str | Path | None = None, **options: Any) -> Any:
    """Turn texts or embeddings into features: a data frame of user_id, f0, f1 and so on.

    With the named method, each column is named for its construct.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts or embeddings. A person with no text keeps an empty row.
    output : path, optional
        Also write a .csv, .tsv, .parquet or .npz file, with a record of the run beside it.
    """
    check_output(output, *paths(data, options.get("outcomes")))
    request, say = pick(ModelRequest(""), options), pick(Feedback(), options).say
    request.select(1)  # a mistyped domain need not wait for the file
    study = read_aloud(data, options)
    selected = request.select(study.labelled)
    if request.counts_people and not selected.constructs:
        say(f"Taking {study.labelled:,} people as labelled. If fewer are, give the sample size.")
    say(f"Using k = {selected.k} of {selected.model}. {selected.reason}")
    vectors, record = embeddings_for(study, selected.model.encoder, options, selected.model.basis)
    features = selected.reduction().transform(vectors, check=False)
    if output:
        record["model"] = model_record(selected)
        record["methods"] = methods_paragraph(record, [record["model"]])
        write_people(Path(output), study.ids, features, "features", record, selected.constructs)
        advice = " Do not standardise them again." if selected.model.entry.method == "pca" else ""
        say(f"Wrote {output}: {len(study.ids):,} people, {selected.k} features.{advice}")
    return as_given(as_frame(study.ids, features, selected.columns), study.pandas)
