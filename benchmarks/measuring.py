"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from fewdims.embedding.people import Embedding
from fewdims.tables.messages import Messages, read_messages
from fewdims.tables.outcomes import Outcome, read_outcomes
from fewdims.tables.source import Source
from fewdims.tables.table import open_table

FEWDIMS = str(Path(sys.executable).with_name("fewdims"))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: object, **options: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a whole command, start-up included."""
    # A small launcher, since a child's peak starts at the size of the process that forked it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    run = [sys.executable, "-S", "-c", launcher, *map(str, arguments)]
    elapsed, peak = subprocess.check_output(run, env=os.environ, **options).split()
    return float(elapsed), int(peak) / 1000


def corpus(data: Path, name: str) -> Messages:
    return read_messages(open_table(Source(data / name / "messages.csv.gz")))


def embedded(data: Path, name: str, count: int) -> tuple[list[str], np.ndarray]:
    people = corpus(data, name)
    return people.ids[:count], Embedding(progress=True)(people.people[:count])


def first_outcomes(source: Source, people: Messages, count: int) -> list[Outcome]:
    return [Outcome(o.name, o.values[:count]) for o in read_outcomes(source, people).outcomes]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(cells: Sequence[str]) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def five_a_class(frame: pl.DataFrame, seed: int) -> pl.DataFrame:
    shuffled = frame.filter(split="train").sample(fraction=1, shuffle=True, seed=seed)
    return shuffled.group_by("label", maintain_order=True).head(5)
