"""The adaptive learner: ridge on every dimension, averaged over what it might believe beforehand.

Each belief is a penalty, a weight for the guided directions and, if the outcome is like a known
construct, a weight for that construct's direction as the slope to start from. Each counts by its
marginal likelihood, which is how probable it makes the training outcomes. The result is one slope.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .learner import Training
from .ridge import ALPHAS, Decomposition, Line

ADAPTIVE = "adaptive"
GUIDED_ROWS = 32  # of a guided basis, whose first rows hold the directions that it stretched
_PENALTIES = ALPHAS[::2]
# The guided directions' spread, as a multiple of the embedding's own.
_GUIDANCE = np.array([0.0, 1.0, 4.0])
# The construct's correlation with the outcome, and how much each is believed at first.
_LIKENESS = {
    -0.45: 0.01,
    -0.2: 0.02,
    0.0: 0.07,
    0.1: 0.15,
    0.2: 0.2,
    0.3: 0.2,
    0.45: 0.2,
    0.6: 0.15,
}


@dataclass(frozen=True)
class Adaptive:
    """`guided` has one direction a row, and `like` the direction of each outcome's construct."""

    guided: Floats | None = None
    like: Mapping[str, Floats] = field(default_factory=dict)

    def __call__(self, training: Training, outcomes: Sequence[Outcome]) -> list[Line]:
        beliefs = Beliefs(training.sample, self.guided)
        targets = ((outcome, training.targets(outcome)) for outcome in outcomes)
        return [
            as_logits(*beliefs.fit(scaled(o, Y), self.direction(o)), o, Y, training)
            for o, Y in targets
        ]

    def direction(self, outcome: Outcome) -> Floats | None:
        return self.like.get(outcome.name)


def scaled(outcome: Outcome, Y: Floats) -> Floats:
    """What is regressed: the number, the second of two classes, or each class on one scale."""
    if outcome.metric == "f1":
        return np.asarray(Y / np.sqrt(np.maximum(Y.mean(0), 1e-9)))
    return Y[:, -1:]


def as_logits(
    line: Line, unexplained: float, outcome: Outcome, Y: Floats, training: Training
) -> Line:
    """Regression on classes points the same way as discriminant analysis, which gives the scale."""
    if not outcome.classes:
        return line
    weights, unexplained = training.copies / training.copies.sum(), max(unexplained, 0.05)
    shares = np.maximum(weights @ Y, 1e-9)
    columns = np.array([[-1.0, 1.0]]) if outcome.metric == "auc" else np.diag(np.sqrt(shares))
    columns = columns / shares / unexplained
    apart = (1 / unexplained - 1) / (2 * shares) if outcome.metric == "auc" else 0
    start = (line.intercept - weights @ scaled(outcome, Y)) @ columns
    return Line(line.slope @ columns, np.log(shares) - apart + start)


class Beliefs:
    """What every outcome of one training sample shares.

    On the sample's axes, the outcome's covariance is `diag(variance + penalty) + weight * P @ P.T`,
    where P is the guided directions. As P is narrow, Woodbury's identity inverts that cheaply.
    """

    def __init__(self, sample: Decomposition, guided: Floats | None) -> None:
        self._sample, self._root = sample, np.sqrt(sample.variance, dtype=float)[:, None]
        self._guided = np.zeros((1, len(sample.centre))) if guided is None else guided
        P = sample.project_slopes(self._guided) / self._root
        guidance, spread = _GUIDANCE[: 1 if guided is None else None], (self._root**2).sum()
        self._weights = guidance * spread / max((P**2).sum(), 1e-300)
        self._inverse = 1 / (self._root.T**2 + _PENALTIES[:, None])  # by penalty and axis
        self._narrow = P.T * self._inverse[:, None]
        inner = np.eye(P.shape[1]) + self._weights[:, None, None, None] * (self._narrow @ P)
        self._mixing = self._weights[:, None, None, None] * np.linalg.inv(inner)
        self._size = np.linalg.slogdet(inner)[1] - np.log(self._inverse * _PENALTIES[:, None]).sum(
            1
        )
        # Beforehand, the texts are taken to explain little rather than much.
        signal = spread / sample.copies.sum() * (1 + guidance[:, None])
        explained = signal / (signal + _PENALTIES)
        prior = np.sqrt(explained) * (1 - explained) + 1e-300
        self._prior = np.log(prior / prior.sum(1, keepdims=True))

    def fit(self, Y: Floats, like: Floats | None) -> tuple[Line, float]:
        """The averaged line, and the share of the variance that it leaves."""
        sample = self._sample
        mean, weighted, projected = sample.project(Y)
        total, on_axes = float((weighted**2).sum()) or 1e-300, projected / self._root
        outside = max(total - (on_axes**2).sum(), 1e-12 * total)
        likeness, belief, start = np.zeros(1), np.ones(1), np.zeros(len(sample.centre))
        along = np.zeros((len(on_axes), 1))
        if like is not None:
            likeness, belief = np.array(list(_LIKENESS.items())).T
            along = sample.project_slopes(like[None]) / self._root
            unit = np.sqrt(total / max((along**2).sum(), 1e-300))
            along, start = along * unit, like * unit
        # Each column of `both` is solved once. Every likeness is a mix of them.
        both, width = np.hstack([on_axes, along]), Y.shape[1]
        narrow = self._narrow @ both
        guided, unguided = self._mixing @ narrow, (both.T * self._inverse[:, None]) @ both
        products = _PENALTIES[:, None, None] * (unguided - narrow.swapaxes(1, 2) @ guided)
        own = np.trace(products[..., :width, :width], axis1=2, axis2=3) + outside
        cross, theirs = products[..., 0, -1], products[..., -1, -1]
        left = own[..., None] - 2 * likeness * cross[..., None] + likeness**2 * theirs[..., None]
        left = np.maximum(left, 1e-12 * total)
        evidence = -((len(Y) - 1) * np.log(left) + self._size[..., None]) * max(width - 1, 1) / 2
        evidence += self._prior[..., None] + np.log(belief)
        if sample.together:  # the likelihood takes such rows as independent, and trusts too far
            best = ALPHAS[sample.errors(Y).sum(1).argmin()]
            evidence[:, min(best / 2, _PENALTIES[-1]) > _PENALTIES] = -np.inf
        chances = np.exp(evidence - evidence.max())
        chances /= chances.sum()
        # What each belief, by guidance and penalty, takes of each column of `both`.
        shares = np.zeros((*chances.shape[:2], width + 1, width))
        shares[:, :, :width] = chances.sum(2)[..., None, None] * np.eye(width)
        shares[:, :, width] = -(chances @ likeness)[..., None]
        guided = (guided @ shares).sum(0)
        solved = (self._inverse[:, :, None] * (both @ shares.sum(0))).sum(0)
        solved -= np.tensordot(guided, self._narrow, ((0, 1), (0, 1))).T
        line = sample.line(solved * self._root, mean)
        extra = self._guided.T @ guided.sum(0) + (chances @ likeness).sum() * start[:, None]
        line = Line(line.slope + extra, line.intercept - sample.centre @ extra)
        return line, float((chances * left).sum() / total)
