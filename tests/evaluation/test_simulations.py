"""Seeded simulations of the verdicts and intervals. `pytest -s` prints the rates."""

import json
import runpy

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims.analyses import questions
from fewdims.analyses.run import Run
from fewdims.evaluation.adaptive import Adaptive
from fewdims.evaluation.sample import Sample
from fewdims.plan.model import Plan
from fewdims.tables.outcomes import Outcome

NOISE = {
    "normal": lambda random, n: random.normal(size=n),
    "skewed": lambda random, n: random.lognormal(0, 1.5, n),
    "five cases": lambda random, n: random.permutation(np.arange(n) < 5) * 1,
    "rare classes": lambda random, n: random.permutation(["a", "b"] * 5 + ["c"] * (n - 10)),
}


@pytest.fixture(autouse=True)
def no_curves(monkeypatch):
    """They take most of the time, and have no part in any verdict."""
    monkeypatch.setattr("fewdims.analyses.growth.halvings", lambda _: [])


def outcomes(draw, count=50):
    return {f"y{number}": draw() for number in range(count)}


def check_coverage(title, table, low="low", high="high", truth=0.0):
    """Cross-validation errs low when there is no effect, so most misses lie below the truth."""
    covered = ((table[low] <= truth) & (truth <= table[high])).mean()
    above = (table[low] > truth).mean()
    print(f"{title}: {covered:.1%} of {len(table)} intervals cover no effect, {above:.1%} above")
    assert 0.90 <= covered < 1
    assert above <= 0.05


@pytest.fixture(autouse=True)
def no_slow_comparison(monkeypatch):
    """Logistic regression is only there to be compared with, and would take most of the time."""
    monkeypatch.setattr("fewdims.evaluation.learner.tune", lambda *_: 1)
    monkeypatch.setattr(
        "fewdims.evaluation.learner.logistic", lambda sample, y, _: sample.ridge(y, np.ones(1))
    )


@pytest.mark.parametrize(("kind", "count"), [*((kind, 50) for kind in NOISE), ("five cases", 200)])
def test_noise_is_seldom_called_better_than_chance(evaluate, survey, people, kind, count):
    random, ps, studies_with_one = np.random.default_rng(0), [], 0
    for seed in range(10):
        columns = outcomes(lambda: NOISE[kind](random, count))
        frame = survey(people(count, seed), **columns)
        report = evaluate(frame, outcome=list(columns), seed=seed, missing="nothing")
        ps += [section.decisive.test.p for section in report.sections]
        studies_with_one += any("better than chance" in line for line in report.summary)
    print(f"{kind}, {count} people: {np.mean(np.less(ps, 0.05)):.1%} of {len(ps)} runs")
    assert np.mean(np.less(ps, 0.05)) <= 0.035
    assert studies_with_one <= 2


def test_learners_controls_and_groups(evaluate, survey, people, signal):
    random, reports = np.random.default_rng(11), []
    for seed in range(12):
        age, X = random.normal(size=120), people(120, seed)
        columns = outcomes(lambda age=age: age + random.normal(size=120), 25)
        columns |= {f"s{n}": signal(X, n % 4) + random.normal(size=120) for n in range(25)}
        frame = survey(X, age=age, half=random.permutation(["a", "b"] * 60), **columns)
        reports.append(evaluate(frame, outcome=list(columns), control="age", by="half", seed=seed))
    differences = pl.concat(report.differences for report in reports)
    unrelated = differences.filter(pl.col("outcome").str.starts_with("y"))
    partial = pl.concat(report.scores for report in reports).filter(metric="partial_r")
    planted = partial.filter(pl.col("outcome").str.starts_with("s"))
    assert (unrelated.filter(second="controls")["low"] > 0).mean() < 0.03
    groups = pl.concat(report.groups for report in reports).drop_nulls()
    assert (unrelated.filter(first="adaptive")["low"] > 0).mean() < 0.04
    assert (planted["low"] > 0).mean() > 0.8
    for title, *arguments in [
        ("partial r", partial.filter(pl.col("outcome").str.starts_with("y"))),
        ("groups' accuracy", groups, "score_difference_low", "score_difference_high"),
        ("groups' bias", groups, "bias_difference_low", "bias_difference_high"),
    ]:
        check_coverage(title, *arguments)


@pytest.fixture(scope="module")
def designs(root):
    return runpy.run_path(str(root / "benchmarks/designs.py"))


