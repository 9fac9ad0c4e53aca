"""What language adds to controls, such as age."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .adaptive import ADAPTIVE, Adaptive, Beliefs, as_logits, scaled
from .learner import Training
from .ridge import Decomposition, Line

CONTROLS, BOTH = "controls", f"{ADAPTIVE}+controls"
_FAINT = np.ones(1)  # a penalty that only keeps a rare class of a control in bounds


def control_columns(controls: Sequence[Outcome]) -> Floats:
    columns = [
        c.values[:, None] == np.arange(1, len(c.classes)) if c.classes else c.values[:, None]
        for c in controls
    ]
    return np.asarray(np.nan_to_num(np.hstack(columns).astype(float)))


@dataclass(frozen=True)
class Controlled:
    """For features whose first `count` columns are controls, and the rest the embedding.

    The controls are fitted first, with next to no penalty, so 768 dimensions cannot drown them.
    `language` then learns what is left of the outcome from what is left of the embedding.
    """

    count: int
    language: Adaptive | None

    def __call__(self, training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
        C, X = np.hsplit(training.values[training.people], [self.count])
        first = Decomposition(C.astype(float), training.copies, standardise=True)
        shared = first.ridge(X, _FAINT) if self.language else None
        if self.language and shared:
            beliefs = Beliefs(
                training.decompose(X - shared.predict(C).astype(X.dtype)), self.language.guided
            )
        lines = []
        for outcome in outcomes:
            Y = scaled(outcome, members := training.targets(outcome))
            line = first.ridge(Y, _FAINT)
            rest = Y - line.predict(C)
            left, slope, intercept = (
                rest.var(0).sum() / (Y.var(0).sum() or 1),
                line.slope,
                line.intercept,
            )
            words: Floats = np.zeros((X.shape[1], Y.shape[1]))
            if self.language and shared:
                added, share = beliefs.fit(rest, self.language.direction(outcome))
                words, left = added.slope, left * share
                slope = slope - shared.slope @ words
                intercept = intercept + added.intercept - shared.intercept @ words
            whole = Line(np.vstack([slope, words]), intercept)
            lines.append(as_logits(whole, left, outcome, members, training))
        return lines
