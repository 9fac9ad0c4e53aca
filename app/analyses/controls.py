"""What language adds to controls, such as age."""

import numpy as np

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.controls import Controlled, control_columns
from ..evaluation.crossvalidation import HeldOut
from ..reports.findings import Analysis, Finding
from ..reports.methods import listing
from ..reports.rendering import decimal, interval
from . import differences
from .differences import Difference
from .run import Run


def analyse(run: Run) -> Analysis:
    sample = run.sample
    if not sample.controls:
        return Analysis()
    columns = control_columns(sample.controls)
    values = np.hstack([columns, sample.embeddings])
    count = columns.shape[1]
    alone = run.cross_validate(sample.features("controls", values), Controlled(count, None))
    together = run.cross_validate(
        sample.features(f"{ADAPTIVE}+controls", values), Controlled(count, run.adaptive)
    )
    methods = (
        "To test what language adds, we regressed each outcome on "
        f"{listing([control.name for control in sample.controls])}, predicted the residual from "
        "the embeddings’ residuals, and compared the two models on the same folds."
    )
    return Analysis([_finding(run, *pair) for pair in zip(alone, together, strict=True)], [methods])


def _finding(run: Run, alone: HeldOut, together: HeldOut) -> Finding:
    gain = Difference(together, alone)
    sentence = (
        f"The controls alone score {decimal(alone.score.score)}, and with language "
        f"{decimal(together.score.score)}: a gain of {interval(gain.interval)}."
    )
    return Finding(
        outcome=alone.outcome.name,
        results=[
            run.result(alone, "controls alone"),
            run.result(together, "controls and language"),
        ],
        sentences=[sentence],
        records={differences.FILE: [gain.record]},
        predictions=[alone, together],
    )
