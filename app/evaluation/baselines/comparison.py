"""Scoring every baseline on the splits of the paper's protocol."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product
from pathlib import Path

import numpy as np

from ...choices import BASELINES
from ...errors import InputError, require_extra
from ...progress import Progress, Say, duration
from ...reduction.transform import Floats
from ...registry.catalogue import SelectedModel
from ...tables.outcomes import Outcome
from ..learner import Features, Rows, cohorts, predict
from ..metrics import decisions, score
from ..protocol import bootstrap
from ..summaries import FULL
from .trials import Baseline, People, Trial
from .words import BagOfWords, Word2Vec

REDUCED = "reduced"  # the reduction among the baselines; its k changes with the people
_SIZES = (50, 200, 1000)


@dataclass(frozen=True)
class Comparing:
    """Which other ways to learn to try.

    compare : bool or list of str, default False
        True for all, or some of "words", "word2vec", "finetune", "ulmfit" and "scratch".
    compare_draws : int, default 4
        Training samples of 50 people. Larger samples vary less and cost more, so they get fewer.
    compare_encoder : str, optional
        A BERT-like encoder, for the baselines that train one.
    vectors : path, optional
        A word2vec file.
    """

    compare: bool | str | Sequence[str] = False
    compare_draws: int | None = None
    compare_encoder: str | None = None
    vectors: Path | None = None

    @property
    def baselines(self) -> list[str]:
        if isinstance(self.compare, bool):
            asked = self.compare or self.compare_draws or self.compare_encoder or self.vectors
            return list(BASELINES) if asked else []
        names = {self.compare} if isinstance(self.compare, str) else set(self.compare or BASELINES)
        if unknown := names - set(BASELINES):
            raise InputError(f"There is no baseline {unknown.pop()!r}.", candidates=BASELINES)
        return [name for name in BASELINES if name in names]


@dataclass(frozen=True)
class BaselineScore:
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


def _trials(
    outcomes: Sequence[Outcome], draws: int, at_fifty: int, seed: int, groups: Rows | None
) -> Iterator[Trial]:
    """The first few of the `draws` splits that the reduction's own curves have."""
    for cohort, group in cohorts(outcomes):
        splits = bootstrap(cohort, draws, seed, groups)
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


class BaselineComparison:
    """Everything that can be refused is refused here, before the long work."""

    def __init__(
        self,
        people: People,
        comparison: Comparing,
        seed: int,
        cache: bool | str | Path,
        progress: Progress,
    ) -> None:
        self._at_fifty, self._seed = comparison.compare_draws or 4, seed
        self.record: dict[str, str | None] = {}  # each baseline's encoder or vectors
        self._baselines: dict[str, Baseline] = {}
        self._estimates: dict[str, Callable[[Sequence[Trial]], float]] = {}
        for name in comparison.baselines:
            if name == "words":
                self._baselines[name], self.record[name] = BagOfWords(people), None
            elif name == "word2vec":
                vectors = Path(comparison.vectors) if comparison.vectors else None
                self._baselines[name] = Word2Vec(people, vectors, seed)
                self.record[name] = vectors.name if vectors else None
            else:
                require_extra("text")
                from .tuning import TrainedBaseline

                baseline = TrainedBaseline(
                    name, people, comparison.compare_encoder, seed, cache, progress
                )
                self._baselines[name], self._estimates[name] = baseline, baseline.seconds
                self.record[name] = Path(baseline.encoder.name).name

    def plan(self, outcomes: Sequence[Outcome], draws: int, groups: Rows | None = None) -> None:
        self._trials = list(_trials(outcomes, draws, self._at_fifty, self._seed, groups))
        if not self._trials:
            raise InputError(
                "A comparison needs 70 people with an outcome: 50 to train, 20 to test."
            )
        compared = {trial.outcome.name for trial in self._trials}
        self._left_out = [repr(o.name) for o in outcomes if o.name not in compared]

    def announce(self, say: Say) -> None:
        if self._left_out:
            say(f"Too few people to test on, so not compared: {', '.join(self._left_out)}.")
        for name, seconds in self._estimates.items():
            say(f"'{name}' will take {duration(seconds(self._trials))} on this computer.")
        if self._estimates:
            say("For less, name fewer baselines or outcomes.")

    def score_baselines(
        self, embeddings: Floats, choose: Callable[[int], SelectedModel]
    ) -> list[BaselineScore]:
        full = Features(FULL, embeddings, standardise=True)
        baselines: dict[str, Baseline] = {
            REDUCED: _Frozen(
                lambda size: Features(REDUCED, choose(size).reduction().transform(embeddings))
            ),
            FULL: _Frozen(lambda _: full),
        }
        return [
            baseline_score
            for name, baseline in (baselines | self._baselines).items()
            for baseline_score in _scores(name, self._trials, baseline.predict(self._trials))
        ]


def _measured(trial: Trial, predicted: Floats) -> tuple[float, float]:
    outcome, truth = trial.outcome, trial.outcome.values[trial.test]
    found = score(outcome, trial.test, decisions(outcome, predicted, trial.train))
    if outcome.classes:
        return found, float(np.mean(predicted.argmax(1) != truth))
    return found, float(np.sqrt(np.mean((predicted - truth) ** 2)))


def _scores(
    method: str, trials: Sequence[Trial], predictions: Iterator[Floats]
) -> Iterator[BaselineScore]:
    for (name, size), group in groupby(trials, lambda t: (t.outcome.name, len(t.train))):
        draws = list(group)
        scores, errors = np.transpose([_measured(trial, next(predictions)) for trial in draws])
        figures = map(float, (scores.mean(), scores.min(), scores.max(), errors.mean()))
        yield BaselineScore(name, method, size, len(draws), draws[0].outcome.metric, *figures)
