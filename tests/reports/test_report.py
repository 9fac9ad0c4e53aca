import re
from xml.etree import ElementTree

import docx
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import fewdims
from fewdims import InputError


def test_predictions_reproduce_every_score_and_the_files_open(
    tmp_path, evaluate, survey, people, signal
):
    X = people(90)
    y = signal(X) + np.random.default_rng(0).normal(size=90)
    frame = survey(
        X,
        y=y,
        two=np.where(y > 0, "<b>", "a"),
        three=np.array([*"abc"])[np.digitize(y, [-0.5, 0.5])],
    )
    report = evaluate(frame, outcome=["y", "two", "three"], output=tmp_path)
    measures = {"r": lambda a, b: np.corrcoef(a, b)[0, 1], "auc": roc_auc_score}
    measures["f1"] = lambda a, b: f1_score(a, b, average="macro")
    predictions = pl.read_csv(tmp_path / "predictions.csv", infer_schema_length=None)
    for outcome, features, metric, score, *_ in report.scores.rows():
        rows = predictions.filter(outcome=outcome, features=features)
        assert measures[metric](rows["observed"], rows["predicted"]) == pytest.approx(
            score, abs=1e-6
        )
    assert len([ElementTree.parse(path) for path in tmp_path.glob("figure-*.svg")]) == 5
    assert docx.Document(tmp_path / "table.docx").tables[0].cell(2, 0).text == "two"
    assert "Is each prediction specific?" in report.html


def test_a_strong_control_is_not_drowned(evaluate, survey, people):
    random = np.random.default_rng(0)
    age, site = random.normal(size=80), np.arange(80) % 3
    frame = survey(
        people(80), age=age, site=site, y=3 * age + 3 * (site == 1) + random.normal(size=80)
    )
    scores = evaluate(frame, outcome="y", control=["age", "site"], categorical="site").scores
    assert (
        scores.filter(pl.col("features").str.contains("controls"), metric="r")["score"].min() > 0.92
    )


def test_controls_decide_the_verdict_and_their_coding_is_stated(
    tmp_path, evaluate, survey, people, signal
):
    X, random = people(90), np.random.default_rng(0)
    age = signal(X) + random.normal(size=90) / 4
    frame = survey(X, age=age, site=np.arange(90) % 3, y=2 * age + random.normal(size=90))
    report = evaluate(frame, outcome="y", control=["age", "site"], output=tmp_path)
    assert re.match(
        r"y: partial r given age and site .*, no evidence.* Overall, P", report.summary[0]
    )
    assert "age (as a natural cubic spline" in report.methods
    assert "site (as 3 categories)" in report.methods
    assert [control.form for control in report.plan.controls] == ["spline", "categories"]
    rows = report.predictions.filter(features="adaptive|controls")
    (partial,) = report.scores.filter(features="adaptive|controls", metric="partial_r")["score"]
    assert np.corrcoef(rows["observed"], rows["predicted"])[0, 1] == pytest.approx(
        partial, abs=1e-6
    )
    table = docx.Document(tmp_path / "table.docx").tables[0]
    assert (table.cell(1, 6).text, float(table.cell(2, 6).text) > 0.05) == ("", True)


def test_a_useless_control_is_no_gain(evaluate, survey, people):
    random = np.random.default_rng(0)
    frame = survey(people(60), sex=["f", "f", "m", "m"] * 15, y=[0, 1] * 30, z=random.random(60))
    report = evaluate(frame, outcome="y", control="sex")
    scores = dict(report.scores.select("features", "score").rows())
    (gain,) = report.differences.filter(second="controls")["difference"]
    assert scores["controls"] < 0.5
    assert gain == pytest.approx(scores["adaptive+controls"] - 0.5, abs=2e-6)
    assert "a gain of" not in report.html


def test_a_diary_counts_people(tmp_path, evaluate, survey, people, signal):
    X, owner = people(300), np.arange(300) // 10
    arm = np.where(owner < 27, "most", "three")
    frame = survey(X, user_id=owner, y=signal(X), arm=arm)
    report = evaluate(frame, outcome="y", repeated=True, by="arm", output=tmp_path)
    table = docx.Document(tmp_path / "table.docx").tables[0]
    assert [cell.text for cell in table.columns[1].cells] == ["n", "30", "30", "30", "27"]
    assert report.groups.select("group", "people").rows() == [("most", 27)]


