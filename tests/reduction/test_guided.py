import numpy as np
import polars as pl
import pytest
from sklearn.preprocessing import scale

import fewdims
from fewdims.evaluation.learner import Features
from fewdims.evaluation.suite import suite_scores
from fewdims.reports.suite import SuiteResults, mean_score
from fewdims.rule import SIZES, TABLE
from fewdims.tables.outcomes import Outcome


def scores(y, samples, *features):
    return suite_scores([Features("f", f) for f in features], [Outcome("y", y)], samples)["y"]


def test_a_labs_earlier_study_saves_people(tmp_path, cli, save, people):
    X = people(1400)
    minor = fewdims.load("personality", k=64).transform(X)[:, 40]  # which PCA at 16 drops
    y = minor / minor.std() + np.random.default_rng(0).normal(size=len(X)) / 2
    earlier = save(tmp_path / "earlier.csv", X[:1000])
    outcomes = pl.DataFrame({"id": [f"p{i}" for i in range(1000)], "y": y[:1000]})
    outcomes.write_csv(tmp_path / "o.csv")
    options = [earlier, "--domain", "lab", "-o", tmp_path / "lab"]
    cli("fit", *options)
    cli("fit", *options, "--method", "guided", "--study", earlier, tmp_path / "o.csv")
    pca, guided = (
        fewdims.load("lab", k=16, method=method, models=tmp_path / "lab").transform(X)
        for method in ("pca", "guided")
    )
    assert np.ptp(guided[:1000].var(0)) < 1e-3 * guided.var()
    assert np.diff(scores(y[1000:], 50, pca[1000:], guided[1000:])) > 0.5


@pytest.mark.parametrize("k", [16, 128])
def test_standardising_again_does_no_harm_on_dlatks_embeddings(shared, k):
    X = np.load(shared / "reference/dlatk/kjell_dep_wor.npz")["embeddings"]
    y = pl.read_csv(shared / "data/labelled/kjell_dep_wor/outcomes.csv")["phq9"].to_numpy() * 1.0
    features = fewdims.load("mental-health", k=k, method="guided").transform(X)
    as_served, standardised = scores(y, 100, features, scale(features))
    assert standardised == pytest.approx(as_served, abs=0.01)


@pytest.mark.parametrize("domain", TABLE)
def test_every_size_is_shipped_and_beats_pca_in_the_evidence(root, domain):
    for k in SIZES:
        assert fewdims.load(domain, k=k, method="guided").matrix.shape == (k, 768)
    tasks = SuiteResults((root / "models/v1/evidence.json").read_bytes()).tasks(domain, apart=False)
    for samples in (50, 100, 200):
        assert mean_score(tasks, samples, "guided") >= mean_score(tasks, samples, "pca")
