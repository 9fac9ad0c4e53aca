import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewdims.choices import NETWORKS
from fewdims.fewshot.episodes import PARTS, Episodes, share_out

TOPICS = "cat dog rain sun car book tree fish milk door king ship".split()  # noqa: SIM905
FILLER = "the of and to in is was for on that with as".split()  # noqa: SIM905


def labelled(path, count=12, **columns):
    """A class is one word among others that mean nothing, which training must learn to ignore."""
    random = np.random.default_rng(0)
    labels = np.repeat(TOPICS, count).tolist()
    texts = [" ".join(["so", *random.permutation([w, *random.choice(FILLER, 6)])]) for w in labels]
    pl.DataFrame({"text": texts, "label": labels} | columns).write_csv(path)
    return path


def about(path):
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        return json.loads(*file.metadata().values())


@given(st.integers(6, 60), st.lists(st.integers(1, 99), min_size=3, max_size=3), st.integers(0, 9))
def test_every_part_gets_classes(classes, shares, seed):
    parts = share_out(classes, shares, seed)
    assert len(parts) == classes
    assert min(map(parts.count, PARTS)) >= 2


def test_shares_are_kept():
    assert list(map(share_out(40, [50, 20, 30], 0).count, PARTS)) == [20, 8, 12]


@given(st.lists(st.integers(3, 9), min_size=2, max_size=8), st.integers(0, 99))
def test_an_episode_never_asks_about_its_own_examples(sizes, seed):
    owner = np.repeat(range(len(sizes)), sizes)
    classes = [np.flatnonzero(owner == number) for number in range(len(sizes))]
    episode = Episodes(classes, 5, 2).draw(np.random.default_rng(seed), 4)
    assert not set(episode.examples) & set(episode.queries)
    meaning = dict(zip(episode.labels, owner[episode.examples], strict=True))
    assert [meaning[label] for label in episode.truth] == owner[episode.queries].tolist()


@pytest.mark.parametrize("kind", NETWORKS)
def test_each_network_learns(tmp_path, tiny, kind):
    from fewdims.embedding.engines import resolve
    from fewdims.fewshot.relation import Reader
    from fewdims.fewshot.training import accuracy, train_network

    texts = pl.read_csv(labelled(tmp_path / "l.csv", 40))["text"].to_list()
    reader = Reader(resolve(tiny, -1), texts)
    episodes = Episodes(np.arange(len(texts)).reshape(len(TOPICS), -1), 5, 2)
    # Scored on other texts of the same classes, as a random encoder cannot carry over to new ones.
    seen, episodes = (replace(episodes, classes=half) for half in np.hsplit(episodes.classes, 2))
    before, after = (train_network(kind, reader, seen, seen, count) for count in (1, 400))
    assert (
        accuracy(after, reader, episodes, 100)[0]
        > accuracy(before, reader, episodes, 100)[0] + 0.05
    )


def test_a_saved_network_classifies(tmp_path, tiny, cli):
    source, saved, out = (
        labelled(tmp_path / "l.csv"),
        tmp_path / "n.safetensors",
        tmp_path / "o.csv",
    )
    said = cli(
        "train", source, "-o", saved, "--encoder", tiny, "--network", "bigru", "--episodes", 8
    )
    assert "6 for train, 2 for validation, 4 for test" in said
    assert about(saved)["test"]["ways"] == 4
    (tmp_path / "t.csv").write_text("id,text\n1,so cat cat\n2,\n3,so ship ship\n")
    classify = ["classify", tmp_path / "t.csv", "--examples", source, "-o", out, "--relation"]
    cli(*classify, saved)
    assert pl.read_csv(out)["label"].to_list() == ["cat", None, "ship"]
    assert "would give wrong" in cli(*classify, saved, "--encoder", "roberta-base", status=2)
    whole = saved.read_bytes()
    for damaged in (whole[:-9], whole[:-999] + bytes(999), b"text"):
        saved.write_bytes(damaged)
        assert "not a whole network" in cli(*classify, saved, status=2)


def test_splits_that_would_leak_or_starve_are_refused(tmp_path, cli):
    out = ["-o", tmp_path / "n.safetensors"]
    by_row = labelled(tmp_path / "l.csv", split=["train", "test"] * 72)
    assert "each whole class" in cli("train", by_row, *out, status=2)
    assert "three whole numbers" in cli("train", by_row, *out, "--shares", "50/50", status=2)
    assert "two classes of their own" in cli("train", labelled(by_row, 2), *out, status=2)
