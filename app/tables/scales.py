"""A scale: the sum of a questionnaire's items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..plan.model import Coding, PlannedOutcome
from .answers import Answers, UnusableError
from .codes import Codes
from .coding import as_scores, code, number_coding
from .outcomes import Outcome


@dataclass(frozen=True)
class Scale:
    outcome: Outcome
    coding: Coding
    notes: list[str]


def sum_items(planned: PlannedOutcome, items: Sequence[Answers], codes: Codes) -> Scale:
    """A person who lacks an item has no sum.

    A reversed answer x counts as low + high - x (DeVellis, Scale Development, chapter 5), where
    low and high are the coding's range, or else the lowest and the highest answer given.
    """
    answers = _as_one_column(planned.name, items, codes)
    coded = code(answers, planned.coding)
    if len(coded.coding.classes) > 2 or len(items) < 2:
        raise UnusableError("a scale needs two or more items that are numbers")
    values = as_scores(coded)
    coding = coded.coding if coded.coding.kind == "number" else number_coding(answers, values)
    scores = values.reshape(len(items), -1).copy()  # a row for each item
    is_reversed = np.array([item in planned.reversed for item in planned.items])
    low, high = coding.range or (float(np.nanmin(scores)), float(np.nanmax(scores)))
    scores[is_reversed] = low + high - scores[is_reversed]
    outcome = Outcome(planned.name, scores.sum(axis=0)).usable()

    complete = scores[:, np.isfinite(outcome.values)]
    alpha = cronbach_alpha(complete)
    notes = [f"the sum of {len(items)} items, with Cronbach's alpha {alpha:.2f}"]
    if is_reversed.any():
        coding = replace(coding, range=(low, high))
        notes.append(f"{is_reversed.sum()} reversed on the range {low:g} to {high:g}")
    notes += answers.notes
    for item, item_scores in zip(planned.items, complete, strict=True):
        rest = complete.sum(axis=0) - item_scores
        covariation = (item_scores - item_scores.mean()) @ rest
        if covariation < 0:
            sign = "-" if item in planned.reversed else ""
            notes.append(f"{sign}{item} runs against the other items, so check its sign")
    return Scale(replace(outcome, alpha=alpha), coding, notes)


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
