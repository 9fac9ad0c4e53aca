"""One user's study: cross-validated scores and learning curves for each outcome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ..progress import Progress, tracking
from ..reduction.transform import Floats
from ..registry.catalogue import SelectedModel
from ..tables.outcomes import Outcome
from .crossvalidation import CrossValidation, cross_validate, halvings
from .learner import Features, Rows, cohorts
from .protocol import DRAWS, Point, learning_curves
from .summaries import FULL


@dataclass(frozen=True)
class OutcomeResult:
    model: SelectedModel
    reduced: CrossValidation
    full: CrossValidation
    growth: list[Point]  # cross-validated, by the number of people trained on
    curves: list[Point]  # by the paper's protocol, for every k


def evaluate_outcomes(
    embeddings: Floats,
    outcomes: Sequence[Outcome],
    choose: Callable[[int], SelectedModel],
    draws: int = DRAWS,
    seed: int = 0,
    progress: Progress = False,
) -> list[OutcomeResult]:
    """`choose` picks the reduction for a number of labelled people."""
    model, full = choose(1).model, Features(FULL, embeddings, standardise=True)

    @cache
    def reduced(k: int) -> Features:
        return Features(f"{model.entry.method}-{k}", model.reduction(k).transform(embeddings))

    def study(people: Rows, group: list[Outcome]) -> Iterator[OutcomeResult]:
        choice = choose(len(people))
        ladder = [*map(reduced, sorted({*model.entry.sizes, choice.k})), full]
        curves = learning_curves(ladder, group, people, draws, seed)
        sizes, pair = halvings(len(people)), (reduced(choice.k), full)
        runs = [
            (size, f, cross_validate(f, group, people, seed, size if size < sizes[-1] else None))
            for size in sizes
            for f in pair
        ]
        for index, outcome in enumerate(group):
            growth = [
                Point(size, f.name, f.k, found.score, found.low, found.high)
                for size, f, results in runs
                for found in [results[index].score]
            ]
            few, many = (results[index] for _, _, results in runs[-2:])
            yield OutcomeResult(choice, few, many, growth, curves[outcome.name])

    findings: dict[str, OutcomeResult] = {}
    with tracking("Evaluating", len(outcomes), progress) as advance:
        for people, group in cohorts(outcomes):
            findings |= {found.full.outcome.name: found for found in study(people, group)}
            advance(len(group))
    return [findings[outcome.name] for outcome in outcomes]
