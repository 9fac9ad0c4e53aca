import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.preprocessing import scale

from fewdims.reduction.methods import METHODS
from fewdims.reduction.moments import Moments
from fewdims.reduction.pca import fit_pca
from fewdims.reduction.rotation import hadamard
from fewdims.rule import SIZES

RANDOM = np.random.default_rng(0)
HIDDEN = RANDOM.normal(size=(600, 3))
X = 50 + HIDDEN @ RANDOM.normal(size=(3, 24)) + RANDOM.normal(size=(600, 24)) * 0.3


@given(st.lists(st.integers(0, len(X)), max_size=6))
def test_running_sums_do_not_depend_on_the_blocks(cuts):
    moments = Moments(np.split(X, sorted(cuts)), keep=50)
    np.testing.assert_allclose(moments.mean, X.mean(0))
    np.testing.assert_allclose(moments.covariance, np.cov(X.T, bias=True), atol=1e-10)
    np.testing.assert_array_equal(moments.sample, Moments([X], keep=50).sample)
    assert len(moments.sample) == 50


def test_pca_is_scikit_learns(people):
    embeddings = people(300).astype(float)
    basis = fit_pca(Moments([embeddings]))
    wanted = PCA(20, svd_solver="full").fit_transform(scale(embeddings))
    np.testing.assert_allclose(basis.first(20).transform(embeddings), wanted, atol=1e-3)
    assert basis.k == 299


def test_factor_analysis_from_sums_is_scikit_learns():
    found = METHODS["fa"].fit(Moments([X]), 3).transform(X)
    wanted = FactorAnalysis(3).fit_transform(scale(X))
    np.testing.assert_allclose(np.abs(found), np.abs(wanted), atol=0.05)


@pytest.mark.parametrize("name", ["fa", "nmf", "autoencoder"])
def test_methods_find_the_hidden_factors_in_new_people(name):
    fitted = METHODS[name].fit(Moments([X[:400]], keep=400), 8)
    features = fitted.transform(X[400:])
    design = np.column_stack([features, np.ones(200)])
    residual = HIDDEN[400:] - design @ np.linalg.lstsq(design, HIDDEN[400:])[0]
    assert residual.var() < 0.1
    np.testing.assert_allclose(fitted.transform(X[400]), features[0], atol=1e-6)


@pytest.mark.parametrize("k", SIZES)
def test_hadamard(k):
    np.testing.assert_array_equal(hadamard(k) @ hadamard(k).T, k * np.eye(k))


def test_an_interrupted_autoencoder_is_not_a_result(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPRegressor._backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        METHODS["autoencoder"].fit(Moments([X], keep=50), 2)
