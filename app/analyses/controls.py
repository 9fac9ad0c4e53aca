"""What language adds to controls, such as age. evaluation/controls.py has the method."""

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.controls import Controlled
from ..reports.findings import Analysis, Finding
from ..reports.methods import listing
from ..reports.rendering import decimal, interval
from ..tables.outcomes import Outcome
from . import differences
from .differences import Difference
from .run import Run

_FEATURES = f"{ADAPTIVE}|controls"
_MOST_NAMED = 3  # more controls would crowd a sentence, and the methods list them all


def analyse(run: Run) -> Analysis:
    if not run.sample.controls:
        return Analysis()
    findings = [_finding(run, run.controlled[outcome.name]) for outcome in run.sample.outcomes]
    codings = listing([_coding(control) for control in run.sample.controls])
    methods = (
        f"To test what language adds to {codings}, we regressed the controls out of each outcome "
        "and the embeddings within the training folds. We report the partial correlation of the "
        "held-out predictions with the outcome, given the controls."
    )
    return Analysis(findings, [methods])


def _named_controls(run: Run) -> str:
    names = [control.name for control in run.sample.controls]
    return listing(names) if len(names) <= _MOST_NAMED else "the controls"


def and_given(run: Run) -> str:
    """The end of a phrase such as "within school and given age". With no controls, it is empty."""
    return f" and given {_named_controls(run)}" if run.sample.controls else ""


def _coding(control: Outcome) -> str:
    if control.classes:
        return f"{control.name} (as {(control.counts > 0).sum():,} categories)"
    return f"{control.name} (as a natural cubic spline with up to four knots)"


def _finding(run: Run, controlled: Controlled) -> Finding:
    partial = controlled.partial
    alone = controlled.alone
    together = controlled.together
    result = run.partial_result(partial, f"given {_named_controls(run)}", _FEATURES, "partial_r")
    gain = Difference(together, alone)
    with_language = decimal(together.score.score)
    if gain.from_chance:
        detail = f"The controls alone score no more than chance, and with language {with_language}."
    else:
        detail = (
            f"The controls alone score {decimal(alone.score.score)}, and with language "
            f"{with_language}: a gain of {interval(gain.interval)}."
        )
    return Finding(
        outcome=partial.outcome.name,
        decisive=result,
        results=[
            result,
            run.result(alone, "controls alone", for_comparison=True),
            run.result(together, "controls and language", for_comparison=True),
        ],
        sentences=[] if partial.varies else ["The controls leave nothing for language to predict."],
        details=[detail],
        records={differences.FILE: [gain.record]},
        predictions=[*partial.as_held_out(_FEATURES), alone, together],
    )
