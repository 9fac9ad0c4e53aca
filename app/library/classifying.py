"""`fewdims.classify`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..choices import NO_ID
from ..embedding.engines import resolve
from ..errors import InputError, Remedy, require_extra
from ..fewshot.prototypes import ENCODER, LAYER, NearestMean, spoken_names
from ..reduction.transform import Floats
from ..tables.examples import read_examples, read_rows
from ..tables.frames import is_pandas
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from .embeddings import Embedding, Origin, text_embedder
from .keywords import Feedback, pick, takes
from .reading import Data, Labelled, as_given, paths

if TYPE_CHECKING:
    from ..fewshot.relation import RelationNetwork

_SURE = 0.6


def _embedded(texts: Sequence[str], options: dict[str, Any]) -> tuple[Floats, Origin]:
    if (given := pick(Embedding(), options)).encoder in (None, ENCODER):
        options = options | {
            "encoder": ENCODER,
            "layer": LAYER if given.layer is None else given.layer,
        }
    embedder = text_embedder(options)
    return embedder([[text] for text in texts]), Origin.of(embedder)


def _related(
    texts: Sequence[str], path: Path, options: Embedding, feedback: Feedback
) -> tuple[Floats, Origin, "RelationNetwork"]:
    if options.scheduler or options.layer is not None or options.precision != "fast":
        raise InputError("A Relation Network takes no scheduler, layer or precision.")
    require_extra("text")
    from ..embedding.pytorch.engine import has_bfloat16
    from ..fewshot.relation import Reader
    from ..fewshot.stored import StoredNetwork

    stored = StoredNetwork(path)
    wanted = stored.encoder
    moved = (
        not options.encoder and Path(wanted.name).is_absolute() and not Path(wanted.name).exists()
    )
    if moved or not (encoder := resolve(options.encoder or wanted, -1)).same_as(wanted):
        raise InputError(
            f"{path} was trained on {wanted.name} (revision {wanted.revision[:8]}), and would give "
            "wrong classes with any other.",
            Remedy("If its folder has moved", "encoder"),
        )
    reader = Reader(encoder, texts)
    network = stored.network(encoder, reader.stack.width)
    readable = [row for row, pieces in enumerate(reader.pieces) if pieces]
    vectors = np.full((len(texts), len(network.weights)), np.nan, np.float32)
    if readable:
        vectors[readable] = network.vectors(reader, readable, feedback.shown)
    arithmetic = "bfloat16" if has_bfloat16() else "float32"
    return vectors, Origin(encoder, arithmetic, ("torch", "transformers")), network


@takes(Labelled, Embedding, Feedback)
def classify(
    data: Data,
    *,
    examples: Data,
    output: str | Path | None = None,
    examples_text_column: str | Sequence[str] = (),
    examples_sheet: str | None = None,
    names: bool = True,
    relation: str | Path | None = None,
    **options: Any,
) -> Any:
    """Sort texts into classes from a few examples of each, and return a data frame.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        One text a row.
    examples : path or data frame
        A text and a label on each row. Rows with no label are passed over.
    output : path, optional
        Also write a .csv, .tsv or .parquet file, with a record of the run beside it.
    examples_text_column, examples_sheet : str, optional
        The examples' texts and Excel sheet, if not those of `text_column` and `sheet`.
    names : bool, default True
        Use the labels' own words as examples too.
    relation : path, optional
        A Relation Network from `train`, to use in place of the default method.
    """
    check_output(output, *paths(data, examples), suffixes=FRAME_SUFFIXES)
    own_columns, feedback = pick(Labelled(), options), pick(Feedback(), options)
    theirs = {"text_column": examples_text_column or None, "sheet": examples_sheet}
    their_columns, table, say = pick(own_columns, theirs), own_columns.open(data), feedback.say
    labelled = table if examples is data else their_columns.open(examples, "examples_")
    answered = read_rows(table, own_columns.marks, own_columns.label_column)
    texts, their_marks = answered.texts, replace(their_columns.marks, id_column=NO_ID)
    examples = read_examples(labelled, their_marks, their_columns.label_column)
    classes = examples.classes
    spoken = spoken_names(classes) if names and not relation else None
    say(
        f"Read {len(texts):,} texts ({answered.layout}), and {examples}. The classes' names "
        f"{'count as examples too' if spoken else 'are not used'}."
    )
    everything, network = [*texts, *examples.texts, *(spoken or ())], None
    if relation:
        vectors, origin, network = _related(
            everything, Path(relation), pick(Embedding(), options), feedback
        )
    else:
        vectors, origin = _embedded(everything, options)
    own, known, named = np.split(vectors, [len(texts), len(texts) + len(examples.texts)])
    if np.isnan(known).any():
        raise labelled.source.error("an example holds nothing that the encoder can read.")
    usable = ~np.isnan(own[:, 0])
    parts = own[usable], known, np.array(examples.labels)
    task = network.task(*parts) if network else NearestMean.of(*parts, named if spoken else None)
    chances = np.full((len(texts), len(classes)), np.nan)
    chances[usable] = task.probabilities()
    doubtful = ~(chances.max(1) >= _SURE)
    labels = [
        classes[row.argmax()] if used else None for row, used in zip(chances, usable, strict=True)
    ]
    frame = pl.DataFrame(
        {"text": texts, "label": pl.Series(labels, dtype=pl.String)}
        | {
            f"p_{name}": pl.Series(column, nan_to_null=True)
            for name, column in zip(classes, chances.T.astype(np.float32), strict=True)
        }
        | {"doubtful": doubtful}
    )
    if answered.labels is not None:  # what a person decided stands
        given = answered.labels != ""
        label, doubt = answered.labels.zip_with(given, frame["label"]), frame["doubtful"] & ~given
        frame = frame.with_columns(label=label, doubtful=doubt, label_given=given)
    if answered.ids is not None and answered.ids.name not in frame.columns:
        frame.insert_column(0, answered.ids)
    trials = task.leave_one_out()
    empty = [str(row + 1) for row in np.flatnonzero(~usable)]
    record = origin.record(table.source.name, len(texts), empty) | {
        "examples": labelled.source.name,
        "relation_network": relation and Path(relation).name,
        "class_names_used": bool(spoken),
        "leave_one_out": {"right": sum(trials), "of": len(trials)},
    }
    if trials:
        share = f"{sum(trials)} of {len(trials)} examples ({np.mean(trials):.0%})"
        say(f"Left out in turn, {share} were classed rightly.")
    else:
        say("With one example of each class, accuracy cannot be estimated. Give two or more.")
    if output:
        write_frame(Path(output), frame, record)
        say(
            f"Wrote {output}: {frame['doubtful'].sum():,} rows are doubtful, "
            f"{len(empty):,} with no text."
        )
    return as_given(frame, is_pandas(data))
