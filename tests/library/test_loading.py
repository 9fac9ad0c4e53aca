import numpy as np
import pytest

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
        ({}, "give samples"),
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
