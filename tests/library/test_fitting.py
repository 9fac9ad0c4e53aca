import polars as pl
import pytest

import fewdims
from fewdims import errors
from fewdims.registry.catalogue import Catalogue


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


def test_too_few_different_people(tmp_path, cli, save, people):
    pl.DataFrame({"id": [f"p{i}" for i in range(28)], "y": range(28)}).write_csv(tmp_path / "o.csv")
    few, same = (save(tmp_path / f"{n}.csv", people(n).repeat(28 // n, 0)) for n in (7, 1))
    outcomes, own = ["--outcomes", tmp_path / "o.csv"], ["--domain", "x", "-o", tmp_path]
    assert "more than 16" in cli("fit", few, *own, *outcomes, "--method", "guided", status=2)
    assert "rank is 6" in cli("fit", few, *own, "--method", "fa", "--k", 9, status=2)
    options = [*outcomes, "--domain", "personality", "-o", tmp_path]
    assert "the same embedding" in cli("evaluate", same, *options, status=2)
