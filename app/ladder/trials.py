"""What every rung is asked, and how it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..evaluation.learner import Rows
from ..reduction.transform import Floats
from ..tables.outcomes import Outcome

People = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Trial:
    """A person may be in `train` several times. Not even the texts of `test` are learnt from."""

    outcome: Outcome
    train: Rows
    test: Rows


class Rung(Protocol):
    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        """For each trial's test people, a number each, or a logit for each class."""
