"""The job `classify`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ..errors import InputError, require_extra
from ..fewshot.prototypes import ENCODER, LAYER, Task, spoken_names
from ..progress import Say
from ..reduction.transform import Floats
from ..tables.examples import read_examples, read_rows
from ..tables.ids import numbered
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from ..tables.source import Source
from .inputs import Options
from .origin import Origin, versions

if TYPE_CHECKING:
    from ..fewshot.relation import RelationNetwork

_SURE = 0.6


@dataclass(frozen=True)
class Coding:
    """The examples, and how to learn from them."""

    labelled: Source
    label_column: str | None = None
    use_names: bool = True
    relation: Path | None = None


def _embedded(texts: Sequence[str], options: Options) -> tuple[Floats, Origin]:
    if options.encoder in (None, ENCODER):
        layer = LAYER if options.layer is None else options.layer
        options = replace(options, encoder=ENCODER, layer=layer)
    embedding = options.embedding()
    return embedding([[text] for text in texts]), Origin.of(embedding)


def _related(
    texts: Sequence[str], path: Path, options: Options
) -> tuple[Floats, Origin, "RelationNetwork"]:
    if options.scheduler or options.layer is not None or options.precision != "fast":
        raise InputError("--relation goes with none of --scheduler, --layer and --precision.")
    require_extra("text")
    from ..embedding.hub import resolve
    from ..embedding.plain import has_bfloat16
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
            "wrong classes with any other. If it has moved, name its folder with --encoder."
        )
    reader = Reader(encoder, texts)
    network = stored.network(encoder, reader.stack.width)
    readable = [row for row, pieces in enumerate(reader.pieces) if pieces]
    vectors = np.full((len(texts), len(network.weights)), np.nan, np.float32)
    if readable:
        vectors[readable] = network.vectors(reader, readable, options.progress)
    arithmetic = "bfloat16" if has_bfloat16() else "float32"
    return vectors, Origin(encoder, arithmetic, versions("torch", "transformers")), network


def classify_file(source: Source, coding: Coding, output: Path, options: Options, say: Say) -> None:
    labelled = coding.labelled
    check_output(output, source.path, labelled.path, suffixes=FRAME_SUFFIXES)
    (texts, columns), examples = read_rows(source), read_examples(labelled, coding.label_column)
    classes = examples.classes
    names = spoken_names(classes) if coding.use_names and not coding.relation else None
    say(
        f"Read {len(texts):,} texts from {columns}, and {examples}. The classes' names "
        f"{'count as examples too' if names else 'are not used'}."
    )
    everything, network = [*texts, *examples.texts, *(names or ())], None
    if coding.relation:
        vectors, origin, network = _related(everything, coding.relation, options)
    else:
        vectors, origin = _embedded(everything, options)
    own, known, named = np.split(vectors, [len(texts), len(texts) + len(examples.texts)])
    if np.isnan(known).any():
        raise labelled.error("an example holds nothing that the encoder can read.")
    usable = ~np.isnan(own[:, 0])
    given = own[usable], known, np.array(examples.labels)
    task = network.task(*given) if network else Task.of(*given, named if names else None)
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
    trials = task.leave_one_out()
    record = origin.record(source, numbered(len(texts)), usable.tolist()) | {
        "examples": labelled.name,
        "relation_network": coding.relation and coding.relation.name,
        "class_names_used": bool(names),
        "leave_one_out": {"right": sum(trials), "of": len(trials)},
    }
    write_frame(output, frame, record)
    if trials:
        share = f"{sum(trials)} of {len(trials)} examples ({np.mean(trials):.0%})"
        say(f"Left out in turn, {share} were classed rightly.")
    else:
        say("With one example of each class, accuracy cannot be estimated. Give two or more.")
    say(f"Wrote {output}: {doubtful.sum():,} rows are doubtful, {(~usable).sum():,} with no text.")
