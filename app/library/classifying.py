"""`fewdims.classify`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl

from ..choices import NO_ID
from ..embedding.encoder import Encoder
from ..embedding.engines import resolve
from ..errors import InputError, Remedy, require_extra
from ..fewshot.prototypes import ENCODER, LAYER, NearestMean, spoken_names
from ..plan.keywords import ByColumn, Names
from ..reduction.transform import Floats
from ..tables.examples import Answered, Examples, read_examples, read_rows
from ..tables.frames import is_pandas
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from ..tables.source import Source
from .columns import Columns
from .datatypes import Data, Frame, PolarsData
from .embeddings import Embedding, Origin, text_embedder
from .feedback import Feedback, Watcher
from .parameters import documented
from .reading import as_given, paths

if TYPE_CHECKING:
    from ..fewshot.relation import RelationNetwork, RelationTask

# A row is doubtful, and worth a person's look, unless its class is clearly likelier than not.
_SURE_PROBABILITY = 0.6


@documented
def classify(
    data: PolarsData | Frame,
    *,
    examples: Data,
    output: str | Path | None = None,
    label_column: str | None = None,
    examples_text_column: Names | None = None,
    examples_sheet: str | None = None,
    names: bool = True,
    relation: str | Path | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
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
    id_column : str, optional
        A column to carry into the result.
    """
    feedback = Feedback(quiet, progress)
    embedding = Embedding(encoder, layer, precision, cache, scheduler)
    check_output(output, *paths(data, examples), suffixes=FRAME_SUFFIXES)
    columns = Columns(
        id_column=id_column,
        text_column=text_column,
        missing=missing,
        real=real,
        sheet=sheet,
        encoding=encoding,
    )
    example_columns = replace(
        columns,
        id_column=NO_ID,
        text_column=examples_text_column or text_column,
        sheet=examples_sheet or sheet,
    )
    table = columns.open(data)
    example_table = table if examples is data else example_columns.open(examples, "examples_")
    answered = read_rows(table, columns.plan(), label_column)
    labelled = read_examples(example_table, example_columns.plan(), label_column)
    class_names = spoken_names(labelled.classes) if names and not relation else None
    use_of_names = "count as examples too" if class_names else "are not used"
    feedback.say(
        f"Read {len(answered.texts):,} texts ({answered.layout}), and {labelled}. "
        f"The classes' names {use_of_names}."
    )

    all_texts = [*answered.texts, *labelled.texts, *(class_names or ())]
    if relation:
        encoded = _by_network(all_texts, Path(relation), embedding, feedback)
    else:
        encoded = _by_encoder(all_texts, embedding, feedback)
    probabilities, trials = _classify(encoded, len(answered.texts), labelled, example_table.source)
    feedback.say(_accuracy_sentence(trials))

    frame = _result_table(answered, labelled.classes, probabilities)
    if output:
        empty_rows = [str(row + 1) for row in np.flatnonzero(np.isnan(probabilities[:, 0]))]
        record = encoded.origin.record(table.source.name, len(answered.texts), empty_rows)
        record["examples"] = example_table.source.name
        record["relation_network"] = Path(relation).name if relation else None
        record["class_names_used"] = bool(class_names)
        record["leave_one_out"] = {"right": sum(trials), "of": len(trials)}
        write_frame(Path(output), frame, record)
        feedback.say(
            f"Wrote {output}: {frame['doubtful'].sum():,} rows are doubtful, "
            f"{len(empty_rows):,} with no text."
        )
    return cast(Frame, as_given(frame, is_pandas(data)))


@dataclass(frozen=True)
class _Encoded:
    """A vector for each text to classify, then for each example, then for any classes' names."""

    vectors: Floats
    origin: Origin
    network: "RelationNetwork | None" = None


def _by_encoder(texts: Sequence[str], embedding: Embedding, feedback: Feedback) -> _Encoded:
    if embedding.encoder in (None, ENCODER):
        layer = LAYER if embedding.layer is None else embedding.layer
        embedding = replace(embedding, encoder=ENCODER, layer=layer)
    embedder = text_embedder(embedding, feedback)
    return _Encoded(embedder([[text] for text in texts]), Origin.of(embedder))


