"""Penalised logistic regression, on the decomposition that ridge uses."""

import numpy as np

from ..reduction.transform import Floats
from .ridge import PENALTIES, Decomposition, Line

_MOST_STEPS = 300
_TOLERANCE = 1e-7  # of the loss. It leaves probabilities right to about three decimals.
_INTERCEPT_PENALTY = 1e-4  # faint, but it keeps finite the logit of a class that the sample lacks
_LEAST_ERROR = 0.01  # classes that separate fully must still be penalised


def softmax(logits: Floats) -> Floats:
    """Each row's probabilities: exp(logit) / Σ exp(logit)."""
    by_class = np.ascontiguousarray(logits.T)  # numpy is slow across short rows
    odds = np.exp(by_class - by_class.max(0))
    return np.asarray((odds / odds.sum(0)).T)


def tune(sample: Decomposition, indicators: Floats) -> float:
    """The penalty, from leave-one-out ridge on the class indicators.

    Near its solution, logistic regression is ridge with weights of p(1 − p), and the mean of those
    is ridge's squared error. So with ridge's best penalty λ and its error e over K classes,

        penalty = λ e / (K − 1)

    and one exact leave-one-out pass replaces many inner fits.
    """
    errors = sample.errors(indicators).sum(1)
    classes = max(int(indicators.any(0).sum()), 2)
    return float(PENALTIES[errors.argmin()] * max(errors.min(), _LEAST_ERROR) / (classes - 1))


def logistic(sample: Decomposition, indicators: Floats, penalty: float) -> Line:
    """A logit for each class, as scikit-learn's multinomial model with C = 1 / penalty.

    It minimises  penalty/2 × |weights|² − Σᵢ log p(the class of row i). The weights have a row for
    the intercept, and then one for each of the sample's axes.
    """
    from scipy.optimize import minimize

    classes = indicators.shape[1]
    # Two classes' logits mirror each other, so one column of weights gives both.
    to_logits = np.array([[-1, 1]]) / np.sqrt(2) if classes == 2 else np.eye(classes)
    penalties = np.append(_INTERCEPT_PENALTY, np.full(len(sample.d), penalty))[:, None]
    # In these units the loss curves about equally on every axis, so few steps are needed.
    curvature = np.append(sample.n, sample.d)[:, None] / (2 * classes)
    unit = 1 / np.sqrt(curvature + penalties)

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(len(unit), -1) * unit
        probabilities = softmax((weights[0] + sample.fitted(weights[1:])) @ to_logits)
        log_likelihoods = indicators * np.log(np.maximum(probabilities, 1e-300))
        loss = (penalties * weights**2).sum() / 2 - (sample.copies @ log_likelihoods).sum()
        misses = sample.copies[:, None] * (probabilities - indicators) @ to_logits.T
        gradient = np.vstack([misses.sum(0), sample.sums_on_axes(misses)]) + penalties * weights
        return float(loss), (gradient * unit).ravel()

    start = np.zeros(len(unit) * len(to_logits))
    options = {"maxiter": _MOST_STEPS, "ftol": _TOLERANCE}
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    weights = best.x.reshape(len(unit), -1) * unit @ to_logits
    return sample.line(weights[1:], weights[0])
