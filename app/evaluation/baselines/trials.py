"""What every baseline is asked, and how it answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

from ...reduction.transform import Floats
from ...tables.outcomes import Outcome
from ..learner import Rows

People = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Trial:
    """A person may be in `train` several times. Not even the texts of `test` are learnt from."""

    outcome: Outcome
    train: Rows
    test: Rows


def by_test_people(trials: Iterable[Trial]) -> list[list[Trial]]:
    """Runs of trials that may learn from the same unlabelled texts, and so share their start."""
    return [list(group) for _, group in groupby(trials, lambda trial: trial.test.tolist())]


class Baseline(Protocol):
    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        """For each trial's test people, a number each, or a logit for each class."""
