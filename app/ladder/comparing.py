"""Scoring every rung on the splits of the paper's protocol."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product
from pathlib import Path

import numpy as np

from ..errors import InputError, require_extra
from ..evaluation.learner import Features, cohorts, predict
from ..evaluation.metrics import decisions, score
from ..evaluation.protocol import bootstrap
from ..evaluation.summaries import FULL
from ..progress import Progress, Say, duration
from ..reduction.transform import Floats
from ..registry.catalogue import Choice
from ..tables.outcomes import Outcome
from . import REDUCED, RUNGS
from .trials import People, Rung, Trial
from .words import BagOfWords, Word2Vec

_SIZES = (50, 200, 1000)


@dataclass(frozen=True)
class Comparison:
    rungs: tuple[str, ...] = tuple(RUNGS)
    draws: int = 4  # of 50 people. Larger samples vary less and cost more, so they get fewer.
    vectors: Path | None = None
    encoder: str | None = None


@dataclass(frozen=True)
class Standing:
    """Over the draws: the mean, least and greatest score, and the mean error.

    `error` is the share classed wrongly, or the root mean square error.
    """

    outcome: str
    method: str
    samples: int
    draws: int
    metric: str
    score: float
    least: float
    most: float
    error: float


class _Frozen:
    def __init__(self, features: Callable[[int], Features]) -> None:
        self._features = cache(features)

    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        for trial in trials:
            features = self._features(len(trial.train))
            yield predict(features, [trial.outcome], trial.train, trial.test)[0]


def _trials(outcomes: Sequence[Outcome], draws: int, at_fifty: int, seed: int) -> Iterator[Trial]:
    """The first few of the `draws` splits that the reduction's own curves have."""
    for cohort, group in cohorts(outcomes):
        splits = bootstrap(cohort, draws, seed)
        largest = max((size for size in splits if size <= _SIZES[-1]), default=0)
        kept = [
            split
            for size in splits
            if size in (*_SIZES, largest)
            for split in splits[size][: max(int(at_fifty * (50 / size) ** 0.5 + 0.5), 1)]
        ]
        for outcome, (train, test) in product(group, kept):
            if np.ptp(outcome.values[test]):  # or there is nothing to score
                yield Trial(outcome, train, test)


class Ladder:
    """Everything that can be refused is refused here, before the long work."""

    def __init__(
        self,
        people: People,
        outcomes: Sequence[Outcome],
        comparison: Comparison,
        draws: int,
        seed: int,
        cache: bool | str | Path,
        progress: Progress,
    ) -> None:
        self._trials = list(_trials(outcomes, draws, comparison.draws, seed))
        if not self._trials:
            raise InputError("--compare needs 70 people with an outcome: 50 to train, 20 to test.")
        compared = {trial.outcome.name for trial in self._trials}
        self._left_out = [repr(o.name) for o in outcomes if o.name not in compared]
        self.record: dict[str, str | None] = {}  # each rung's encoder or vectors
        self._rungs: dict[str, Rung] = {}
        self._estimates: dict[str, Callable[[Sequence[Trial]], float]] = {}
        for name in (name for name in RUNGS if name in comparison.rungs):
            if name == "words":
                self._rungs[name], self.record[name] = BagOfWords(people), None
            elif name == "word2vec":
                self._rungs[name] = Word2Vec(people, comparison.vectors, seed)
                self.record[name] = comparison.vectors.name if comparison.vectors else None
            else:
                require_extra("text")
                from .tuning import Tuning

                rung = Tuning(name, people, comparison.encoder, seed, cache, progress)
                self._rungs[name], self._estimates[name] = rung, rung.seconds
                self.record[name] = Path(rung.encoder.name).name

    def announce(self, say: Say) -> None:
        if self._left_out:
            say(f"Too few people to test on, so not compared: {', '.join(self._left_out)}.")
        for name, seconds in self._estimates.items():
            say(f"'{name}' will take {duration(seconds(self._trials))} on this computer.")
        if self._estimates:
            say("For less, name rungs after --compare, or pick an --outcome.")

    def climb(self, embeddings: Floats, choose: Callable[[int], Choice]) -> list[Standing]:
        full = Features(FULL, embeddings)
        rungs: dict[str, Rung] = {
            REDUCED: _Frozen(
                lambda size: Features(REDUCED, choose(size).reduction().transform(embeddings))
            ),
            FULL: _Frozen(lambda _: full),
        }
        return [
            standing
            for name, rung in (rungs | self._rungs).items()
            for standing in _standings(name, self._trials, rung.predict(self._trials))
        ]


def _measured(trial: Trial, predicted: Floats) -> tuple[float, float]:
    outcome, truth = trial.outcome, trial.outcome.values[trial.test]
    found = score(outcome, trial.test, decisions(outcome, predicted, trial.train))
    if outcome.classes:
        return found, float(np.mean(predicted.argmax(1) != truth))
    return found, float(np.sqrt(np.mean((predicted - truth) ** 2)))


def _standings(
    method: str, trials: Sequence[Trial], predictions: Iterator[Floats]
) -> Iterator[Standing]:
    for (name, size), group in groupby(trials, lambda t: (t.outcome.name, len(t.train))):
        draws = list(group)
        scores, errors = np.transpose([_measured(trial, next(predictions)) for trial in draws])
        figures = map(float, (scores.mean(), scores.min(), scores.max(), errors.mean()))
        yield Standing(name, method, size, len(draws), draws[0].outcome.metric, *figures)
