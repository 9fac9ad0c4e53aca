"""What can be refused is refused before the long work of embedding."""

import polars as pl
import pytest

import fewdims

TEXTS = pl.DataFrame(
    {
        "id": range(30),
        "text": [f"It was day number {n}" for n in range(30)],
        "mood": [n % 7 for n in range(30)],
        "site": ["x"] * 28 + ["z"] * 2,
    }
)


def test_an_outcome_that_the_predictor_lacks(monkeypatch, survey, people):
    report = fewdims.evaluate(survey(people(30), stress=range(30)), outcome="stress", quiet=True)
    monkeypatch.delattr("fewdims.library.predicting.embeddings_for")
    with pytest.raises(fewdims.InputError, match="The predictor has no 'mood'"):
        fewdims.predict(TEXTS, predictor=report, outcome="mood", quiet=True)


def test_clusters_that_leave_nobody_to_train_on(monkeypatch):
    monkeypatch.delattr("fewdims.library.running.embedded_sample")
    with pytest.raises(fewdims.InputError, match="has the same 'site'"):
        fewdims.evaluate(TEXTS, outcome="mood", cluster="site", quiet=True)
