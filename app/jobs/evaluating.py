"""The job `evaluate`."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..evaluation.evaluate import evaluate
from ..evaluation.protocol import DRAWS
from ..files import check_output_file, check_output_folder
from ..ladder.comparing import Comparison, Ladder
from ..progress import Say
from ..registry.catalogue import Catalogue, Wanted
from ..reports.report import COMPARISON, FILES, summary, write_report
from ..tables.messages import Messages
from ..tables.people import read_people
from ..tables.source import Source
from .features import model_record
from .inputs import Labels, Options, describe, embeddings_for


@dataclass(frozen=True)
class Design:
    draws: int = DRAWS
    seed: int = 0
    reliabilities: tuple[float, float] | None = None
    comparison: Comparison | None = None

    def __post_init__(self) -> None:
        if not DRAWS <= self.draws <= 1000:
            raise InputError(f"The number of draws must be from {DRAWS} to 1,000.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
        if not all(0 < reliability <= 1 for reliability in self.reliabilities or ()):
            raise InputError("A reliability must be above 0 and at most 1.")


def evaluate_file(
    source: Source,
    labels: Labels,
    design: Design,
    output: Path,
    catalogue: Catalogue,
    wanted: Wanted,
    options: Options,
    say: Say,
) -> tuple[list[str], str]:
    """Return a line for each outcome, and the methods paragraph."""
    check_output_folder(output)
    for name in (*FILES, COMPARISON) if output.is_dir() else ():
        check_output_file(output / name, source.path, labels.source.path)
    choose = partial(wanted.choose, catalogue)
    model = choose(1).model
    people = read_people(source)
    describe(people, source, say)
    usable = np.array(people.usable)
    ids = list(compress(people.ids, usable))
    read = labels.read(people, say)
    outcomes = [replace(outcome, values=outcome.values[usable]) for outcome in read.outcomes]
    ladder = None
    if comparison := design.comparison:
        if not isinstance(people, Messages):
            raise source.error("it holds embeddings, and --compare needs the texts.")
        texts = list(compress(people.people, usable))
        ladder = Ladder(
            texts, outcomes, comparison, design.draws, design.seed, options.cache, options.progress
        )
        ladder.announce(say)
    embeddings, origin = embeddings_for(model, people, source, options)
    choose(1).reduction().transform(embeddings.vectors, name=str(source))  # refuses wrong ones
    if not np.ptp(embeddings.vectors[usable], axis=0).any():
        raise source.error("everybody in it has the same embedding.")
    findings = evaluate(
        embeddings.vectors[usable], outcomes, choose, design.draws, design.seed, options.progress
    )
    record = origin.record(source, people.ids, people.usable) | {
        "outcomes": labels.source.name,
        "notes": read.notes,
        "seed": design.seed,
        "draws": design.draws,
        "reliabilities": design.reliabilities,
        "comparison": ladder and ladder.record,
        "models": {f.full.outcome.name: model_record(f.choice) for f in findings},
    }
    standings = ladder.climb(embeddings.vectors[usable], choose) if ladder else []
    methods = write_report(output, ids, findings, standings, record)
    for line in (lines := list(map(summary, findings))):
        say(line)
    say(f"Wrote {output / 'report.html'}, with the tables beside it.")
    return lines, methods
