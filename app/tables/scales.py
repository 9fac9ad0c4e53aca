"""A scale: the sum of a questionnaire's items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..plan.model import Coding, PlannedOutcome
from .answers import Answers, UnusableError
from .codes import Codes
from .coding import code_scores
from .keying import against_the_others
from .outcomes import Outcome


@dataclass(frozen=True)
class Scale:
    outcome: Outcome
    coding: Coding
    notes: list[str]


def sum_items(planned: PlannedOutcome, items: Sequence[Answers], codes: Codes) -> Scale:
    """A person who lacks an item has no sum.

    A reversed answer x counts as low + high - x (DeVellis, Scale Development, chapter 5), where
    low and high are the lowest and the highest answer on offer.
    """
    if len(items) < 2:
        raise UnusableError("a scale needs two or more items")
    answers = _as_one_column(planned.name, items, codes)
    coded = code_scores(answers, planned.coding)
    coding = coded.coding
    scores = coded.values.reshape(len(items), -1).copy()  # a row for each item
    is_reversed = np.array([item in planned.reversed for item in planned.items])
    if is_reversed.any():
        coding = _with_range(coding, coded.values)
    if coding.range:
        low, high = coding.range
        scores[is_reversed] = low + high - scores[is_reversed]
    outcome = Outcome(planned.name, scores.sum(axis=0)).usable()

    complete = scores[:, np.isfinite(outcome.values)]
    alpha = cronbach_alpha(complete)
    notes = [f"the sum of {len(items)} items, with Cronbach's alpha {alpha:.2f}"]
    if is_reversed.any():
        notes += _reversal_notes(planned, coding, coded.values)
    notes += answers.notes
    against = tuple(compress(planned.items, against_the_others(complete)))
    for item in against:
        sign = "-" if item in planned.reversed else ""
        notes.append(f"{sign}{item} runs against the other items, so check its sign")
    return Scale(replace(outcome, alpha=alpha, against=against), coding, notes)


def _with_range(coding: Coding, values: NDArray[np.float64]) -> Coding:
    """Unless it is stated, it is that of the labels. Bare numbers show only the answers given."""
    if coding.range:
        return coding
    labelled = set(coding.labels.values())
    answered = set(values[np.isfinite(values)].tolist())
    possible = labelled | answered
    if len(possible) < 2:
        raise UnusableError("its items have fewer than two different answers")
    limits = (float(min(possible)), float(max(possible)))
    return replace(coding, range=limits, range_guessed=not answered <= labelled)


def _reversal_notes(
    planned: PlannedOutcome, coding: Coding, values: NDArray[np.float64]
) -> list[str]:
    assert coding.range
    low, high = coding.range
    notes = [f"{len(planned.reversed)} reversed on the range {low:g} to {high:g}"]
    if coding.range_guessed:
        notes.append(
            "that range was guessed from the answers "
            f"(to state it, set range to {planned.name}=LOWEST,HIGHEST)"
        )
    beyond = int(np.sum((values < low) | (values > high)))
    if beyond:
        notes.append(
            f"answers beyond it ({beyond:,}) were kept, and reversed as {low + high:g} minus the "
            "answer, like the others"
        )
    return notes


def cronbach_alpha(scores: NDArray[np.float64]) -> float:
    """Of k items, each a row of `scores` (Cronbach, 1951, Psychometrika 16, 297-334).

    alpha = k / (k - 1) * (1 - the sum of the items' variances / the variance of their sum)
    """
    k = len(scores)
    item_variances = scores.var(axis=1)
    variance_of_sum = scores.sum(axis=0).var()
    return float(k / (k - 1) * (1 - item_variances.sum() / variance_of_sum))


def _as_one_column(name: str, items: Sequence[Answers], codes: Codes) -> Answers:
    """So that a label means one number in all of the items."""
    answers = Answers(
        name=name,
        text=pl.concat(item.text for item in items),
        rows=pl.concat(item.rows for item in items),
        source=items[0].source,
        codes=codes,
        meanings=items[0].meanings,
    )
    of_items = [f"{item.name}, {note}" for item in items for note in item.notes]
    answers.notes = of_items + answers.notes
    return answers
