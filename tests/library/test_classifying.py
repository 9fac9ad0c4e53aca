import json

import polars as pl

import fewdims


def test_the_command(tmp_path, cli, text_extra):
    # Model-written.
    examples = {
        "My rent went up again.": "money",
        "I cannot pay this bill.": "money",
        "My knee hurts all day.": "health",
    }
    texts = [
        "The doctor says it is flu.",
        "-99",
        "=I am deep in debt",
        "The doctor says it is flu.",
    ]
    pl.DataFrame({"text": examples.keys(), "label": examples.values()}).write_csv(
        tmp_path / "e.csv"
    )
    pl.DataFrame({"id": ["a", "b", "a", "c"], "text": texts}).write_csv(tmp_path / "t.csv")
    cli("classify", tmp_path / "t.csv", "--examples", tmp_path / "e.csv", "-o", tmp_path / "o.csv")
    found = pl.read_csv(tmp_path / "o.csv")
    assert found.columns == ["id", "text", "label", "p_money", "p_health", "doubtful"]
    assert found["label"].to_list() == ["health", None, "money", "health"]
    assert (found["text"][2], found["doubtful"][1]) == ("'=I am deep in debt", True)
    assert json.loads((tmp_path / "o.csv.json").read_text())["leave_one_out"]["of"] == 2


def test_a_partly_coded_file_keeps_its_labels(tiny):
    frame = pl.DataFrame(
        {"text": ["a cat", "a cat", "a ship", "a cat"], "code": ["x", "x", "y", "y"]}
    )
    frame = pl.concat([frame, pl.DataFrame({"text": ["a ship"], "code": ["NA"]})])
    found = fewdims.classify(frame, examples=frame, encoder=tiny)
    assert found["label"].to_list() == ["x", "x", "y", "y", "y"]
    assert found["label_given"].to_list() == [True] * 4 + [False]
