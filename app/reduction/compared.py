"""The methods that the paper compares with PCA. Each is fitted for one k."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from .moments import Moments
from .pca import components
from .transform import Floats, Reduction, Transform


@contextmanager
def _fixed_budget() -> Iterator[None]:
    """These solvers creep on for ever, so each stops after a set number of steps."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # scikit-learn turns Ctrl-C into this warning, and would hand back a half-trained network.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning:
            raise KeyboardInterrupt from None


def fit_factors(moments: Moments, k: int) -> Reduction:
    """Factor analysis. The expected factor scores are linear in the embedding."""
    from sklearn.decomposition import FactorAnalysis

    # A small table with the corpus's correlations stands in for the corpus.
    variance, rows = components(moments.correlation, len(moments.mean))
    root = np.sqrt(variance * len(rows))[:, None] * rows
    table = np.vstack([root, -root])
    with _fixed_budget():
        model = FactorAnalysis(k, max_iter=50, random_state=0).fit(table)
    matrix = (model.transform(np.eye(len(moments.mean)) + model.mean_)).T
    return Reduction(
        mean=moments.mean, matrix=matrix / moments.deviation, variance=(table @ matrix.T).var(0)
    )


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Factorisation(Transform):
    """Non-negative weights of `parts` that best rebuild the standardised, lifted embedding."""

    deviation: Floats
    lift: Floats
    parts: Floats

    @property
    def k(self) -> int:
        return len(self.parts)

    def _apply(self, centred: Floats) -> Floats:
        from scipy.optimize import nnls

        # Solved exactly for each person, so that nobody's features depend on anyone else.
        rotation, triangle = np.linalg.qr(self.parts.T.astype(np.float64))
        targets = np.maximum(centred / self.deviation + self.lift, 0) @ rotation
        return np.array([nnls(triangle, target, maxiter=50 * self.k)[0] for target in targets])


def fit_nmf(moments: Moments, k: int) -> Factorisation:
    from sklearn.decomposition import NMF

    standard = ((moments.sample - moments.mean) / moments.deviation).astype(np.float32)
    lift = -standard.min(0)
    with _fixed_budget():
        parts = NMF(k, init="nndsvd", max_iter=200, random_state=0).fit(standard + lift).components_
    parts /= np.maximum(np.linalg.norm(parts, axis=1, keepdims=True), 1e-12)
    return Factorisation(mean=moments.mean, deviation=moments.deviation, lift=lift, parts=parts)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Autoencoder(Transform):
    """The encoding half of an autoencoder: two dense layers with ReLU."""

    hidden_weight: Floats
    hidden_bias: Floats
    code_weight: Floats
    code_bias: Floats

    @property
    def k(self) -> int:
        return len(self.code_bias)

    def _apply(self, centred: Floats) -> Floats:
        hidden = np.maximum(centred @ self.hidden_weight + self.hidden_bias, 0)
        return np.maximum(hidden @ self.code_weight + self.code_bias, 0)


def fit_autoencoder(moments: Moments, k: int) -> Autoencoder:
    from sklearn.neural_network import MLPRegressor

    standard = ((moments.sample - moments.mean) / moments.deviation).astype(np.float32)
    hidden = (len(moments.mean) + k) // 2
    epochs = max(20, 200_000 // len(standard))
    model = MLPRegressor(hidden_layer_sizes=(hidden, k, hidden), max_iter=epochs, random_state=0)
    with _fixed_budget():
        model.fit(standard, standard)
    return Autoencoder(
        mean=moments.mean,
        hidden_weight=model.coefs_[0] / moments.deviation[:, None],
        hidden_bias=model.intercepts_[0],
        code_weight=model.coefs_[1],
        code_bias=model.intercepts_[1],
    )
