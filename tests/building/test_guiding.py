import numpy as np
import polars as pl
import pytest

DESCRIPTION = """
terms = "For tests."
statements = {file = "s.csv", guides = {personality = ["calm"]}, card = {}}
"""
CORPUS = """
[corpora.{0}]
title = "{0}"
credit = ""
terms = ""
fits = {1}
guides.personality = ["y"]
"""


@pytest.fixture
def guiding(tmp_path):
    """Three corpora whose texts are numbers, and an embedding that uses them as seeds."""
    from fewdims.building.corpora import Corpora
    from fewdims.building.guiding import Guiding

    def embed(people):
        return np.array([np.random.default_rng(int(p[0][1:])).normal(size=24) for p in people])

    def make(seed_of_c):
        for name, seed in {"a": 1, "b": 2, "c": seed_of_c}.items():
            (tmp_path / name).mkdir(exist_ok=True)
            texts = [f"t{seed * 1000 + i}" for i in range(310)]
            frame = pl.DataFrame({"id": texts, "text": texts})
            frame.write_csv(tmp_path / name / "messages.csv.gz", compression="gzip")
            y = embed([[text] for text in texts])[:, :seed].sum(1)
            frame.select("id", y=y).write_csv(tmp_path / name / "outcomes.csv")
        (tmp_path / "s.csv").write_text("construct,high,low\ncalm,t1,t2\n")
        corpora = [CORPUS.format(name, ["personality"] * (name == "a")) for name in "abc"]
        (tmp_path / "d.toml").write_text(DESCRIPTION + "".join(corpora))
        return Guiding(Corpora(tmp_path / "d.toml", tmp_path, embed))

    return make


def test_a_corpus_never_helps_to_score_itself(guiding):
    without, with_it = [], []
    for seed in (3, 9):
        made = guiding(seed)
        without.append(made.fit("personality", made.datasets[2])[0].matrix)
        with_it.append(made.fit("personality")[0].matrix)
    np.testing.assert_array_equal(*without)
    assert not np.allclose(*with_it)


def test_measuring_corpora_are_in_no_shipped_model():
    from fewdims.registry.catalogue import Catalogue

    used = {corpus.name for model in Catalogue().models for corpus in model.entry.corpora}
    assert {name for name in used if name.startswith("labelled/")} == {
        "labelled/covid_worry",
        "labelled/kjell_dep_wor",
        "labelled/persuasion",
    }
