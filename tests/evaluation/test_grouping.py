"""With a random outcome, each of these once gave a strong result."""

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims import InputError
from fewdims.evaluation.grouping import find_groups
from fewdims.evaluation.sample import Sample
from fewdims.tables.outcomes import Outcome


def at_chance(report):
    return report.scores["low"].max() < 0.02 and "better than chance" not in report.summary[0]


def grouping(X, y, column):
    ids = list(map(str, range(len(X))))
    return find_groups(
        Sample(ids=ids, embeddings=X, outcomes=[Outcome("y", y)], columns=[column]), None
    )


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
    assert "100 rows have the same text" in report.html


@pytest.mark.parametrize("name", ["ppt", "zz"])
@pytest.mark.parametrize("write", [int, "k{}".format, lambda n: chr(97 + n % 26) * (2 + n // 26)])
def test_an_id_that_nobody_named(evaluate, survey, diaries, name, write):
    owners, X, y = diaries
    frame = survey(X, user_id=None, y=y, **{name: list(map(write, owners))})
    report = evaluate(frame, outcome="y", id_column="none")
    assert at_chance(report)
    assert f"{name}&#39; looks like an id of 40 people" in report.html


def test_ids_in_the_order_of_the_outcome(diaries):
    owners, X, _ = diaries
    found = grouping(X, (owners > 19) * 1.0, pl.Series("n", owners))
    assert len(set(found.groups)) == 40


def test_too_few_people_stop_the_run(evaluate, survey, diaries):
    owners, X, y = (part[:60] for part in diaries)
    with pytest.raises(InputError, match="names only 12 people"):
        evaluate(survey(X, y=y, zz=owners), outcome="y")


def test_another_score_is_no_id(people, signal):
    X = people(300)
    other = (4 * signal(X)).round()
    y = other + np.random.default_rng(0).normal(size=300)
    assert grouping(X, y, pl.Series("gad", other)).groups is None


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