@pytest.mark.parametrize(
    "name",
    [
        "12 classrooms of 20",
        "6 countries of 20, two classes",
        "40 matched pairs",
        "150 pairs, as the control",
        "3 coded sites of 40",
        "U-shaped age, 80 people",
        "25 of 80 sent again",
        "diary with a trend, 30 × 10",
    ],
)
def test_a_design_makes_no_finding_and_hides_none(designs, people, name):
    def rates(effect, studies):
        def draw(random, count):
            return people(count, random.integers(2**32))

        return designs["rates"](designs["DESIGNS"][name], draw, effect, studies)

    assert max(rates(0, 4).values()) <= 0.1
    assert rates(2, 1)["verdict"] >= 0.7


def test_the_seed_and_other_outcomes_move_nothing(evaluate, survey, people, signal):
    X, random = people(50), np.random.default_rng(0)
    others = outcomes(lambda: np.where(random.random(50) < 0.08, np.nan, random.normal(size=50)), 5)
    frame = survey(X, y=signal(X) + random.normal(size=50), **others)
    alone = evaluate(frame, outcome=["y", "y0"])
    beside = evaluate(frame, outcome=["y", *others], seed=7)
    np.testing.assert_allclose(
        beside.scores["score"][: len(alone.scores)], alone.scores["score"], atol=2e-6
    )


def test_a_rare_class_has_its_share_of_the_probability(people, signal):
    random, ratios = np.random.default_rng(0), []
    for seed in range(10):
        X = people(600, seed)
        y = signal(X) + random.normal(size=600) > 1.7
        chances = fewdims.ClassPredictor().fit(X[:100], y[:100]).predict_proba(X[100:])
        ratios.append(chances[:, 1].mean() / y[:100].mean())
    assert np.mean(ratios) == pytest.approx(1, abs=0.12)


def test_a_group_that_is_predicted_worse_and_too_low(evaluate, survey, people, signal):
    X, second = people(400), np.arange(400) % 2
    y = np.where(second, np.random.default_rng(0).normal(size=400) + 1, signal(X))
    (group,) = (
        evaluate(survey(X, y=y, g=second), outcome="y", by="g").groups.drop_nulls().to_dicts()
    )
    assert (group["score_difference_high"] < 0, group["bias_difference_high"] < 0) == (True, True)


def test_within_and_between_people(evaluate, survey, people, signal):
    random, owners, tables = np.random.default_rng(12), np.repeat(np.arange(40), 4), []
    for seed in range(12):
        X = (people(40, seed)[owners] + people(160, seed + 9)) / 2
        columns = outcomes(lambda: random.normal(size=40)[owners] + random.normal(size=160))
        frame = survey(X, user_id=owners, planted=signal(X), **columns)
        report = evaluate(frame, outcome=[*columns, "planted"], repeated=True, seed=seed)
        tables.append(report.scores.filter(features="adaptive"))
        assert report.predictions.group_by("user_id").n_unique()["fold"].max() == 1
    scores = pl.concat(tables)
    assert scores.filter(outcome="planted")["low"].min() > 0.3
    for metric in ("r", "r_within", "r_between"):
        check_coverage(metric, scores.filter(pl.col("outcome") != "planted", metric=metric))


def test_open_questions(people, signal):
    random, rows = np.random.default_rng(13), []
    for seed in range(12):
        first, second = people(100, seed), people(100, seed + 9)
        columns = outcomes(lambda: random.normal(size=100), 25)
        columns |= {
            f"s{n}": signal(first, n % 4) + signal(second, n % 4) + random.normal(size=100)
            for n in range(25)
        }
        sample = Sample(
            ids=list(map(str, range(100))),
            embeddings=(first + second) / 2,
            outcomes=[Outcome(*pair) for pair in (columns | {"planted": signal(first)}).items()],
            questions={"a": first, "b": second},
        )
        found = questions.analyse(Run(sample=sample, plan=Plan(seed=seed), adaptive=Adaptive()))
        *equal, planted = (finding.records["differences.csv"][0] for finding in found.findings)
        rows += equal
        assert planted["low"] > 0
    check_coverage("questions", pl.DataFrame(rows))


def test_a_validation_on_new_people(tmp_path, survey, people, signal, evaluate):
    random, X = np.random.default_rng(4), people(100)
    columns, rows = outcomes(lambda: signal(X) + random.normal(size=100)), []
    report = evaluate(survey(X, **columns), outcome=list(columns))
    for seed in range(1, 7):
        new = survey(people(100, seed))
        scores = fewdims.predict(new, predictor=report, quiet=True)
        scores = scores.with_columns(scores[name] + random.normal(size=100) for name in columns)
        fewdims.predict(
            new, predictor=report, outcomes=scores, output=tmp_path / "p.csv", quiet=True
        )
        rows += json.loads((tmp_path / "p.csv.json").read_text())["validation"]
    check_coverage("bias", pl.DataFrame(row["bias"] for row in rows))
    check_coverage("slope", pl.DataFrame(row["slope"] for row in rows), truth=1.0)
