import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fewdims
from fewdims.evaluation.crossvalidation import cross_validate
from fewdims.evaluation.folds import make_folds
from fewdims.evaluation.learner import Features, predict
from fewdims.evaluation.logistic import logistic, softmax
from fewdims.evaluation.protocol import bootstrap
from fewdims.evaluation.ridge import PENALTIES, Decomposition
from fewdims.evaluation.student import t_quantile, upper_tail
from fewdims.evaluation.summaries import first_k, median_k
from fewdims.rule import ROWS, TABLE
from fewdims.tables.outcomes import Outcome


def sample(count, width, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, width)) * np.geomspace(8, 1, width)
    return X, X[:, :8].sum(1) / 10 + random.normal(size=count)


def three_kinds(y):
    thirds = np.digitize(y, np.quantile(y, [1 / 3, 2 / 3])).astype(float)
    return [
        Outcome("number", y),
        Outcome("two", (y > np.quantile(y, 0.6)) * 1.0, ("no", "yes")),
        Outcome("three", thirds, ("a", "b", "c")),
    ]


@pytest.mark.parametrize("width", [10, 59, 60, 200])
def test_ridge_is_ridgecv(width):
    X, y = sample(100, width)
    (found,) = predict(Features("f", X), [Outcome("y", y)], np.arange(60), np.arange(60, 100))
    np.testing.assert_allclose(
        found, RidgeCV(PENALTIES).fit(X[:60], y[:60]).predict(X[60:]), atol=1e-6
    )


@pytest.mark.parametrize("width", [8, 50])
def test_copies_of_a_person_are_left_out_together(width):
    X, y = sample(25, width)
    drawn = np.random.default_rng(0).choice(25, 40)
    people, copies = np.unique(drawn, return_counts=True)
    errors = Decomposition(X[people], copies * 1.0).errors(y[people, None])[:, 0]
    for index in (5, 15, 25):
        misses = [
            Ridge(PENALTIES[index]).fit(X[rest], y[rest]).predict(X[[person]])[0] - y[person]
            for person in drawn
            for rest in [drawn[drawn != person]]
        ]
        assert errors[index] == pytest.approx(np.mean(np.square(misses)))


@pytest.mark.parametrize("width", [10, 120])
def test_logistic_is_scikit_learns(width):
    X, y = sample(90, width)
    classes, copies = three_kinds(y)[2].values.astype(int), np.arange(90) % 3 + 1.0
    line = logistic(Decomposition(X, copies), np.eye(3)[classes], 20)
    model = LogisticRegression(C=1 / 20, tol=1e-8, max_iter=5000).fit(X, classes, copies)
    np.testing.assert_allclose(softmax(line.predict(X)), model.predict_proba(X), atol=5e-3)


