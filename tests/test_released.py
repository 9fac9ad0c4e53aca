"""What users stored with a released commit still opens, and their commands give the same."""

import io
import os
import subprocess
import sys
import tarfile

import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="module", params=["631bbc0", "595035d"])
def released(request, tmp_path_factory, root, need):
    archive = subprocess.run(["git", "archive", request.param], cwd=root, capture_output=True)
    need(archive.stdout, "the git history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    package = (folder / "app").rename(folder / "fewdims")
    for name in ("templates", "models"):
        (folder / name).rename(package / name)

    def run(*arguments):
        command = [sys.executable, "-m", "fewdims", *map(str, arguments)]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(folder)}, check=True)

    return run


def both(released, cli, tmp_path, name, *command):
    released(*command, "-o", tmp_path / f"old-{name}")
    cli(*command, "-o", tmp_path / f"new-{name}")
    return tmp_path / f"old-{name}", tmp_path / f"new-{name}"


@pytest.fixture
def study(tmp_path, save, people):
    """With enough people for ten folds, which is what those commits gave to all."""
    X, noise = people(500), np.random.default_rng(0).normal(size=500)
    y = X[:, :9].sum(1) / X[:, :9].sum(1).std() + noise
    thirds = np.array(["a", "b", "c"])[np.digitize(y, [y.mean() - 0.6, y.mean() + 0.6])]
    outcomes = {"id": [f"p{n}" for n in range(500)], "y": y, "high": y > y.mean(), "third": thirds}
    pl.DataFrame(outcomes).write_csv(tmp_path / "o.csv")
    return [save(tmp_path / "e.csv", X), "--outcomes", tmp_path / "o.csv"]


def test_scores(released, cli, tmp_path, study):
    folders = both(released, cli, tmp_path, "r", "evaluate", *study, "--domain", "mental-health")
    old, new = (pl.read_csv(folder / "results.csv") for folder in folders)
    joined = old.join(new, ["outcome", "features", "metric"])
    assert len(joined) == len(old) >= 6
    # The adaptive learner's logits of classes have another scale, which calibrates them.
    recalibrated = (joined["features"] == "adaptive") & (joined["metric"] != "r")
    moved = (joined["score"] - joined["score_right"]).abs()
    assert moved.filter(~recalibrated).max() < 1.1e-6
    assert moved.max() < 0.02


@pytest.mark.parametrize("released", ["595035d"], indirect=True)
@pytest.mark.parametrize("options", [["--control", "site"], ["--repeated"], ["--like", "y=stress"]])
def test_designs(released, cli, tmp_path, survey, people, signal, options):
    X, site = people(500), np.arange(500) % 3
    y = signal(X) + site + np.random.default_rng(0).normal(size=500)
    frame = survey(X, y=y, site=np.array([*"abc"])[site])
    if "--repeated" in options:
        frame = frame.with_columns(user_id=np.arange(500) // 4).drop("site")
    frame.write_csv(source := tmp_path / "s.csv")
    command = ["evaluate", source, "--outcome", "y", "--domain", "personality"]
    folders = both(released, cli, tmp_path, "r", *command, *options)
    old, new = (pl.read_csv(folder / "results.csv") for folder in folders)
    joined = old.join(new, ["outcome", "features", "metric"])
    assert len(joined) == len(old)
    moved = (joined["score"] - joined["score_right"]).abs()
    # Controls are fitted with no penalty at all, and take their degrees of freedom.
    assert moved.filter(~joined["features"].str.contains("controls")).max() < 1.1e-6
    assert moved.max() < 0.002


@pytest.mark.parametrize("method", ["pca", "guided", "nmf"])
def test_model_folders(released, cli, tmp_path, study, method):
    data = {"pca": study[:1], "guided": study, "nmf": [study[0], "--k", 16]}[method]
    released("fit", *data, "--domain", "own", "--method", method, "-o", tmp_path / "lab")
    model = ["--models", tmp_path / "lab", "--domain", "own", "--method", method, "--k", 16]
    old, new = both(released, cli, tmp_path, "f.csv", "reduce", study[0], *model)
    assert old.read_text() == new.read_text()


def test_networks_and_the_record_beside_embeddings(released, cli, tmp_path, tiny):
    rows = [(f"word {n % 6} and {n}", f"class{n % 6}") for n in range(30)]
    pl.DataFrame(rows, ["text", "label"], orient="row").write_csv(texts := tmp_path / "t.csv")
    network = tmp_path / "n.safetensors"
    released("train", texts, "--encoder", tiny, "--episodes", 2, "-o", network)
    options = [texts, "--examples", texts, "--relation", network]
    old, new = map(pl.read_csv, both(released, cli, tmp_path, "c.csv", "classify", *options))
    assert old["p_class0"].equals(new["p_class0"])
    released("embed", texts, "--encoder", tiny, "-o", tmp_path / "e.csv")
    cli("fit", tmp_path / "e.csv", "--domain", "own", "-o", tmp_path / "lab")
    model = ["--models", tmp_path / "lab", "--domain", "own", "--k", 3]
    assert "3 features" in cli("reduce", tmp_path / "e.csv", *model, "-o", tmp_path / "f.csv")


@pytest.mark.parametrize("released", ["595035d"], indirect=True)
def test_predictors(released, cli, tmp_path, study, save, people):
    released("evaluate", *study, "--domain", "personality", "-o", tmp_path / "report")
    command = ["predict", save(tmp_path / "new.csv", people(120, 1))]
    command += ["--predictor", tmp_path / "report"]
    old, new = both(released, cli, tmp_path, "p.csv", *command)
    assert old.read_text() == new.read_text()
    said = cli(*command, *study[1:], "-o", new)
    assert "unsafe to publish" in said
    assert "in 120 people" in said
    said = cli("predict", *study, "--predictor", tmp_path / "report", "-o", new, status=2)
    assert "learnt from these people" in said


@pytest.mark.parametrize("released", ["631bbc0"], indirect=True)
def test_a_guided_model_with_no_record_of_its_people(released, cli, tmp_path, study):
    released("fit", *study, "--domain", "own", "--method", "guided", "-o", tmp_path / "lab")
    command = ["evaluate", *study, "--models", tmp_path / "lab", "-o", tmp_path / "report"]
    assert "--other-people" in cli(*command, status=2)
    cli(*command, "--other-people")
