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
    X, noise = people(120), np.random.default_rng(0).normal(size=120)
    y = X[:, :9].sum(1) / X[:, :9].sum(1).std() + noise
    thirds = np.array(["a", "b", "c"])[np.digitize(y, [y.mean() - 0.6, y.mean() + 0.6])]
    outcomes = {"id": [f"p{n}" for n in range(120)], "y": y, "high": y > y.mean(), "third": thirds}
    pl.DataFrame(outcomes).write_csv(tmp_path / "o.csv")
    return [save(tmp_path / "e.csv", X), "--outcomes", tmp_path / "o.csv"]


def test_scores(released, cli, tmp_path, study):
    folders = both(released, cli, tmp_path, "r", "evaluate", *study, "--domain", "mental-health")
    old, new = (pl.read_csv(folder / "results.csv") for folder in folders)
    joined = old.join(new, ["outcome", "features", "metric"])
    assert len(joined) == len(old) >= 6
    np.testing.assert_allclose(joined["score"], joined["score_right"], atol=1.1e-6)


@pytest.mark.parametrize("released", ["595035d"], indirect=True)
@pytest.mark.parametrize(
    "options", [["--control", "age", "--control", "site"], ["--repeated"], ["--like", "y=stress"]]
)
def test_designs(released, cli, tmp_path, survey, people, signal, options):
    X, random = people(120), np.random.default_rng(0)
    age = random.normal(size=120)
    y = signal(X) + age + random.normal(size=120)
    frame = survey(X, y=y, high=y > 0, age=age, site=[*"abc"] * 40)
    if "--repeated" in options:
        frame = frame.with_columns(user_id=np.arange(120) // 4)
    frame.write_csv(source := tmp_path / "s.csv")
    command = ["evaluate", source, "--outcome", "y", "--outcome", "high", "--domain", "personality"]
    folders = both(released, cli, tmp_path, "r", *command, *options)
    old, new = (pl.read_csv(folder / "results.csv") for folder in folders)
    joined = old.join(new, ["outcome", "features", "metric"])
    assert len(joined) == len(old)
    for column in ("score", "low", "high"):
        np.testing.assert_allclose(joined[column], joined[f"{column}_right"], atol=1.1e-6)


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
