"""Predicting classes by linear regression on their indicators.

For two classes, that regression points the same way as linear discriminant analysis (Hastie,
Tibshirani and Friedman, 2009, The Elements of Statistical Learning, 4.3 and exercise 4.2), which
gives the scale that turns its predictions into log odds. For more, the same scale is an
approximation.
"""

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .logistic import softmax
from .ridge import Line

_LEAST_SHARE = 1e-9  # of a class that a training sample lacks, so that its logarithm is finite
# These keep a fit that passes through every training row from being divided by zero.
_LEAST_UNEXPLAINED = 0.05
_MOST_LEVERAGE = 0.95
_MOST_ROUNDS = 50
_CLOSE_ENOUGH = 1e-3  # between a class's mean probability and its share, as a ratio


def _shares(targets: Floats) -> Floats:
    return np.asarray(np.maximum(targets.mean(0), _LEAST_SHARE))


def regressed(outcome: Outcome, targets: Floats) -> Floats:
    """The columns to regress: the number, or the indicator of the second of two classes.

    With more classes, each indicator is divided by the root of its class's share π. Then every
    contrast between classes has the same variance, and a rare class counts like a common one.
    """
    if len(outcome.classes) <= 2:
        return targets[:, -1:]
    return np.asarray(targets / np.sqrt(_shares(targets)))


def to_logits(outcome: Outcome, targets: Floats, fitted: Floats, leverage: float) -> Line:
    """The line from a prediction of the `regressed` columns to each class's logit.

    The scale must suit new people, and not those who were `fitted`. With the mean leverage h, a
    fit without a row would have predicted it at about (fitted − hy) / (1 − h), as in generalised
    cross-validation. Let u be the share of the variance that those predictions leave, and f the
    predicted indicator of a class whose share is π. That class's logit is

        f / (πu) + c

    where the constants c make each class's mean probability, over those predictions, equal π.
    """
    y = regressed(outcome, targets)
    h = min(leverage, _MOST_LEVERAGE)
    left_out = (fitted - h * y) / (1 - h)
    total = ((y - y.mean(0)) ** 2).sum()
    u = max(((y - left_out) ** 2).sum() / total, _LEAST_UNEXPLAINED) if total else 1.0

    shares = _shares(targets)
    two = len(outcome.classes) == 2
    to_indicators = np.array([[-1.0, 1.0]]) if two else np.diag(np.sqrt(shares))
    slope = to_indicators / (shares * u)
    c = _matching_constants((left_out - y.mean(0)) @ slope, shares)
    return Line(slope, c - y.mean(0) @ slope)


def _matching_constants(logits: Floats, shares: Floats) -> Floats:
    """By iterative proportional fitting (Deming and Stephan, 1940)."""
    constants = np.log(shares)
    for _ in range(_MOST_ROUNDS):
        mean_probabilities = np.maximum(softmax(logits + constants).mean(0), _LEAST_SHARE**2)
        step = np.log(shares / mean_probabilities)
        constants = constants + step
        if np.abs(step).max() < _CLOSE_ENOUGH:
            break
    return np.asarray(constants)
