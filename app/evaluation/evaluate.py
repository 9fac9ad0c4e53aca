"""One user's study: cross-validated scores, contrasts and learning curves for each outcome."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations

import numpy as np

from ..progress import Progress, tracking
from ..reduction.transform import Floats
from ..registry.catalogue import SelectedModel
from ..rule import ROWS
from ..tables.outcomes import MIN_PEOPLE, Outcome
from . import contrasts
from .adaptive import ADAPTIVE, Adaptive
from .contrasts import Difference, GroupResult, difference
from .controls import BOTH, CONTROLS, Controlled, control_columns
from .crossvalidation import HeldOut, cross_validate, groups_of, halvings, trained_on
from .learner import Features, Learner, Rows, cohorts, penalised
from .metrics import Score
from .protocol import DRAWS, Point, learning_curves
from .summaries import FULL

WORD_COUNT = "word-count"
_SEPARATE = 4  # up to this many patterns of gaps, each has folds of its own
_CURVES_UP_TO = 500  # unless draws are asked for. Larger samples would take most of the time.


@dataclass
class OutcomeResult:
    """`runs` has each learner's held-out predictions, by the name of its features."""

    outcome: Outcome
    model: SelectedModel
    runs: dict[str, HeldOut] = field(default_factory=dict)
    growth: list[Point] = field(default_factory=list)  # by the number of people trained on
    curves: list[Point] = field(default_factory=list)  # by the paper's protocol, for every k
    differences: list[Difference] = field(default_factory=list)
    questions: list[HeldOut] = field(default_factory=list)
    groups: list[GroupResult] = field(default_factory=list)
    levels: dict[str, Score] = field(default_factory=dict)  # r within and between people

    @property
    def headline(self) -> HeldOut:
        return self.runs[ADAPTIVE]

    @property
    def reduced(self) -> HeldOut:
        return self.runs[self.model.features]


@dataclass(frozen=True)
class Evaluation:
    """Each array has one row a person. `select` picks the reduction for a number of them."""

    embeddings: Floats
    select: Callable[[int], SelectedModel]
    adaptive: Adaptive
    groups: Rows | None = None
    words: Floats | None = None
    questions: Mapping[str, Floats] = field(default_factory=dict)
    controls: Sequence[Outcome] = ()
    by: Outcome | None = None
    persons: Rows | None = None  # whose each row is, if people have several
    draws: int | None = None
    seed: int = 0

    def run(self, outcomes: Sequence[Outcome], progress: Progress = False) -> list[OutcomeResult]:
        results = {o.name: OutcomeResult(o, self.select(self._people(o))) for o in outcomes}
        full, model = self._features(FULL, self.embeddings, True), self.select(1).model
        reduced = cache(
            lambda k: self._features(
                f"{model.entry.method}-{k}",
                model.reduction(k).transform(self.embeddings, check=False),
            )
        )
        both: dict[str, Learner] = {FULL: penalised, ADAPTIVE: self.adaptive}

        def validate(
            people: Rows, group: list[Outcome], size: int | None = None
        ) -> Iterable[HeldOut]:
            for k in dict.fromkeys(results[outcome.name].model.k for outcome in group):
                own = [outcome for outcome in group if results[outcome.name].model.k == k]
                yield from cross_validate(reduced(k), own, people, self.seed, size)
            yield from cross_validate(full, group, people, self.seed, size, both)

        pooled, separate = cohorts(outcomes, pool=True), cohorts(outcomes)
        with tracking("Evaluating", 3 * len(outcomes), progress) as advance:
            for people, group in separate if len(separate) <= _SEPARATE else pooled:
                for run in [*validate(people, group), *self._baselines(people, group)]:
                    results[run.outcome.name].runs[run.features] = run
                for run in self._each_question(people, group):
                    results[run.outcome.name].questions.append(run)
                advance(len(group))
            for people, group in pooled:
                runs = [
                    (size, r)
                    for size in halvings(len(people))
                    for r in validate(people, group, size)
                ]
                for outcome in group:
                    result = results[outcome.name]
                    last = (result.reduced, result.runs[FULL], result.headline)
                    runs += [(trained_on(outcome.people), run) for run in last]
                for size, run in runs:
                    result, score = results[run.outcome.name], run.score
                    k = full.k if run.features in both else result.model.k
                    result.growth.append(
                        Point(size, run.features, k, score.score, score.low, score.high)
                    )
                advance(len(group))
                ks = sorted({*model.entry.sizes, *(results[o.name].model.k for o in group)})
                ladder = [*map(reduced, ks), full]
                design = self.draws or DRAWS, self.seed, ROWS[-1] if self.draws else _CURVES_UP_TO
                for name, points in learning_curves(ladder, group, people, *design).items():
                    results[name].curves = points
                advance(len(group))
        return [self._contrasted(result) for result in results.values()]

    def _features(self, name: str, values: Floats, standardise: bool = False) -> Features:
        return Features(name, values, standardise, self.groups)

    def _people(self, outcome: Outcome) -> int:
        return int(groups_of(self.persons, np.flatnonzero(np.isfinite(outcome.values))).max() + 1)

    def _baselines(self, people: Rows, outcomes: list[Outcome]) -> Iterable[HeldOut]:
        if self.words is not None:
            lengths = self._features(WORD_COUNT, np.log1p(self.words)[:, None], True)
            yield from cross_validate(lengths, outcomes, people, self.seed)
        if self.controls:
            count = (columns := control_columns(self.controls)).shape[1]
            features = self._features(BOTH, np.hstack([columns, self.embeddings]), True)
            learners = {CONTROLS: Controlled(count, None), BOTH: Controlled(count, self.adaptive)}
            yield from cross_validate(features, outcomes, people, self.seed, None, learners)

    def _each_question(self, people: Rows, outcomes: list[Outcome]) -> Iterable[HeldOut]:
        """On the people who answered all of them."""
        for vectors in self.questions.values():
            people = people[np.isfinite(vectors[people, 0])]
        enough = [o for o in outcomes if o.of(people).people >= MIN_PEOPLE]
        if enough and len(np.unique(groups_of(self.groups, people))) >= MIN_PEOPLE:
            for name, vectors in self.questions.items():
                features = self._features(name, np.nan_to_num(vectors), True)
                yield from cross_validate(
                    features, enough, people, self.seed, None, {name: self.adaptive}
                )

    def _contrasted(self, result: OutcomeResult) -> OutcomeResult:
        runs, headline = result.runs, result.headline
        others = [run for name, run in runs.items() if name not in (ADAPTIVE, CONTROLS, BOTH)]
        differences = [difference(headline, run) for run in others]
        if self.controls:
            differences.append(difference(runs[BOTH], runs[CONTROLS]))
        differences += [difference(*two) for two in combinations(result.questions, 2)]
        if self.persons is not None and result.outcome.metric != "f1":
            result.levels = contrasts.within_and_between(headline, self.persons)
        groups = contrasts.by_group(headline, self.by) if self.by else []
        return replace(result, differences=differences, groups=groups)
