"""Predicting classes by linear regression on their indicators.

For two classes, that regression points the same way as linear discriminant analysis (Hastie,
Tibshirani and Friedman, 2009, The Elements of Statistical Learning, 4.3 and exercise 4.2), which
gives the scale that turns its predictions into log odds. For more, the same scale is an
approximation.
"""

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .ridge import Line

_LEAST_SHARE = 1e-9  # of a class that a training sample lacks, so that its logarithm is finite
# A fit that leaves less of the variance than this would claim certainty from a few people.
_LEAST_UNEXPLAINED = 0.05


def regressed(outcome: Outcome, targets: Floats) -> Floats:
    """The columns to regress: the number, or the indicator of the second of two classes.

    With more classes, each indicator is divided by the root of its class's share π. Then every
    contrast between classes has the same variance, and a rare class counts like a common one.
    """
    if len(outcome.classes) <= 2:
        return targets[:, -1:]
    shares = np.maximum(targets.mean(0), _LEAST_SHARE)
    return np.asarray(targets / np.sqrt(shares))


def as_logits(
    line: Line, unexplained: float, outcome: Outcome, targets: Floats, copies: Floats
) -> Line:
    """The line that gives each class's logit. The line of a number is returned as it is.

    Let f be the predicted indicator of a class minus its share π, and u the share of the variance
    that the fit leaves. The class's logit is

        log π + f / (πu) − (1/u − 1) / (2π)

    Up to a constant that the classes share, the last term is half the squared distance of the
    class's mean from the centre. u gives it only for two classes, so it is left out for more.
    """
    if not outcome.classes:
        return line
    weights = copies / copies.sum()
    shares = np.maximum(weights @ targets, _LEAST_SHARE)
    u = max(unexplained, _LEAST_UNEXPLAINED)
    if outcome.metric == "auc":
        to_indicators = np.array([[-1.0, 1.0]])
        half_distance = (1 / u - 1) / (2 * shares)
    else:
        to_indicators = np.diag(np.sqrt(shares))
        half_distance = np.zeros(len(shares))
    to_logits = to_indicators / (shares * u)
    centred_intercept = line.intercept - weights @ regressed(outcome, targets)
    intercept = np.log(shares) + centred_intercept @ to_logits - half_distance
    return Line(line.slope @ to_logits, intercept)