def _by_network(
    texts: Sequence[str], path: Path, embedding: Embedding, feedback: Feedback
) -> _Encoded:
    if embedding.scheduler or embedding.layer is not None or embedding.precision != "fast":
        raise InputError("A Relation Network takes no scheduler, layer or precision.")
    require_extra("text")
    from ..embedding.pytorch.engine import has_bfloat16
    from ..fewshot.relation import Reader
    from ..fewshot.stored import StoredNetwork

    stored = StoredNetwork(path)
    encoder = _network_encoder(path, stored.encoder, embedding.encoder)
    reader = Reader(encoder, texts)
    network = stored.network(encoder, reader.stack.width)
    readable = [row for row, pieces in enumerate(reader.pieces) if pieces]
    vectors = np.full((len(texts), len(network.weights)), np.nan, np.float32)
    if readable:
        vectors[readable] = network.vectors(reader, readable, feedback.shown)
    arithmetic = "bfloat16" if has_bfloat16() else "float32"
    return _Encoded(vectors, Origin(encoder, arithmetic, ("torch", "transformers")), network)


def _network_encoder(path: Path, wanted: Encoder, given: str | None) -> Encoder:
    """The encoder that the network at `path` was trained on, which may have a new folder."""
    folder = Path(wanted.name)
    has_moved = folder.is_absolute() and not folder.exists()
    if given or not has_moved:
        encoder = resolve(given or wanted, layer=-1)
        if encoder.same_as(wanted):
            return encoder
    raise InputError(
        f"{path} was trained on {wanted.name} (revision {wanted.revision[:8]}), and would give "
        "wrong classes with any other.",
        Remedy("If its folder has moved", "encoder"),
    )


def _classify(
    encoded: _Encoded, count: int, examples: Examples, source: Source
) -> tuple[Floats, list[bool]]:
    """Each class's probability for the `count` texts, and which examples are right when left out.

    A row with no text has NaN. `source` is that of the examples.
    """
    examples_end = count + len(examples.texts)
    text_vectors = encoded.vectors[:count]
    example_vectors = encoded.vectors[count:examples_end]
    name_vectors = encoded.vectors[examples_end:]
    if np.isnan(example_vectors).any():
        raise source.error("an example holds nothing that the encoder can read.")
    usable = ~np.isnan(text_vectors[:, 0])
    labels = np.array(examples.labels)
    task: NearestMean | RelationTask
    if encoded.network:
        task = encoded.network.task(text_vectors[usable], example_vectors, labels)
    else:
        names = name_vectors if len(name_vectors) else None
        task = NearestMean.of(text_vectors[usable], example_vectors, labels, names)
    probabilities = np.full((count, len(examples.classes)), np.nan)
    probabilities[usable] = task.probabilities()
    return probabilities, task.leave_one_out()


def _accuracy_sentence(trials: Sequence[bool]) -> str:
    if not trials:
        return "With one example of each class, accuracy cannot be estimated. Give two or more."
    share = f"{sum(trials)} of {len(trials)} examples ({np.mean(trials):.0%})"
    return f"Left out in turn, {share} were classed rightly."


def _result_table(answered: Answered, classes: list[str], probabilities: Floats) -> pl.DataFrame:
    labels = [None if np.isnan(row[0]) else classes[row.argmax()] for row in probabilities]
    columns = [pl.Series("text", answered.texts), pl.Series("label", labels, pl.String)]
    for name, column in zip(classes, probabilities.T.astype(np.float32), strict=True):
        columns.append(pl.Series(f"p_{name}", column, nan_to_null=True))
    sure = probabilities.max(axis=1) >= _SURE_PROBABILITY
    columns.append(pl.Series("doubtful", ~sure))
    frame = pl.DataFrame(columns)
    if answered.labels is not None:  # what a person decided stands
        given = answered.labels != ""
        frame = frame.with_columns(
            label=answered.labels.zip_with(given, frame["label"]),
            doubtful=frame["doubtful"] & ~given,
            label_given=given,
        )
    if answered.ids is not None and answered.ids.name not in frame.columns:
        frame.insert_column(0, answered.ids)
    return frame
