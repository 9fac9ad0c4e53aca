import pandas as pd
import polars as pl
import pytest

import fewdims
from fewdims.tables.output import as_frame


def test_evaluate(tmp_path, cli, save, people):
    X = people(160)
    signal = fewdims.load("personality", k=16).transform(X)[:, 1]
    outcomes = {
        "id": [f"p{i}" for i in range(5, 165)],
        "=<b>mood</b>": [None, *signal[6:], 1, 2, 3, 4, 5],
        "group": ["=1+1", "<i>b"] * 80,
        "site": ["x", "y", "z", "z"] * 40,
    }
    pl.DataFrame(outcomes, strict=False).write_csv(tmp_path / "o.csv")
    arguments = [
        save(tmp_path / "e.csv", X),
        "--outcomes",
        tmp_path / "o.csv",
        "-o",
        tmp_path / "r",
    ]
    printed = cli(
        "evaluate", *arguments, "--domain", "personality", "--disattenuate", 0.9, 0.9, "--draws", 10
    )
    assert "155 people have both" in printed
    results = pl.read_csv(tmp_path / "r/results.csv")
    assert results.columns == ["outcome", "features", "metric", "score", "low", "high"]
    assert (
        results["metric"].to_list() == ["r"] + ["r_dis"] * 3 + ["r"] * 3 + ["auc"] * 4 + ["f1"] * 4
    )
    assert results.row(0)[:2] == ("'=<b>mood</b>", "adaptive")
    assert results["score"][1] == pytest.approx(results["score"][0] / 0.9, abs=1e-5)
    assert results.filter(features="pca-16", metric="r")["score"][0] > 0.99
    predictions = pl.read_csv(tmp_path / "r/predictions.csv", infer_schema=False)
    assert len(predictions) == 4 * (154 + 155 + 155)
    assert "=1+1" not in predictions["observed_class"]
    curves = pl.read_csv(tmp_path / "r/curves.csv").filter(outcome="site")
    assert set(curves.filter(design="protocol")["samples"]) == {50, 100}
    assert curves.filter(design="folds", features="full")["samples"].to_list() == [36, 72, 150]
    assert curves.filter(design="folds")["score"][-1] == results["score"][-2]
    report = (tmp_path / "r/report.html").read_text()
    assert report.count("<figure>") == 8
    assert not any(markup in report for markup in ("<b>", "<i>", "src=", "<link"))


def test_outcomes_are_checked_before_embedding(tmp_path, cli):
    (tmp_path / "m.csv").write_text("id,text\na,hello\n")
    (tmp_path / "o.csv").write_text("id,y\nb,1\n")
    arguments = [tmp_path / "m.csv", "--outcomes", tmp_path / "o.csv", "-o", tmp_path / "r"]
    arguments += ["--domain", "personality", "--encoder", "never/reached"]
    assert "only 0 of its ids" in cli("evaluate", *arguments, status=2)


def test_row_numbers_never_become_ids(tmp_path, cli):
    (tmp_path / "t.csv").write_text("text\n" + "".join(f"Day {n}.\n" for n in range(30)))
    (tmp_path / "o.csv").write_text("id,y\n" + "".join(f"{30 - n},{n}\n" for n in range(30)))
    cli("embed", tmp_path / "t.csv", "-o", tmp_path / "e.csv")
    rest = ["--outcomes", tmp_path / "o.csv", "--domain", "personality", "-o", tmp_path / "r"]
    assert "have none to match" in cli("evaluate", tmp_path / "e.csv", *rest, status=2)


def test_a_survey_with_its_scores_and_a_code(tmp_path, cli, people):
    table = as_frame([f"p{n}" for n in range(40)], people(40), "dim")
    table.with_columns(phq=pl.Series([*range(39), -99])).write_csv(tmp_path / "s.csv")
    command = ["evaluate", tmp_path / "s.csv", "--domain", "personality", "-o", tmp_path / "r"]
    assert "pass --outcomes" in cli(*command, status=2)
    assert "row 41: 'phq' runs from 0 to 38" in cli(*command, "--outcome", "phq", status=2)
    assert "(39 people)" in cli(*command, "--outcome", "phq", "--missing", "-99")
    assert "(40 people)" in cli(*command, "--outcome", "phq", "--missing", "nothing")


@pytest.mark.parametrize("kind", [pl, pd])
def test_a_frame_of_messages_gives_the_commands_results(tmp_path, cli, kind):
    rows = [
        (f"p{n % 24}", f"On day {n} I was {'glad' if n % 2 else 'low'}.", n % 24) for n in range(48)
    ]
    pl.DataFrame(rows, ["id", "text", "age"], orient="row").write_csv(source := tmp_path / "s.csv")
    cli("evaluate", source, "--outcome", "age", "--domain", "demographics", "-o", tmp_path / "a")
    report = fewdims.evaluate(kind.read_csv(source), outcome=["age"], domain="demographics")
    report.save(tmp_path / "b")
    assert (tmp_path / "a/results.csv").read_text() == (tmp_path / "b/results.csv").read_text()
    assert isinstance(report.scores, kind.DataFrame)
    assert list(report.scores["score"]) == list(pl.read_csv(tmp_path / "a/results.csv")["score"])
    assert "&lt;h1&gt;" in report._repr_html_()
    with pytest.raises(fewdims.InputError, match="both text and outcome"):
        fewdims.evaluate(source, outcome="text", text_column="text", domain="demographics")


def test_the_curves_by_dimensions_are_drawn_when_asked_for(people, survey, signal, evaluate):
    frame = survey(X := people(140), y=signal(X))
    assert set(evaluate(frame, outcome="y").curves["design"]) == {"folds"}
    curves = evaluate(frame, outcome="y", draws=10).curves
    assert set(curves.filter(design="protocol")["samples"]) == {50, 100}


def test_with_no_domain_there_is_all_the_guidance_and_no_reduction(people, survey, signal):
    frame = survey(X := people(60), y=signal(X))
    report = fewdims.evaluate(frame, outcome="y", quiet=True)
    assert report.scores["features"].to_list() == ["adaptive", "full", "shareable"]
    assert report.scores["score"][0] > 0.7
    for domain in ("demographics", "personality", "mental-health"):
        assert f"v1/{domain}/guided" in report.methods
    assert "principal" not in report.methods
    with pytest.raises(fewdims.InputError, match="give domain"):
        fewdims.evaluate(frame, outcome="y", k=16)
