"""Learning from controls, such as age, and from language beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .adaptive import Adaptive
from .classes import as_logits, regressed
from .learner import Training
from .ridge import Decomposition, Line

_FAINT_PENALTY = np.ones(1)  # it only keeps a rare class of a control in bounds


def control_columns(controls: Sequence[Outcome]) -> Floats:
    """A number as it is, and an indicator for each class but the first."""
    columns = []
    for control in controls:
        values = control.values[:, None]
        columns.append(values == np.arange(1, len(control.classes)) if control.classes else values)
    return np.asarray(np.nan_to_num(np.hstack(columns).astype(float)))


@dataclass(frozen=True)
class Controlled:
    """A learner for features whose first `count` columns are controls C, and the rest X.

    The controls are fitted first, with next to no penalty, so that 768 dimensions cannot drown
    them: y ≈ Cγ and X ≈ CΓ. `language` then learns y − Cγ from X − CΓ, with the slope β. Together
    (Frisch and Waugh, 1933, Econometrica 1),

        ŷ = Cγ + (X − CΓ)β = C(γ − Γβ) + Xβ
    """

    count: int
    language: Adaptive | None

    def __call__(self, training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
        C, X = np.hsplit(training.values[training.rows], [self.count])
        controls = Decomposition(C.astype(float), training.copies, standardise=True)
        targets = [training.targets(outcome) for outcome in outcomes]
        ys = [regressed(*pair) for pair in zip(outcomes, targets, strict=True)]
        gammas = [controls.ridge(y, _FAINT_PENALTY) for y in ys]
        residuals = [y - gamma.predict(C) for y, gamma in zip(ys, gammas, strict=True)]
        if self.language:
            Gamma = controls.ridge(X, _FAINT_PENALTY)
            rest = training.decompose(X - Gamma.predict(C).astype(X.dtype))
            fits = self.language.fit(rest, outcomes, residuals)
        lines = []
        for i, outcome in enumerate(outcomes):
            unexplained = residuals[i].var(0).sum() / (ys[i].var(0).sum() or 1)
            on_controls = gammas[i].slope
            intercept = gammas[i].intercept
            beta: Floats = np.zeros((X.shape[1], ys[i].shape[1]))
            if self.language:
                beta = fits[i].line.slope
                unexplained *= fits[i].unexplained
                on_controls = on_controls - Gamma.slope @ beta
                intercept = intercept + fits[i].line.intercept - Gamma.intercept @ beta
            line = Line(np.vstack([on_controls, beta]), intercept)
            lines.append(as_logits(line, unexplained, outcome, targets[i], training.copies))
        return lines
