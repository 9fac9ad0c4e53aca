from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score

from fewdims import ClassPredictor, InputError, Predictor
from fewdims.evaluation.predictor_file import to_bytes


def test_the_kind_is_known_before_fitting():
    assert is_regressor(Predictor())
    assert not is_classifier(Predictor())
    assert not hasattr(Predictor(), "predict_proba")
    assert is_classifier(ClassPredictor())
    assert not is_regressor(ClassPredictor())


@pytest.mark.parametrize("labels", [(0, 1), (0.0, 1.0), (False, True), ("no", "yes")])
def test_auc_on_people_sorted_by_class(people, signal, labels):
    X = people(100)
    X = X[np.argsort(signal(X))]
    y = np.repeat(labels, 50)
    assert (cross_val_score(ClassPredictor(), X, y, scoring="roc_auc") > 0.7).all()


def test_whole_numbers_are_what_the_estimator_says(people, signal):
    X = people(90)
    y = np.digitize(signal(X), [-0.8, 0.2])
    assert len(set(Predictor().fit(X, y).predict(X))) == 90
    assert len(set(Predictor().fit(X, y.clip(0, 1)).predict(X))) == 90
    model = ClassPredictor().fit(X, y)
    new = people(200, 1)
    assert model.classes_.tolist() == [0, 1, 2]
    np.testing.assert_allclose(model.predict_proba(new).sum(axis=1), 1)
    np.testing.assert_array_equal(model.decision_function(new).argmax(axis=1), model.predict(new))


@pytest.mark.parametrize(
    ("kind", "y", "words"),
    [
        (Predictor, ["a", "b"] * 10, "fewdims.ClassPredictor"),
        (Predictor, [True, False] * 10, "fewdims.ClassPredictor"),
        (Predictor, pl.Series([True, False, None, True] * 5), "fewdims.ClassPredictor"),
        (ClassPredictor, np.linspace(0, 1, 20), "fewdims.Predictor"),
        (ClassPredictor, pd.Series([1, "a"] * 10), "mixes"),
        (ClassPredictor, ["a"] * 20, "who differ"),
        (ClassPredictor, [None] * 20, "needs 5 people"),
    ],
)
def test_the_wrong_outcome_is_refused(people, kind, y, words):
    with pytest.raises(InputError, match=words):
        kind().fit(people(20), y)


@pytest.mark.parametrize("kind", [Predictor, ClassPredictor])
@pytest.mark.parametrize("series", [list, pl.Series, lambda y: pd.Series(y, dtype="Int64")])
def test_people_with_no_text_or_outcome_are_passed_over(tmp_path, people, kind, series):
    X = people(40)
    X[3] = np.nan
    model = kind().fit(X, series([None, 1, 0, 7] + [0, 1] * 18))
    assert model.fitted_.record.people == 38
    assert np.flatnonzero(pd.isna(model.predict(X))).tolist() == [3]
    model.save(tmp_path / "p.npz")
    loaded = kind.load(tmp_path / "p-private.npz")
    assert loaded.predict(X[4:]).tolist() == model.predict(X[4:]).tolist()


def test_stored_classes_need_not_be_sorted(tmp_path, people, signal):
    X = people(60)
    fitted = ClassPredictor().fit(X, signal(X) > 0).fitted_
    record = fitted.record.model_copy(deep=True)
    record.outcomes[0].classes = ["low", "high"]
    (tmp_path / "p.npz").write_bytes(to_bytes(replace(fitted, record=record)))
    model = ClassPredictor.load(tmp_path / "p.npz")
    y = np.where(signal(X) > 0, "high", "low")
    assert model.score(X, y) > 0.8
    assert get_scorer("roc_auc")(model, X, y) > 0.9
