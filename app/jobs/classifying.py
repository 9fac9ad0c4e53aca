"""The job `classify`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ..fewshot.prototypes import ENCODER, LAYER, Task, spoken_names
from ..tables.examples import read_examples, read_rows
from ..tables.ids import numbered
from ..tables.output import FRAME_SUFFIXES, check_output, write_frame
from ..tables.source import Source
from .inputs import Options, Origin, Say

_SURE = 0.6


def classify_file(
    source: Source,
    labelled: Source,
    label_column: str | None,
    use_names: bool,
    output: Path,
    options: Options,
    say: Say,
) -> None:
    check_output(output, source.path, labelled.path, suffixes=FRAME_SUFFIXES)
    texts, examples = read_rows(source), read_examples(labelled, label_column)
    classes = examples.classes
    names = spoken_names(classes) if use_names else None
    say(
        f"Read {len(texts):,} texts, and {len(examples.texts):,} examples of {len(classes)} "
        f"classes. The classes' names {'count as examples too' if names else 'are not used'}."
    )
    if options.encoder is None:
        options = replace(
            options, encoder=ENCODER, layer=LAYER if options.layer is None else options.layer
        )
    embedding = options.embedding()
    vectors = embedding([[text] for text in [*texts, *examples.texts, *(names or ())]])
    own, known, named = np.split(vectors, [len(texts), len(texts) + len(examples.texts)])
    if np.isnan(known).any():
        raise labelled.error("an example holds nothing that the encoder can read.")
    usable = ~np.isnan(own[:, 0])
    task = Task.of(own[usable], known, np.array(examples.labels), named if names else None)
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
    record = Origin.of(embedding).record(source, numbered(len(texts)), usable.tolist()) | {
        "examples": labelled.path.name,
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
