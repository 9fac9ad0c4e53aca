import json
import pickle
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score

import fewdims
from fewdims import InputError


@pytest.fixture(scope="module")
def study(survey, people, signal):
    def draw(count, seed):
        X = people(count, seed)
        y = 50 + 10 * signal(X) + 5 * np.random.default_rng(seed).normal(size=count)
        return survey(
            X,
            y=y,
            high=np.where(y > 52, "yes", "no"),
            third=np.array([*"abc"])[np.digitize(y, [45, 55])],
        )

    return draw


@pytest.fixture(scope="module")
def folder(tmp_path_factory, study, evaluate):
    evaluate(
        study(200, 0),
        outcome=["y", "high", "third"],
        output=(folder := tmp_path_factory.mktemp("r")),
    )
    return folder


def test_new_people_are_predicted_and_validated(tmp_path, cli, study, folder):
    (new := study(300, 1)).write_csv(source := tmp_path / "new.csv")
    command = ["predict", source, "--predictor", folder, "-o", tmp_path / "p.csv"]
    said = cli(*command, "--outcomes", source)
    found = pl.read_csv(tmp_path / "p.csv")
    assert found.columns[:4] == ["user_id", "y", "high", "third"]
    assert ((found["high"] == new["high"]).mean() > 0.75, "unlike" in said) == (True, False)
    number, two, three = json.loads((tmp_path / "p.csv.json").read_text())["validation"]
    assert number["score"]["score"] == pytest.approx(np.corrcoef(found["y"], new["y"])[0, 1])
    assert all(0.8 < own["slope"]["score"] < 1.25 for own in (number, two))
    assert (three["score"]["score"] > 0.55, "in 300 new people" in said) == (True, True)


def test_what_is_refused_or_said(tmp_path, study, folder, survey, people, capsys):
    with pytest.raises(InputError, match="fingerprint"):
        fewdims.predict(survey(people(30)[:, ::-1].copy()), predictor=folder)
    with pytest.raises(InputError, match="learnt from these people"):
        fewdims.predict(study(200, 0), predictor=folder, outcome="y")
    shifted = survey(people(60, 1) + people(1, 2) - people(500).mean(0))
    assert "unlike those" in fewdims.predict(shifted, predictor=folder).notes[0]
    assert "unlike those" in capsys.readouterr().err
    with np.load(folder / "predictor.npz") as file:
        assert max(max(file[name].shape, default=0) for name in file) == 769
        assert "p1" not in str(file["record"])
        np.savez(tmp_path / "changed.npz", **{**file, "weights": file["weights"] * 2})
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps({}))
    for name in ("changed.npz", "pickle.npz"):
        with pytest.raises(InputError, match="damaged"):
            fewdims.predict(study(30, 1), predictor=tmp_path / name)


def test_from_a_url(folder, study, running, free_port):
    url = f"http://127.0.0.1:{(port := free_port())}/predictor.npz"
    with running([sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder, port], url):
        assert fewdims.predict(study(5, 1), predictor=url).equals(
            fewdims.predict(study(5, 1), predictor=folder / "predictor.npz")
        )


@pytest.mark.parametrize(
    ("name", "kind", "other"),
    [
        ("y", fewdims.Predictor, fewdims.ClassPredictor),
        ("high", fewdims.ClassPredictor, fewdims.Predictor),
        ("third", fewdims.ClassPredictor, fewdims.Predictor),
    ],
)
def test_the_estimator_is_the_reports_predictor(tmp_path, study, folder, name, kind, other):
    old = study(200, 0)
    new = study(20, 1)
    fitted = kind("personality").fit(old, old[name])
    fitted.save(tmp_path / "own.npz")
    wanted = fewdims.predict(new, predictor=folder)[name].to_list()
    for model in (fitted, kind.load(tmp_path / "own-private.npz"), kind.load(folder, name)):
        assert model.predict(new).tolist() == pytest.approx(wanted)
    public = fewdims.predict(new, predictor=folder / "predictor.npz")[name].to_list()
    assert kind.load(tmp_path / "own.npz").predict(new).tolist() == pytest.approx(public)
    assert cross_val_score(kind(), old[:, 1:769].to_numpy(), old[name].to_numpy()).mean() > 0.5
    with pytest.raises(InputError, match=rf"fewdims\.{kind.__name__}"):
        other.load(folder, name)


@pytest.mark.parametrize("library", [pl, pd])
def test_the_frame_carries_its_validation(tmp_path, study, folder, library):
    new = library.DataFrame(study(60, 1).to_dict(as_series=False))
    found = fewdims.predict(new, predictor=folder, outcome="y")
    assert isinstance(found, library.DataFrame)
    [result] = found.validation
    assert result.score.score == pytest.approx(np.corrcoef(found["y"], new["y"])[0, 1])
    assert result.slope.score == pytest.approx(np.polyfit(found["y"], new["y"], 1)[0])
    assert "in 60 new people" in found.summary[0]
    assert found.notes == []
    assert fewdims.predict(new, predictor=folder).validation == []

    restored = pickle.loads(pickle.dumps(found))
    assert restored.equals(found)
    assert restored.validation == found.validation
    assert restored.summary == found.summary

    plain = library.DataFrame(found)
    assert plain.equals(found)
    assert found.equals(plain)
    assert str(found) == str(plain)
    if library is pl:
        high = found.filter(pl.col("y") > 50)
        found.write_csv(tmp_path / "p.csv")
    else:
        high = found[found["y"] > 50]
        found.to_csv(tmp_path / "p.csv", index=False)
    assert 0 < len(high) < 60
    assert type(high) is library.DataFrame
    assert type(found.head()) is library.DataFrame
    assert pl.read_csv(tmp_path / "p.csv").shape == found.shape


def test_base_r_gives_the_same_predictions_and_the_headline(tmp_path, root, need, folder, study):
    program = need(shutil.which("Rscript"), "R")
    shutil.copytree(folder, tmp_path / "report")
    (new := study(5, 1)[:, :769]).write_csv(tmp_path / "new-embeddings.csv")
    code = "".join(
        re.findall(r"```r\n(.*?)```", (root / "docs/predicting.md").read_text("utf-8"), re.S)
    )
    code += (
        "rows <- subset(read.csv('report/predictions.csv'), outcome == 'y' & features == "
        "'adaptive')\n"
    )
    code += "cat(predicted[, 1], cor(rows$observed, rows$predicted), probabilities(2:3)[, 2], "
    code += "probabilities(4:6))"
    (tmp_path / "a.R").write_text(code)
    found = list(map(float, subprocess.check_output([program, "a.R"], cwd=tmp_path).split()))
    headline = pl.read_csv(folder / "results.csv").filter(outcome="y", features="adaptive")["score"]
    ours = fewdims.predict(new, predictor=folder / "predictor.npz")
    probabilities = [
        *ours["p_high_yes"],
        *ours["p_third_a"],
        *ours["p_third_b"],
        *ours["p_third_c"],
    ]
    np.testing.assert_allclose(found, [*ours["y"], *headline, *probabilities], rtol=1e-5)