@pytest.mark.parametrize("count", [60, 500])
def test_intervals_cover_chance_when_outcomes_are_shuffled(count):
    X, y = sample(count, 32)
    scores = []
    for seed in range(100):
        outcomes = three_kinds(np.random.default_rng(seed).permutation(y))
        results = cross_validate(
            Features("f", X), outcomes, make_folds(np.arange(count), None, seed=seed)
        )
        scores.append([result.score for result in results])
    for kind in zip(*scores, strict=True):
        assert sum(s.low <= s.chance <= s.high for s in kind) >= 90
        assert abs(np.mean([s.score - s.chance for s in kind])) < 0.03
        assert count < 500 or max(s.high - s.low for s in kind) <= 0.3


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_real_scores_match_an_independent_pipeline(shared):
    X = np.load(shared / "reference/dlatk/kjell_dep_wor.npz")["embeddings"].astype(float)
    y = pl.read_csv(shared / "data/labelled/kjell_dep_wor/outcomes.csv")["phq9"].to_numpy() * 1.0
    reduced, outcomes = fewdims.load("mental-health", k=64).transform(X), three_kinds(y)
    folds, people = KFold(10, shuffle=True, random_state=0), np.arange(len(y))

    def pooled(model, features, outcome, method="predict"):
        return cross_val_predict(model, features, outcome.values, cv=folds, method=method)

    (full,) = cross_validate(
        Features("full", X, standardise=True), outcomes[:1], make_folds(people, None)
    )
    wanted = pooled(make_pipeline(StandardScaler(), RidgeCV(PENALTIES)), X, outcomes[0])
    assert full.score.score == pytest.approx(np.corrcoef(wanted, y)[0, 1], abs=0.01)
    number, two, three = cross_validate(
        Features("pca-64", reduced), outcomes, make_folds(people, None)
    )
    wanted = pooled(RidgeCV(PENALTIES), reduced, outcomes[0])
    assert number.score.score == pytest.approx(np.corrcoef(wanted, y)[0, 1], abs=0.01)
    model = LogisticRegressionCV(Cs=np.logspace(-4, -1, 7), scoring="neg_log_loss", max_iter=500)
    wanted = roc_auc_score(
        two.outcome.values, pooled(model, reduced, two.outcome, "decision_function")
    )
    assert two.score.score == pytest.approx(wanted, abs=0.01)
    assert three.score.score == pytest.approx(
        f1_score(three.outcome.values, three.decided, average="macro")
    )


def test_the_test_set_is_fixed_and_never_trained_on():
    splits = bootstrap(np.arange(300))
    assert list(splits) == [50, 100, 200]
    for size, drawn in splits.items():
        for train, test in drawn:
            assert (len(train), set(test)) == (size, set(splits[50][0][1]))
            assert not set(train) & set(test)


def test_the_summary_step_gives_the_papers_table(shared):
    domains = {
        "demographics": ["age", "gen", "gen2"],
        "personality": ["ext", "ope"],
        "mental-health": ["bsag", "sui"],
    }
    ks = {}
    for task, n, *scores, bound in pl.read_csv(shared / "reference/authors/nvsk.csv").rows():
        if task:
            by_k = zip((16, 32, 64, 128, 256, 512, 768), scores, strict=True)
            ks[task, n] = first_k({k: score for k, score in by_k if score}, bound)
    different = {
        (domain, n): ours
        for domain, tasks in domains.items()
        for n, published in zip(ROWS, TABLE[domain], strict=True)
        if (ours := median_k(ks[task, n] for task in tasks)) != published
    }
    assert different == {
        ("demographics", 50): 64,
        ("mental-health", 200): 90,
        ("mental-health", 500): 90,
    }


@pytest.mark.parametrize("name", ["full", "pca-768"])
def test_many_people_in_float32_get_the_same_predictions(people, monkeypatch, name):
    X, random = people(1500), np.random.default_rng(0)
    y = X[:, :20].sum(1) / X[:, :20].sum(1).std() + random.normal(size=1500)
    outcomes = [Outcome("y", y), Outcome("high", (y > np.median(y)) * 1.0, ("no", "yes"))]
    values = X if name == "full" else fewdims.load("personality", k=768).transform(X)
    given = Features(name, values, name == "full"), outcomes, np.arange(1300), np.arange(1300, 1500)
    coarse = predict(*given)
    monkeypatch.setattr("fewdims.evaluation.learner._FLOAT32_ROWS", 10**9)
    for found, exact in zip(coarse, predict(*given), strict=True):
        np.testing.assert_allclose(found, exact, atol=5e-3)


def test_the_t_quantile_is_scipys():
    assert t_quantile(2) > stats.t.ppf(0.975, 2)
    for df in (5, 20, 9999):
        assert t_quantile(df) == pytest.approx(stats.t.ppf(0.975, df), rel=0.005)
        assert upper_tail(t_quantile(df), df) == pytest.approx(0.025)
        assert upper_tail(-4, df) == pytest.approx(stats.t.sf(-4, df), abs=2e-4)
