"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

import fewdims
from fewdims.embedding.embedder import TextEmbedder
from fewdims.tables.outcomes import Outcome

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


def corpus(data: Path, name: str) -> fewdims.Study:
    return fewdims.read(data / name / "messages.csv.gz")


def embedded(data: Path, name: str, count: int) -> tuple[list[str], np.ndarray]:
    people = corpus(data, name)
    return people.ids[:count], TextEmbedder(progress=True)(people.texts[:count])


def bloggers_outcomes(data: Path, count: int, *names: str) -> list[Outcome]:
    scores = data / "labelled/blog/outcomes.csv"
    study = fewdims.read(corpus(data, "labelled/blog"), outcomes=scores, outcome=names)
    return [Outcome(o.name, o.values[:count]) for o in study.outcomes]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(cells: Sequence[str]) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def five_a_class(frame: pl.DataFrame, seed: int) -> pl.DataFrame:
    shuffled = frame.filter(split="train").sample(fraction=1, shuffle=True, seed=seed)
    return shuffled.group_by("label", maintain_order=True).head(5)
