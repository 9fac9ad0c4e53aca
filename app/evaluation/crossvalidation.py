"""Ten-fold cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Features, Rows, in_parallel, predict
from .logistic import softmax
from .metrics import Score, decisions, with_interval

FOLDS = 10


@dataclass(frozen=True)
class CrossValidation:
    """`predicted` has the number or each class's probability, and `decided` what was scored."""

    outcome: Outcome
    features: str
    score: Score
    people: Rows
    folds: Rows
    predicted: Floats
    decided: Floats


def assign_folds(count: int, seed: int) -> Rows:
    """The folds of scikit-learn's `KFold(10, shuffle=True, random_state=seed)`."""
    folds = np.empty(count, np.intp)
    order = np.random.RandomState(seed).permutation(count)
    for fold, members in enumerate(np.array_split(order, FOLDS)):
        folds[members] = fold
    return folds


def halvings(people: int) -> list[int]:
    """Training sizes, ascending: what a fold leaves, half of that, and so on down to 25."""
    largest = people - -(-people // FOLDS)
    return [largest >> shift for shift in range(20, 0, -1) if largest >> shift >= 25] + [largest]


def cross_validate(
    features: Features,
    outcomes: Sequence[Outcome],
    people: Rows,
    seed: int = 0,
    samples: int | None = None,
) -> list[CrossValidation]:
    """With `samples`, each fold's model trains on only that many of the other people."""
    folds, everyone = assign_folds(len(people), seed), np.arange(len(people))
    random = np.random.default_rng(seed)
    trains = [random.permutation(people[folds != fold])[:samples] for fold in range(FOLDS)]
    by_fold = in_parallel(lambda train: predict(features, outcomes, train, people), trains)
    results = []
    for index, outcome in enumerate(outcomes):
        predicted = np.array([predictions[index] for predictions in by_fold])
        decided = np.array(
            [decisions(outcome, *pair) for pair in zip(predicted, trains, strict=True)]
        )
        if outcome.metric != "f1":
            # A fold of high scorers leaves a low training mean, so pooling raw predictions gives
            # a negative r by chance. Each model is put on one scale first, using no outcomes.
            decided -= decided.mean(1, keepdims=True)
            decided /= np.maximum(decided.std(1, keepdims=True), 1e-300)
        held_out, decided = predicted[folds, everyone], decided[folds, everyone]
        held_out = softmax(held_out) if outcome.classes else held_out
        score = with_interval(outcome, people, decided)
        results.append(
            CrossValidation(outcome, features.name, score, people, folds, held_out, decided)
        )
    return results
