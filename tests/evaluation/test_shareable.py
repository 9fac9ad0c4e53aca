import numpy as np
import pytest

import fewdims
from fewdims.evaluation.learner import Training
from fewdims.evaluation.sample import Sample
from fewdims.evaluation.shareable import PublicDirections, Shareable
from fewdims.tables.outcomes import Outcome


def best_guess(X, y, slope):
    """Its r with y, from the slope's dual weights and its predictions."""
    Z = (X - X.mean(0)) / X.std(0)
    dual = np.linalg.lstsq(Z.T, slope * X.std(0), rcond=1e-6)[0]
    clues = np.column_stack([np.ones(len(y)), dual, X @ slope])
    return np.corrcoef(clues @ np.linalg.lstsq(clues, y, rcond=None)[0], y)[0, 1]


@pytest.mark.parametrize(("size", "most_loss"), [(50, 0.03), (100, 0.02)])
def test_the_public_file_keeps_accuracy_and_hides_scores(people, signal, size, most_loss):
    new = people(500, 99).astype(float)
    guesses = []
    losses = []
    for seed in range(8):
        X = people(size, seed).astype(float)
        y = 0.4 * signal(X) + 0.9 * np.random.default_rng(seed + 100).normal(size=size)
        private = fewdims.Predictor("personality").fit(X, y).fitted_
        slopes = [each.weights[0, 1:] for each in (private, private.public)]
        guesses.append([best_guess(X, y, slope) for slope in slopes])
        accuracy = [0.4 * np.corrcoef(new @ slope, signal(new))[0, 1] for slope in slopes]
        losses.append(accuracy[0] - accuracy[1])
    from_private, from_public = np.mean(guesses, axis=0)
    assert from_private > 0.9
    assert from_public < 0.7
    assert np.mean(losses) < most_loss


def learner_for(X, outcome, ids=None):
    sample = Sample(ids=ids or list(map(str, range(len(X)))), embeddings=X, outcomes=[outcome])
    return Shareable(sample, PublicDirections(np.eye(768)[:64], {}))


def test_the_slope_shows_only_the_regression_sums(people):
    X = people(80).astype(float)
    random = np.random.default_rng(0)
    F = np.column_stack([np.ones(80), X[:, :20]])
    shown = X[:, 0] / X[:, 0].std()
    lines = []
    for _ in range(2):
        noise = random.normal(size=80)
        hidden = noise - F @ np.linalg.lstsq(F, noise, rcond=None)[0]
        outcome = Outcome("y", shown + hidden / hidden.std())
        learner = learner_for(X, outcome)
        lines += learner(Training(learner.features, np.arange(80)), [outcome])
    assert lines[0].slope.any()
    np.testing.assert_array_equal(lines[0].slope, lines[1].slope)
    np.testing.assert_array_equal(lines[0].intercept, lines[1].intercept)


def test_fewer_directions_for_diaries_and_for_scores_that_stand_out(people):
    X = people(200)
    rows = np.arange(200)

    def directions(values, classes=(), ids=None):
        outcome = Outcome("y", values.astype(float), classes)
        return len(learner_for(X, outcome, ids).columns(outcome, rows))

    assert directions(rows) == 48
    assert directions(rows, ids=[str(row // 5) for row in rows]) == 10
    assert directions(np.where(rows < 40, rows, np.nan)) == 10
    assert directions(rows < 10, ("no", "yes")) == 4
    assert directions(rows < 100, ("no", "yes")) == 32
    assert directions(np.maximum(rows - 189, 0)) == 4
    assert directions(np.where(rows == 0, 10_000, rows)) == 1


def test_what_a_report_saves(tmp_path, survey, people, signal, evaluate):
    X = people(60)
    y = signal(X) + np.random.default_rng(100).normal(size=60)
    report = evaluate(survey(X, y=y), outcome="y", like="y=stress", output=tmp_path)
    assert report.scores.filter(features="shareable")["score"][0] > 0.3
    assert "Never publish predictor-private.npz" in report.html
    assert (tmp_path / "predictor-private.npz").stat().st_mode & 0o777 == 0o600
    with np.load(tmp_path / "predictor.npz") as file:
        assert set(file) == {"weights", "axes", "coordinates", "record", "sha256"}
        assert not (file["coordinates"] % 0.5).any()


def test_the_public_predictor_knows_unlike_texts(tmp_path, survey, people, signal):
    X = people(60)
    fewdims.Predictor().fit(X, signal(X)).save(tmp_path / "p.npz")
    new = people(60, 1)
    assert fewdims.predict(survey(new), predictor=tmp_path / "p.npz").notes == []
    shifted = survey(new + people(1, 2) - people(500).mean(0))
    assert "unlike those" in fewdims.predict(shifted, predictor=tmp_path / "p.npz").notes[0]
