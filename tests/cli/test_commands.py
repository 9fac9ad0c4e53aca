import json

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims import errors
from fewdims.files import atomic
from fewdims.registry.catalogue import Catalogue
from fewdims.tables.output import as_frame


def test_recommend(cli, site):
    assert "45, so 64" in cli("recommend", "--domain", "Mental Health", "--samples", 200)
    options = ["--domain", "personality", "--samples", 70, "--base-url", site.url]
    wanted = site.get("/api/v1/recommend?domain=personality&samples=70").json()
    assert json.loads(cli("recommend", "--json", *options)) == wanted


def test_reduce_counts_the_people(tmp_path, cli, save, people):
    X = people(101)
    X[0] = np.nan
    source, output = save(tmp_path / "e.csv", X), tmp_path / "f.npz"
    assert "22, so 32" in cli("reduce", source, "--domain", "mental-health", "-o", output)
    wanted = fewdims.load("mental-health", k=32).transform(X)
    np.testing.assert_array_equal(np.load(output)["features"], wanted)


def test_dlatks_own_table(tmp_path, cli, shared):
    source = shared / "reference/dlatk/feature_table.csv.gz"
    cli("reduce", source, "--domain", "personality", "--k", 64, "-o", tmp_path / "f.csv")
    assert pl.read_csv(tmp_path / "f.csv").shape == (26, 65)


@pytest.mark.parametrize(
    ("output", "words"),
    [("e.csv", "overwrite the input"), ("no/f.csv", "does not exist"), ("f.xls", "must end in")],
)
def test_the_output_is_checked_first(tmp_path, cli, output, words):
    (tmp_path / "e.csv").write_text("not even a table")
    assert words in cli("embed", tmp_path / "e.csv", "-o", tmp_path / output, status=2)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "f") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_missing_extra_is_named(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    (tmp_path / "m.csv").write_text("text\nhello\n")
    options = ["--encoder", "some/other", "-o", tmp_path / "e.csv"]
    assert '"fewdims[text]"' in cli("embed", tmp_path / "m.csv", *options, status=2)


def test_an_own_domain_needs_a_k_within_its_rank(own_models):
    assert fewdims.load("diaries", k=39, models=own_models).k == 39
    for options, words in [({"k": 40}, "at most 39"), ({"samples": 100}, "give k")]:
        with pytest.raises(errors.InputError, match=words):
            fewdims.load("diaries", models=own_models, **options)


def test_the_same_embeddings_give_the_same_files(tmp_path, cli, save, people, own_models):
    cli("fit", save(tmp_path / "corpus.csv", people(40)), "--domain", "diaries", "-o", tmp_path)
    sums = [(folder / "own1/SHA256SUMS").read_text() for folder in (tmp_path, own_models)]
    assert sums[0] == sums[1]


def test_fit_refuses_wrong_embeddings(tmp_path, cli, save, people):
    source = save(tmp_path / "e.csv", people(40)[:, ::-1])
    assert "fingerprint" in cli("fit", source, "--domain", "x", "-o", tmp_path / "lab", status=2)
    assert not (tmp_path / "lab").exists()


def test_a_method_that_is_not_a_matrix(tmp_path, cli, save, people):
    source, lab = save(tmp_path / "e.csv", people(60)), tmp_path / "lab"
    options = ["--domain", "x", "--method", "nmf", "--k", 4]
    cli("fit", source, *options, "-o", lab)
    cli("reduce", source, *options, "--models", lab, "-o", tmp_path / "f.csv")
    features = pl.read_csv(tmp_path / "f.csv").drop("user_id").to_numpy()
    assert (features.shape, features.min() >= 0, features.std() > 0) == ((60, 4), True, True)
    with pytest.raises(errors.InputError, match="none can be served"):
        Catalogue(lab, served=True)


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
    printed = cli("evaluate", *arguments, "--domain", "personality", "--disattenuate", 0.9, 0.9)
    assert "155 people have both" in printed
    results = pl.read_csv(tmp_path / "r/results.csv")
    assert results.columns == ["outcome", "features", "metric", "score", "low", "high"]
    assert results["metric"].to_list() == ["r", "r_dis"] * 2 + ["auc"] * 2 + ["f1"] * 2
    assert results.row(0)[:2] == ("'=<b>mood</b>", "pca-16")
    assert results["score"][1] == pytest.approx(results["score"][0] / 0.9, abs=1e-5)
    assert results["score"][0] > 0.99
    predictions = pl.read_csv(tmp_path / "r/predictions.csv", infer_schema=False)
    assert len(predictions) == 2 * (154 + 155 + 155)
    assert "=1+1" not in predictions["observed"]
    curves = pl.read_csv(tmp_path / "r/curves.csv").filter(outcome="site")
    assert set(curves.filter(design="protocol")["samples"]) == {50, 100}
    assert curves.filter(design="folds", features="full")["samples"].to_list() == [34, 69, 139]
    assert curves.filter(design="folds")["score"][-1] == results["score"][-1]
    report = (tmp_path / "r/report.html").read_text()
    assert report.count("<figure>") == 6
    assert not any(markup in report for markup in ("<b>", "<i>", "src=", "<link"))


def test_outcomes_are_checked_before_embedding(tmp_path, cli):
    (tmp_path / "m.csv").write_text("id,text\na,hello\n")
    (tmp_path / "o.csv").write_text("id,y\nb,1\n")
    arguments = [tmp_path / "m.csv", "--outcomes", tmp_path / "o.csv", "-o", tmp_path / "r"]
    arguments += ["--domain", "personality", "--encoder", "never/reached"]
    assert "only 0 of its ids" in cli("evaluate", *arguments, status=2)


def test_too_few_different_people(tmp_path, cli, save, people):
    pl.DataFrame({"id": [f"p{i}" for i in range(28)], "y": range(28)}).write_csv(tmp_path / "o.csv")
    few, same = (save(tmp_path / f"{n}.csv", people(n).repeat(28 // n, 0)) for n in (7, 1))
    outcomes, own = ["--outcomes", tmp_path / "o.csv"], ["--domain", "x", "-o", tmp_path]
    assert "more than 16" in cli("fit", few, *own, *outcomes, "--method", "guided", status=2)
    assert "rank is 6" in cli("fit", few, *own, "--method", "fa", "--k", 9, status=2)
    options = [*outcomes, "--domain", "personality", "-o", tmp_path]
    assert "the same embedding" in cli("evaluate", same, *options, status=2)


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
    assert "--outcomes FILE" in cli(*command, status=2)
    assert "row 41: 'phq' runs from 0 to 38" in cli(*command, "--outcome", "phq", status=2)
    assert "(39 people)" in cli(*command, "--outcome", "phq", "--missing", "-99")
    assert "(40 people)" in cli(*command, "--outcome", "phq", "--missing", "nothing")


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("row_names", [True, False])
def test_what_r_writes(tmp_path, cli, people, separator, row_names):
    vectors = people(3)
    lines = [[f'"texts.Dim{n + 1}_texts"' for n in range(768)]]
    lines += [[f'"{n + 1}"'] * row_names + list(map(str, row)) for n, row in enumerate(vectors)]
    (tmp_path / "r.txt").write_text("".join(separator.join(line) + "\n" for line in lines))
    cli("reduce", tmp_path / "r.txt", "--domain", "personality", "-o", tmp_path / "f.csv")
    wanted = fewdims.load("personality", k=16).transform(vectors)
    np.testing.assert_allclose(pl.read_csv(tmp_path / "f.csv")[:, 1:], wanted, atol=1e-4)
