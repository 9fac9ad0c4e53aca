"""With a random outcome, each of these once gave a strong result."""

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims import InputError


def at_chance(report, chance=0.02):
    return report.scores["low"].max() < chance and "better than chance" not in report.summary[0]


@pytest.fixture
def diaries(people):
    """Five rows a person, with one random outcome each."""
    owners = np.repeat(np.arange(40), 5)
    return (
        owners,
        (people(40)[owners] + people(200, 1)) / 2,
        np.random.default_rng(1).normal(size=40)[owners],
    )


def test_people_entered_twice(evaluate, survey, people):
    y, X = np.random.default_rng(0).normal(size=100), people(100)
    rounded = 0.97 * X + 0.03 * people(100, 1)
    report = evaluate(survey(np.vstack([X, rounded]), y=np.tile(y, 2)), outcome="y")
    assert at_chance(report)
    assert "100 people’s texts are the same" in report.html


@pytest.mark.parametrize("name", ["ppt", "zz"])
@pytest.mark.parametrize("write", [int, "k{}".format, lambda n: chr(97 + n % 26) * (2 + n // 26)])
def test_an_id_that_nobody_named(evaluate, survey, diaries, name, write):
    owners, X, y = diaries
    frame = survey(X, user_id=None, y=y, **{name: list(map(write, owners))})
    report = evaluate(frame, outcome="y", id_column="none")
    assert at_chance(report)
    assert report.plan.outcomes[0].cluster == name


def test_ids_in_the_order_of_the_outcome(evaluate, survey, diaries):
    owners, X, _ = diaries
    assert at_chance(evaluate(survey(X, y=(owners > 19) * 1, n=owners), outcome="y"), 0.52)


def test_a_dozen_hidden_people(evaluate, survey, diaries):
    owners, X, y = (part[:60] for part in diaries)
    assert at_chance(evaluate(survey(X, y=y, zz=owners), outcome="y"))


def test_measures_of_the_outcome_are_no_clusters(evaluate, survey, people, signal):
    X, random = people(300), np.random.default_rng(0)
    y = signal(X) + random.normal(size=300)
    others = {
        "gad": (4 * signal(X)).round(),
        "band": np.array(["x1", "x2", "x3"])[np.digitize(y, [-1, 1])],
        "fine_band": [f"b{int(4 * value)}" for value in y],
        "diagnosis": np.where(y + random.normal(size=300) / 2 > 0, "ja", "nein"),
        "item": np.digitize(y + random.normal(size=300), [-1, 0, 1]),
        "date": [f"2026-01-{n % 28 + 1:02}" for n in range(300)],
    }
    report = evaluate(survey(X, y=y, **others), outcome="y")
    assert report.scores.equals(evaluate(survey(X, y=y), outcome="y").scores)


def test_an_unused_date_in_a_diary(evaluate, survey, diaries, signal):
    owners, X, y = diaries
    dates = [f"2026-01-0{n % 5 + 1}" for n in range(200)]
    frame = survey(X, user_id=owners, y=y + 3 * signal(X), date=dates)
    assert (
        "better than chance (200 rows of 40"
        in evaluate(frame, outcome="y", repeated=True).summary[0]
    )


@pytest.fixture
def schools(survey, people):
    school = np.arange(200) % 8
    X = people(200) + (people(8, 1) - people(8, 2))[school] / 3
    y = np.linspace(-1, 1, 8)[school] + np.random.default_rng(0).normal(size=200)
    return survey(X, y=y, zz=[f"s{n}" for n in school])


def test_found_clusters_lead_and_are_saved_and_can_be_denied(tmp_path, evaluate, schools):
    report = evaluate(schools, outcome="y", output=tmp_path)
    assert report.summary[0].startswith("y: partial r within zz")
    assert ("no evidence" in report.summary[0], "after a check" in report.methods) == (True, True)
    folds = report.predictions.filter(features="adaptive").join(schools, "user_id")
    assert folds.group_by("zz").n_unique()["fold"].max() == 1
    assert evaluate(schools, plan=tmp_path / "plan.toml").scores.equals(report.scores)
    assert evaluate(schools, outcome="y", cluster="zz").scores.equals(report.scores)
    assert "better than chance" in evaluate(schools, outcome="y", cluster="none").summary[0]
    as_an_outcome = evaluate(schools, outcome=["y", "zz"])
    assert as_an_outcome.scores.filter(outcome="y").equals(report.scores)


def test_clusters_with_one_score_each_are_tested_by_their_means(evaluate, survey, people):
    school = np.arange(96) % 12
    frame = survey(people(96), y=np.random.default_rng(0).normal(size=12)[school], zz=school)
    report = evaluate(frame, outcome="y", cluster="zz")
    rows = report.predictions.filter(features="adaptive").join(frame, "user_id")
    means = rows.group_by("zz").agg(pl.mean("observed", "predicted"))
    wanted = np.corrcoef(means["observed"], means["predicted"])[0, 1]
    assert report.scores.filter(metric="r_clusters")["score"][0] == pytest.approx(wanted, abs=1e-5)
    assert report.summary[0].startswith("y: Pearson r between clusters of zz")


def test_people_with_no_cluster_are_left_out(evaluate, schools):
    frame = schools.with_columns(zz=pl.when(pl.int_range(200) >= 16).then("zz"))
    report = evaluate(frame, outcome="y", cluster="zz")
    assert "(184 people)" in report.summary[0]
    assert "clusters of zz (8)" in report.methods
    assert "leaves out those with no &#39;zz&#39; (16)" in report.html
    with pytest.raises(InputError, match="8 clusters"):
        evaluate(frame.with_columns(y=pl.col("y").mean().over("zz")), outcome="y", cluster="zz")


def test_too_few_clusters_with_one_score_each(evaluate, schools):
    frame = schools.with_columns(y=pl.col("y").mean().over("zz"))
    with pytest.raises(InputError, match="a study of 8 clusters"):
        evaluate(frame, outcome="y", cluster="zz")


@pytest.mark.parametrize("change", [str.upper, "{} Sorry for sending it twice.".format])
def test_near_copies_share_a_fold(evaluate, root, change):
    texts = pl.read_csv(root / "app/example/model-written-diaries.csv")["diary"].to_list()[:30]
    frame = pl.DataFrame({"text": texts + list(map(change, texts[:10])), "y": np.arange(40) % 7})
    folds = evaluate(frame, outcome="y").predictions.filter(features="adaptive")["fold"]
    assert folds[:10].equals(folds[30:])
    assert folds.n_unique() >= 25


@pytest.mark.parametrize("code", ["-99", "n/a"])
def test_people_who_wrote_nothing(evaluate, code):
    y = np.random.default_rng(2).normal(size=80)
    texts = [
        code if high else f"On day {n} I saw {n * 7 % 11} birds." for n, high in enumerate(y > 0.5)
    ]
    assert at_chance(evaluate(pl.DataFrame({"text": texts, "y": y}), outcome="y"))


def test_people_who_guided_a_model(tmp_path, survey, people):
    frame = survey(people(150), y=np.random.default_rng(0).normal(size=150))
    fewdims.fit(frame, outcome="y", domain="lab", method="guided", output=tmp_path)
    fewdims.fit(frame, domain="lab", output=tmp_path)
    again = frame.tail(100).with_columns(user_id=pl.col("user_id") + "new")
    options = {"outcome": "y", "models": tmp_path, "domain": "lab", "k": 16}
    with pytest.raises(InputError, match="100 of these people helped"):
        fewdims.evaluate(again, method="guided", **options)
    assert at_chance(report := fewdims.evaluate(again, **options))
    assert report.record["guided"] is None
    others = survey(people(100, 1), y=np.arange(100) % 7)
    assert fewdims.evaluate(others, method="guided", **options).record["guided"]


def test_kjells_people_through_dlatk(shared, survey):
    X = np.load(shared / "reference/dlatk/kjell_dep_wor.npz")["embeddings"].astype(np.float32)
    y = pl.read_csv(shared / "data/labelled/kjell_dep_wor/outcomes.csv")["phq9"]
    frame, options = survey(X, phq9=y).head(200), {"outcome": "phq9", "domain": "mental-health"}
    with pytest.raises(InputError, match="helped to make"):
        fewdims.evaluate(frame, method="guided", **options)
    assert fewdims.evaluate(frame, **options).scores["score"].max() < 0.7
