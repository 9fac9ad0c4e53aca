"""The corpora that a description file lists, read and embedded on demand."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from ..embedding.embedder import TextEmbedder
from ..evaluation.directions import contrast_direction, sign_towards
from ..evaluation.learner import Rows
from ..library.reading import read
from ..reduction.moments import Moments
from ..reduction.transform import Floats
from ..registry.manifest import Corpus
from ..tables.outcomes import Outcome
from ..tables.study import Study


@dataclass(eq=False)
class Dataset:
    name: str
    folder: Path
    embedding: TextEmbedder
    title: str
    credit: str
    terms: str
    note: str = ""
    fits: list[str] = field(default_factory=list)
    guides: dict[str, list[str]] = field(default_factory=dict)
    tasks: dict[str, list[str]] = field(default_factory=dict)
    constructs: dict[str, str] = field(default_factory=dict)
    same_as: str | None = None
    most: int | None = None  # people to take, if it has no outcomes

    @cached_property
    def study(self) -> Study:
        return read(self.folder / "messages.csv.gz")

    @property
    def texts(self) -> list[list[str]]:
        return (self.study.texts or [])[: None if self.guides or self.tasks else self.most]

    @cached_property
    def vectors(self) -> Floats:
        return self.embedding(self.texts)

    @cached_property
    def moments(self) -> Moments:
        return _moments([self])

    def outcomes(self, names: list[str]) -> list[Outcome]:
        return read(self.study, outcomes=self.folder / "outcomes.csv", outcome=names).outcomes

    def numeric(self, domain: str) -> list[Outcome]:
        """The domain's tasks, with classes as 0 and 1."""
        return [outcome.as_numeric() for outcome in self.outcomes(self.tasks[domain])]

    def construct_of(self, outcome: Outcome) -> tuple[str, int]:
        """What an outcome measures, and -1 if its values run the other way."""
        name = (said := self.constructs[outcome.name]).removeprefix("-")
        return name, sign_towards(name, outcome) * (1 if said == name else -1)

    def card(self, guided: bool = False) -> Corpus:
        described = {name: getattr(self, name) for name in ("title", "credit", "terms", "note")}
        outcomes = [name for names in self.guides.values() for name in names if guided]
        return Corpus(name=self.name, people=self.moments.count, outcomes=outcomes, **described)


def _moments(datasets: list[Dataset], keep: int = 0) -> Moments:
    vectors = [dataset.vectors for dataset in datasets]
    with threadpool_limits(1):  # the same order of sums on every run
        return Moments(vectors, keep)


class Statements:
    """Pairs of model-written texts, at the high and the low end of each construct."""

    def __init__(self, path: Path, embedding: TextEmbedder) -> None:
        pairs = pl.read_csv(path)
        self._constructs = pairs["construct"].to_numpy()
        self._high, self._low = (embedding([[t] for t in pairs[end]]) for end in ("high", "low"))

    def of(self, construct: str) -> Rows:
        return np.flatnonzero(self._constructs == construct)

    def direction(self, pairs: Rows, deviation: Floats) -> Floats:
        return contrast_direction(self._high[pairs], self._low[pairs], deviation)


class Corpora:
    def __init__(
        self, description: Path, data: Path, embedding: TextEmbedder, most: int | None = None
    ) -> None:
        described = tomllib.loads(description.read_text("utf-8"))
        self.terms: str = described["terms"]
        self.statements: dict[str, Any] = described["statements"]
        self.named: dict[str, Any] = described.get("named", {})
        self.embedding, self.folder = embedding, description.parent
        self.moments = cache(lambda domain, keep=0: _moments(self.fitting(domain), keep))
        self.all = [
            Dataset(name, data / name, embedding, most=most, **values)
            for name, values in described["corpora"].items()
        ]

    @cached_property
    def written(self) -> Statements:
        return Statements(self.folder / self.statements["file"], self.embedding)

    def fitting(self, domain: str) -> list[Dataset]:
        return [dataset for dataset in self.all if domain in dataset.fits]

    def tasks(self) -> list[tuple[Dataset, str]]:
        return [(dataset, domain) for dataset in self.all for domain in dataset.tasks]
