import numpy as np
import pytest
from sklearn.linear_model import Ridge

from fewdims.evaluation import adaptive
from fewdims.evaluation.adaptive import Adaptive, Beliefs, average_over_beliefs
from fewdims.evaluation.learner import Features, predict
from fewdims.evaluation.ridge import PENALTIES, Decomposition
from fewdims.tables.outcomes import Outcome


@pytest.mark.parametrize("width", [8, 60])
def test_it_is_the_average_written_out_in_full(width):
    random = np.random.default_rng(0)
    X, guided, like = (
        random.normal(size=(30, width)),
        random.normal(size=(3, width)),
        random.normal(size=width),
    )
    X -= X.mean(0)
    y = X @ like / np.sqrt(width) + random.normal(size=30)
    y -= y.mean()
    start, slopes, evidence = like * y.std() / (X @ like).std(), [], []
    beliefs = Beliefs(Decomposition(X), guided)
    for i, weight in enumerate(adaptive._GUIDANCE * (X**2).sum() / ((X @ guided.T) ** 2).sum()):
        prior = np.eye(width) + weight * guided.T @ guided
        for j, penalty in enumerate(adaptive._PENALTIES):
            covariance = np.eye(30) + X @ prior @ X.T / penalty
            for likeness, belief in zip(adaptive._RHO, adaptive._RHO_PRIOR, strict=True):
                solved = np.linalg.solve(covariance, rest := y - likeness * X @ start)
                slopes.append(likeness * start + prior @ X.T @ solved / penalty)
                fit = -29 / 2 * np.log(rest @ solved) - np.linalg.slogdet(covariance)[1] / 2
                evidence.append(
                    fit + beliefs.log_prior[i * len(adaptive._PENALTIES) + j] + np.log(belief)
                )
    wanted = np.average(slopes, 0, np.exp(np.array(evidence) - max(evidence)))
    _, fit = average_over_beliefs(beliefs, [X[:, :3], y[:, None]], [None, like])
    np.testing.assert_allclose(fit.line.slope[:, 0], wanted, atol=1e-6)


def test_the_right_construct_helps_and_a_wrong_one_costs_little():
    random, found = np.random.default_rng(0), []
    for _ in range(10):
        X, (right, wrong) = random.normal(size=(600, 200)), random.normal(size=(2, 200)) / 14
        y = X @ right + 1.5 * random.normal(size=600)
        given = Features("f", X, True), [Outcome("y", y)], np.arange(100), np.arange(100, 600)
        learners = (Adaptive(None, {"y": like}) for like in (None, right, wrong, -right))
        found.append([np.corrcoef(predict(*given, own)[0], y[100:])[0, 1] for own in learners])
    alone, helped, misled, turned = np.mean(found, 0)
    assert (helped > alone + 0.15, min(misled, turned) > alone - 0.02) == (True, True)


def test_a_group_is_left_out_together():
    random = np.random.default_rng(0)
    X, y, groups = random.normal(size=(24, 40)), random.normal(size=24), np.arange(24) // 3
    misses = [
        Ridge(PENALTIES[12]).fit(X[groups != g], y[groups != g]).predict(X[groups == g])
        - y[groups == g]
        for g in range(8)
    ]
    found = Decomposition(X, groups=groups).errors(y[:, None])[12, 0]
    assert found == pytest.approx(np.mean(np.square(misses)), rel=1e-5)


def test_many_people_need_no_leverages(monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 100))
    sample, Y = (
        Decomposition(X, 1.0 + random.poisson(0.5, 3000)),
        X[:, :1] / 4 + random.normal(size=(3000, 1)),
    )
    quick = sample.errors(Y)
    monkeypatch.setattr("fewdims.evaluation.ridge._EVEN_LEVERAGE_ROWS", 10**9)
    np.testing.assert_allclose(quick, sample.errors(Y), rtol=3e-3)


def test_a_few_gaps_share_their_folds_and_cost_nothing(evaluate, survey, people, signal):
    random, X = np.random.default_rng(0), people(200)
    y = signal(X) + random.normal(size=200)
    columns = {f"y{n}": np.where(random.random(200) < 0.03, np.nan, y) for n in range(6)}
    report = evaluate(survey(X, y=y, **columns), outcome=["y", *columns])
    assert np.ptp(report.scores.filter(features="adaptive")["score"].to_numpy()) < 0.06
    assert (
        len(report.predictions.filter(outcome="y0", features="full"))
        == np.isfinite(columns["y0"]).sum()
    )
