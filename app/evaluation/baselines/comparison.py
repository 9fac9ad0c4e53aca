"""Scoring every baseline on the splits of the paper's protocol."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product
from pathlib import Path

import numpy as np

from ...errors import InputError, require_extra
from ...plan.model import Plan
from ...progress import Progress, Say, duration
from ...reduction.transform import Floats
from ...registry.catalogue import SelectedModel
from ...tables.outcomes import Outcome
from ..learner import Features, Rows, cohorts, predict
from ..metrics import decisions, score
from ..protocol import DRAWS, bootstrap
from ..summaries import FULL
from .trials import Baseline, People, Trial
from .words import BagOfWords, Word2Vec

REDUCED = "reduced"  # the reduction among the baselines; its k changes with the people
_SIZES = (50, 200, 1000)
_DRAWS_AT_FIFTY = 4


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


def _trials(outcomes: Sequence[Outcome], plan: Plan, groups: Rows | None) -> Iterator[Trial]:
    """The first few of the splits that the reduction's own curves have.

    Scores vary by 1 / √size, and larger samples cost more, so they get that much fewer draws.
    """
    at_fifty = plan.compare_draws or _DRAWS_AT_FIFTY
    for rows, group in cohorts(outcomes):
        splits = bootstrap(rows, plan.draws or DRAWS, plan.seed, groups)
        largest = max((size for size in splits if size <= _SIZES[-1]), default=0)
        kept = []
        for size, drawn in splits.items():
            if size in (*_SIZES, largest):
                draws = int(at_fifty * (50 / size) ** 0.5 + 0.5)
                kept += drawn[: max(draws, 1)]
        for outcome, (train, test) in product(group, kept):
            if np.ptp(outcome.values[test]):  # or there is nothing to score
                yield Trial(outcome, train, test)


class BaselineComparison:
    """The baselines that a plan names. Making this refuses any that cannot be run."""

    def __init__(
        self, people: People, plan: Plan, cache: bool | str | Path, progress: Progress
    ) -> None:
        self._people = people
        self._plan = plan
        self._cache = cache
        self._progress = progress
        self.record: dict[str, str | None] = {}  # each baseline's encoder or vectors
        self._baselines: dict[str, Baseline] = {}
        self._estimates: dict[str, Callable[[Sequence[Trial]], float]] = {}
        for name in plan.compare:
            self._add(name)

    def _add(self, name: str) -> None:
        plan = self._plan
        if name == "words":
            self._baselines[name] = BagOfWords(self._people)
            self.record[name] = None
        elif name == "word2vec":
            vectors = Path(plan.vectors) if plan.vectors else None
            self._baselines[name] = Word2Vec(self._people, vectors, plan.seed)
            self.record[name] = vectors.name if vectors else None
        else:
            require_extra("text")
            from .tuning import TrainedBaseline

            baseline = TrainedBaseline(
                name, self._people, plan.compare_encoder, plan.seed, self._cache, self._progress
            )
            self._baselines[name] = baseline
            self._estimates[name] = baseline.seconds
            self.record[name] = Path(baseline.encoder.name).name

    def among(self, people: People) -> "BaselineComparison":
        """For those of its people who are scored in the end."""
        if len(people) == len(self._people):
            return self
        return BaselineComparison(people, self._plan, self._cache, self._progress)

    def choose_trials(
        self,
        outcomes: Sequence[Outcome],
        groups: Rows | None = None,
        clusters: Mapping[str, Rows] | None = None,
    ) -> None:
        """An outcome's `clusters`, or else the `groups`, are never split by a trial."""
        clusters = clusters or {}
        plain = [outcome for outcome in outcomes if outcome.name not in clusters]
        self._trials = list(_trials(plain, self._plan, groups))
        for outcome in outcomes:
            if outcome.name in clusters:
                self._trials += _trials([outcome], self._plan, clusters[outcome.name])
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
        self, embeddings: Floats, select: Callable[[int], SelectedModel] | None
    ) -> list[BaselineScore]:
        """`select` gives the reduction for a number of people, if there is one to compare."""
        full = Features(FULL, embeddings, standardise=True)
        baselines: dict[str, Baseline] = {}
        if select:
            baselines[REDUCED] = _Frozen(
                lambda size: Features(REDUCED, select(size).reduction().transform(embeddings))
            )
        baselines[FULL] = _Frozen(lambda _: full)
        scores: list[BaselineScore] = []
        for name, baseline in (baselines | self._baselines).items():
            scores += _scores(name, self._trials, baseline.predict(self._trials))
        return scores


def _measured(trial: Trial, predicted: Floats) -> tuple[float, float]:
    """Its score, and its error."""
    outcome = trial.outcome
    truth = outcome.values[trial.test]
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
        yield BaselineScore(
            outcome=name,
            method=method,
            samples=size,
            draws=len(draws),
            metric=draws[0].outcome.metric,
            score=float(scores.mean()),
            least=float(scores.min()),
            most=float(scores.max()),
            error=float(errors.mean()),
        )
