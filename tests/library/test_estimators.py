import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import fewdims
from fewdims.errors import InputError


def test_reducer_in_a_pipeline(people):
    X = people(220)
    y = fewdims.load("personality", k=16).transform(X)[:, 2]
    pipeline = make_pipeline(fewdims.Reducer("personality", len(X)), RidgeCV()).fit(X, y)
    assert pipeline[0].k_ == 32
    assert pickle.loads(pickle.dumps(pipeline)).score(X, y) > 0.99
    reducer = clone(pipeline[0]).set_params(samples=None, k=16).set_output(transform="polars")
    features = reducer.fit_transform(X)
    assert isinstance(features, pl.DataFrame)
    assert features.columns == [f"f{i}" for i in range(16)]


# scikit-learn's other checks feed a few columns of noise, which these must refuse.
@pytest.mark.parametrize(
    "estimator",
    [
        fewdims.Embedder(),
        fewdims.Reducer("personality"),
        fewdims.Predictor(),
        fewdims.ClassPredictor(),
    ],
)
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_mixin_order",
    ],
)
def test_estimator_contract(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    "X", ["text", None, {"anna": "text"}, {"a", "b"}, pl.DataFrame({"id": ["a"], "text": ["b"]})]
)
def test_embedder_refuses_what_is_not_rows_of_texts(X):
    with pytest.raises(InputError):
        fewdims.Embedder().transform(X)


@pytest.mark.parametrize("samples", [None, 200])
def test_what_is_validated_is_what_is_used(people, samples):
    X, y = people(200), np.arange(200)
    pipeline = make_pipeline(fewdims.Reducer("demographics", samples), RidgeCV())
    folds = cross_validate(pipeline, X, y, return_estimator=True)["estimator"]
    assert {fold[0].k_ for fold in folds} == {pipeline.fit(X, y)[0].k_} == {512 if samples else 768}


def test_a_person_with_no_text(people):
    X, y = people(30), np.arange(30)
    X[4] = np.nan
    with pytest.raises(InputError, match=r"no text, such as row 5.*keep_empty=True"):
        make_pipeline(fewdims.Reducer("personality"), RidgeCV()).fit(X, y)
    steps = fewdims.Reducer("personality", keep_empty=True), SimpleImputer(), RidgeCV()
    assert np.isfinite(make_pipeline(*steps).fit(X, y).predict(X)).all()
