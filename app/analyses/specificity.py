"""Each outcome's prediction against each observed outcome, where both have an order."""

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import correlation
from ..reports.findings import Analysis, Finding, Table
from ..reports.rendering import decimal
from ..tables.outcomes import MIN_PEOPLE, Outcome
from .run import Run


def analyse(run: Run) -> Analysis:
    ordered = [held_out for held_out in run.headlines if held_out.outcome.metric != "f1"]
    if len(ordered) < 2:
        return Analysis()
    outcomes = [held_out.outcome for held_out in ordered]
    table = Table(
        ["Predicted", *(outcome.name for outcome in outcomes)],
        [[own.outcome.name, *(_cell(own, outcome) for outcome in outcomes)] for own in ordered],
        marked={(row, row + 1) for row in range(len(ordered))},
    )
    meaning = (
        "Each row is one outcome’s prediction, correlated with every observed outcome. A specific "
        "one is highest in its own column."
    )
    title = "Is each prediction specific?"
    return Analysis([Finding(outcome=None, title=title, details=[meaning], table=table)])


def _cell(held_out: HeldOut, outcome: Outcome) -> str:
    observed = outcome.values[held_out.rows]
    known = np.isfinite(observed)
    if known.sum() < MIN_PEOPLE:
        return ""
    return decimal(correlation(observed[known], held_out.decided[known]).value)
