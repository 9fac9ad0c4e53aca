"""Everything that has one row a person, or one row an entry in a diary study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Features, Rows


@dataclass(frozen=True, kw_only=True)
class Sample:
    """All of its parts have the same rows, in the same order, and `take` keeps them so.

    `questions` has an embedding of each open question, if there are several. `labels` has the
    columns that are, or may be, clusters. Rows with the same number in `groups` must share a fold.
    """

    ids: Sequence[str]
    embeddings: Floats
    outcomes: Sequence[Outcome]
    texts: Sequence[Sequence[str]] | None = None
    questions: Mapping[str, Floats] = field(default_factory=dict)
    controls: Sequence[Outcome] = ()
    by: Outcome | None = None
    labels: Mapping[str, pl.Series] = field(default_factory=dict)
    groups: Rows | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, kept: NDArray[np.bool_]) -> "Sample":
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        return Sample(
            ids=list(compress(self.ids, kept)),
            embeddings=self.embeddings[rows],
            outcomes=[outcome.of(rows) for outcome in self.outcomes],
            texts=None if self.texts is None else list(compress(self.texts, kept)),
            questions={name: vectors[rows] for name, vectors in self.questions.items()},
            controls=[control.of(rows) for control in self.controls],
            by=None if self.by is None else self.by.of(rows),
            labels={name: cells.gather(rows) for name, cells in self.labels.items()},
            groups=None if self.groups is None else self.groups[rows],
        )

    @cached_property
    def persons(self) -> Rows:
        """Whose each row is, as a number."""
        return np.unique(self.ids, return_inverse=True)[1]

    def people_in(self, rows: Rows) -> int:
        return len(np.unique(self.persons[rows]))

    def people_with(self, outcome: Outcome) -> int:
        return self.people_in(np.flatnonzero(np.isfinite(outcome.values)))

    def is_of_persons(self, variable: Outcome) -> bool:
        """Whether it is the same on all of each person's rows."""
        return is_same_within(variable, self.persons)

    def features(self, name: str, values: Floats, standardise: bool = True) -> Features:
        """Some `values`, one row for each of the sample's, to be learnt from."""
        return Features(name, values, standardise, self.groups)


def is_same_within(variable: Outcome, units: Rows) -> bool:
    """Whether it has one value, gaps aside, on all rows of each person or cluster."""
    known = np.isfinite(variable.values)
    pairs = np.unique(np.column_stack([units, variable.values])[known], axis=0)
    return len(pairs) == len(np.unique(units[known]))
