import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import fewdims
from fewdims.errors import InputError
from fewdims.tables.output import as_frame


def test_load_applies_the_documented_formula(people):
    model, X = fewdims.load("Mental Health", samples=200), people(5)
    assert (model.k, model.matrix.shape, model.matrix.dtype) == (64, (64, 768), np.float32)
    np.testing.assert_allclose(model.transform(X), (X - model.mean) @ model.matrix.T, atol=1e-4)
    np.testing.assert_allclose(model.transform(X[0]), model.transform(X)[0], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 45}, "16, 32, 64"),
        ({}, "Give samples"),
        ({"samples": 5, "k": 16}, "not both"),
        ({"k": 16, "method": "ica"}, "pca, guided"),
    ],
)
def test_load_refuses(options, words):
    with pytest.raises(InputError, match=words):
        fewdims.load("personality", **options)


def test_wrong_embeddings_are_refused(people):
    model, X = fewdims.load("personality", k=16), people(30)
    shuffled = X[:, np.random.default_rng(0).permutation(768)]
    for wrong in (shuffled, X / np.linalg.norm(X, axis=1)[:, None], (X - X.mean(0)) / X.std(0)):
        with pytest.raises(InputError, match=r"(?s)fingerprint.*DLATK.*R text"):
            model.transform(wrong)
    assert model.transform(shuffled, check=False).shape == (30, 16)
    with pytest.raises(InputError, match="768 dimensions"):
        model.transform(X[:, :767])
    X[3] = 0
    with pytest.raises(InputError, match="person 4 is all zeros"):
        model.transform(X)
    X[3] = np.nan
    assert np.isnan(model.transform(X)).any(1).tolist() == [i == 3 for i in range(30)]
    X[6, 5] = np.nan
    with pytest.raises(InputError, match="row 7"):
        model.transform(X)


def test_data_frames_are_matched_by_name(people):
    model, X = fewdims.load("personality", k=16), people(3)
    frame = as_frame(["a", "b", "c"], X, "dim")
    scrambled = frame.select(sorted(frame.columns))
    np.testing.assert_array_equal(model.transform(scrambled), model.transform(X))


def test_reducer_in_a_pipeline(people):
    X = people(220)
    y = fewdims.load("personality", k=16).transform(X)[:, 2]
    pipeline = make_pipeline(fewdims.Reducer(domain="personality"), RidgeCV()).fit(X, y)
    assert pipeline[0].k_ == 32
    assert pickle.loads(pickle.dumps(pipeline)).score(X, y) > 0.99
    reducer = clone(pipeline[0]).set_params(k=16).set_output(transform="polars")
    features = reducer.fit_transform(X)
    assert isinstance(features, pl.DataFrame)
    assert features.columns == [f"f{i}" for i in range(16)]


# scikit-learn's other checks feed a few columns of noise, which these must refuse.
@pytest.mark.parametrize("estimator", [fewdims.Embedder(), fewdims.Reducer("personality")])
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
    ("code", "unwanted"),
    [
        ("import fewdims.cli", {"numpy", "pydantic"}),
        (
            "from fewdims.web.app import create_app; create_app()",
            {"torch", "polars", "sklearn", "boto3", "scipy"},
        ),
    ],
)
def test_light_imports(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())


@pytest.mark.parametrize(
    "X", ["text", None, {"anna": "text"}, {"a", "b"}, pl.DataFrame({"id": ["a"], "text": ["b"]})]
)
def test_embedder_refuses_what_is_not_rows_of_texts(X):
    with pytest.raises(InputError):
        fewdims.Embedder().transform(X)