def test_a_scale(survey, people):
    random = np.random.default_rng(0)
    items = np.clip((3 + random.normal(size=60) + random.normal(size=(3, 60)) / 2).round(), 1, 5)
    frame = survey(people(60), a=items[0], b=6 - items[1], c=items[2])
    (scale,) = fewdims.read(frame, scale="total=a,-b,c").outcomes
    np.testing.assert_array_equal(scale.values, items.sum(0))
    assert scale.alpha == pytest.approx(1.5 * (1 - items.var(1).sum() / items.sum(0).var()))
    assert "b runs against" in fewdims.read(frame, scale={"total": ["a", "b", "c"]}).notes[-1]


def test_the_explanation_is_apart_and_questions_are_compared(tmp_path, evaluate):
    moods = np.random.default_rng(0).integers(0, 2, 60)
    frame = pl.DataFrame(
        {
            "id": [f"anna{n}" for n in range(60)],
            "text1": [
                f"<i>Day {n} was {'awful' if low else 'lovely'}." for n, low in enumerate(moods)
            ],
            "text2": [f"I took bus number {n * 7}." for n in range(60)],
            "y": moods + np.arange(60) % 3 / 10,
        }
    )
    report = evaluate(frame, outcome="y", explain=True, output=tmp_path, cache=False)
    private = (tmp_path / "explanation-private.html").read_text("utf-8")
    assert "higher prediction:</strong> awful" in private
    assert ("anna" in private, "<i>" in private, "anna" in report.html, "awful" in report.html) == (
        True,
        False,
        False,
        False,
    )
    assert report.differences.filter(first="text1", second="text2")["low"][0] > 0
    assert "word-count" in report.scores["features"]
    plain = evaluate(fewdims.embed(frame).with_columns(frame["y"]), outcome="y")
    assert plain.scores["score"][0] == pytest.approx(report.scores["score"][0], abs=1e-4)


def test_another_language_is_noticed(capsys):
    texts = [
        f"Ich habe am Tag {n} den ganzen Abend gelesen und wenig geschlafen." for n in range(5)
    ]
    for own, said in ((texts, True), (["tired sad lonely hopeless empty worthless"] * 5, False)):
        fewdims.embed(pl.DataFrame({"text": own}))
        assert ("not in English" in capsys.readouterr().err) == said


def test_a_reliability_is_for_one_outcome(evaluate, survey, people, signal):
    frame = survey(X := people(60), y=signal(X), z=signal(X, 2))
    with pytest.raises(InputError, match="one numeric outcome"):
        evaluate(frame, outcome=["y", "z"], disattenuate=(0.6, 0.6))
    assert "That is over 1" in evaluate(frame, outcome="y", disattenuate=(0.6, 0.6)).html


@pytest.mark.parametrize(
    ("count", "options", "said", "unsaid"),
    [
        (
            37,
            {},
            ["16 dimensions", "That method is the one of Ganesan"],
            ["recommendation", "Curves", "Holm"],
        ),
        (
            100,
            {"method": "guided", "draws": 10},
            ["recommendation", "Curves", "guided principal"],
            ["That method"],
        ),
        (40, {"k": 768}, ["a rotation of all 768"], ["768 dimensions, from PCA", "recommendation"]),
        (
            40,
            {"domain": "diaries", "k": 5},
            ["fitted on corpus.csv"],
            ["pretrained", "Ganesan", "other studies"],
        ),
    ],
)
def test_the_methods_say_what_ran(
    evaluate, survey, people, own_models, count, options, said, unsaid
):
    options = options | ({"models": own_models} if "domain" in options else {})
    methods = evaluate(
        survey(people(count, 3), y=np.arange(count) % 9), outcome="y", **options
    ).methods
    assert [words in methods for words in said + unsaid] == [True] * len(said) + [False] * len(
        unsaid
    )
