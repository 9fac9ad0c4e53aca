import json
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest

from fewdims.errors import InputError
from fewdims.fewshot.prototypes import Task, spoken_names
from fewdims.tables.examples import read_examples
from fewdims.tables.source import Source


def clusters(labels, seed, noise=1.5):
    centres = np.random.default_rng(0).normal(size=(3, 64)) + 2
    return centres[labels] + noise * np.random.default_rng(seed).normal(size=(len(labels), 64))


@pytest.mark.parametrize("shares", [(50, 50, 50), (200, 10, 5), (1, 0, 0)])
@pytest.mark.parametrize("shots", [(1, 1, 1), (1, 9, 3)])
def test_it_learns_whatever_the_shares(shares, shots):
    truth, labels = np.repeat(range(3), shares), np.repeat(range(3), shots)
    task = Task.of(clusters(truth, 1, 1), clusters(labels, 2, 1), labels, None)
    chances = task.probabilities()
    np.testing.assert_allclose(chances.sum(1), 1)
    assert np.mean(chances.argmax(1) == truth) > 0.95
    assert len(task.leave_one_out()) == sum(count for count in shots if count > 1)


def test_the_estimate_is_not_fooled_by_random_labels():
    labels, noise = np.repeat(range(3), 20), np.random.default_rng(0).normal(size=(160, 64))
    assert np.mean(Task.of(noise[60:], noise[:60], labels, None).leave_one_out()) < 0.5


def test_codes_are_not_names():
    assert spoken_names(["Card_arrival", "FOOD & DRINK"]) == ["card arrival", "food drink"]
    assert [spoken_names(c) for c in (["1", "2"], ["A", "B"], ["theme1", "theme2"])] == [None] * 3


def test_a_partly_coded_file(tmp_path):
    (tmp_path / "e.csv").write_text("id,text,Code\n1,a,Work\n2,b,\n3,c,work \n4,d,NA\n")
    examples = read_examples(Source(tmp_path / "e.csv"))
    assert astuple(examples)[:3] == (list("acd"), [0, 0, 1], ["Work", "NA"])
    (tmp_path / "e.csv").write_text("text,response\na,x\nb,y\n")
    assert read_examples(Source(tmp_path / "e.csv"), "response").texts == ["a", "b"]
    (tmp_path / "e.csv").write_text("text,label\na,x\n,y\n")
    with pytest.raises(InputError, match=r"row 3.*no text"):
        read_examples(Source(tmp_path / "e.csv"))


def test_the_command(tmp_path, cli, text_extra):
    # Model-written.
    examples = {
        "My rent went up again.": "money",
        "I cannot pay this bill.": "money",
        "My knee hurts all day.": "health",
    }
    texts = ["The doctor says it is flu.", "", "=I am deep in debt", "The doctor says it is flu."]
    pl.DataFrame({"text": examples.keys(), "label": examples.values()}).write_csv(
        tmp_path / "e.csv"
    )
    pl.DataFrame({"id": ["a", "b", "a", "c"], "text": texts}).write_csv(tmp_path / "t.csv")
    cli("classify", tmp_path / "t.csv", "--examples", tmp_path / "e.csv", "-o", tmp_path / "o.csv")
    found = pl.read_csv(tmp_path / "o.csv")
    assert found.columns == ["text", "label", "p_money", "p_health", "doubtful"]
    assert found["label"].to_list() == ["health", None, "money", "health"]
    assert (found["text"][2], found["doubtful"][1]) == ("'=I am deep in debt", True)
    assert json.loads((tmp_path / "o.csv.json").read_text())["leave_one_out"]["of"] == 2
