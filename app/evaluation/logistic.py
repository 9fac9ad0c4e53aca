"""Penalised logistic regression, on the decomposition that ridge uses."""

import numpy as np

from ..reduction.transform import Floats
from .ridge import ALPHAS, Decomposition, Line

_STEPS = 300


def softmax(logits: Floats) -> Floats:
    by_class = np.ascontiguousarray(logits.T)  # numpy is slow across short rows
    odds = np.exp(by_class - by_class.max(0))
    return np.asarray((odds / odds.sum(0)).T)


def tune(sample: Decomposition, members: Floats) -> float:
    """The penalty, from leave-one-out ridge on the class indicators.

    Near its solution, logistic regression is ridge with weights of p(1 - p), and the mean of those
    is ridge's squared error. So one exact leave-one-out pass replaces many inner fits.
    """
    errors = sample.errors(members).sum(1)
    classes = max(int(members.any(0).sum()), 2)
    return float(ALPHAS[errors.argmin()] * max(errors.min(), 0.01) / (classes - 1))


def logistic(sample: Decomposition, members: Floats, penalty: float) -> Line:
    """A logit for each class, as scikit-learn's multinomial model with C = 1 / penalty."""
    from scipy.optimize import minimize

    copies = sample.copies[:, None]
    # Two classes' logits mirror each other, so one column of weights gives both.
    spread = np.array([[-1, 1]]) / np.sqrt(2) if members.shape[1] == 2 else np.eye(members.shape[1])
    # A faint pull on the intercepts keeps a class that the sample lacks finite.
    penalties = np.append(1e-4, np.full(len(sample.variance), penalty))[:, None]
    # In these units the loss curves about equally on every axis, so few steps are needed.
    curvature = np.append(copies.sum(), sample.variance)[:, None] / (2 * members.shape[1])
    unit = 1 / np.sqrt(curvature + penalties)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(len(unit), -1) * unit
        chances = softmax((weights[0] + sample.along(weights[1:])) @ spread)
        own = members * np.log(np.maximum(chances, 1e-300))
        misses = copies * (chances - members) @ spread.T
        gradient = np.vstack([misses.sum(0), sample.across(misses)]) + penalties * weights
        value = (penalties * weights**2).sum() / 2 - (sample.copies @ own).sum()
        return float(value), (gradient * unit).ravel()

    start = np.zeros(len(unit) * len(spread))
    options = {"maxiter": _STEPS, "ftol": 1e-7}
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    weights = weights.reshape(len(unit), -1) * unit @ spread
    return sample.line(weights[1:], weights[0])
