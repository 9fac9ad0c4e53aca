import csv
import json
import random

import pytest

import fewdims
from fewdims import InputError


@pytest.fixture
def read(tmp_path):
    def run(body, **options):
        text = body if isinstance(body, str) else json.dumps(body, indent=1)
        (tmp_path / "a.json").write_text(text)
        return fewdims.read(tmp_path / "a.json", **options)

    return run


RECORDS = [{"id": "a", "text": "A"}, {"id": "b", "text": "B"}]


@pytest.mark.parametrize(
    "body",
    [
        {"a": {"text": "A", "y": 1}, "b": {"text": "B", "y": 2}},
        {"a": "A", "b": "B"},
        {"a": ["A"], "b": ["B"]},
        {"a": [{"id": 1, "text": "A"}], "b": [{"id": 1, "text": "B"}]},
        {"users": {"a": {"text": "A"}, "b": {"text": "B"}}},
        {"-Nx1": {"participant": "a", "text": "A"}, "-Nx2": {"participant": "b", "text": "B"}},
        {"data": RECORDS},
        {"exported": "today", "rows": RECORDS},
        {"id": {"0": "a", "1": "b"}, "text": {"0": "A", "1": "B"}},
        {"id": ["a", "b"], "text": ["A", "B"]},
        [{"id": name, "messages": [{"id": 1, "text": name.upper()}]} for name in "ab"],
        [record | {"links": [{"url": "x"}, {"url": "y"}]} for record in RECORDS],
    ],
    ids=range(12),
)
def test_every_shape_gives_the_same_people(read, body):
    study = read(body)
    assert study.texts == [["A"], ["B"]]
    assert study.ids == ["a", "b"]


def test_an_object_in_each_record_becomes_columns(read):
    study = read([{"id": "a", "survey": {"essay": "It was a long week.", "mood": 2}}])
    assert study.texts == [["It was a long week."]]
    assert study.columns.columns == ["survey.mood"]


def test_nested_messages_keep_their_person_and_speaker(read):
    chat = [{"role": "assistant", "content": "How are you?"}, {"role": "user", "content": "Fine."}]
    people = [{"stress": n % 5, "messages": chat * 2} for n in range(24)]
    with pytest.raises(InputError, match="whose"):
        read(people)
    study = read(people, only="role=user", outcome="stress")
    assert study.texts == [["Fine.", "Fine."]] * 24
    assert study.outcomes[0].values.tolist() == [n % 5 for n in range(24)]


@pytest.mark.parametrize(
    ("body", "options", "words"),
    [
        ('{"a": {"text": "A"}, "a": {"text": "B"}}', {}, "key 'a' twice"),
        ('{\n"a": "A",\n"b" "B"\n}', {}, "row 3: this is not valid JSON"),
        ({"Q1": ["A", "B", "C"], "Q2": ["D", "E", "F"]}, {}, "people or columns"),
        ([{"id": "a", "m": [["A"]]}], {"text_column": "m"}, "holds nested data"),
        ({}, {}, "empty"),
    ],
)
def test_true_messages(read, body, options, words):
    with pytest.raises(InputError, match=words):
        read(body, **options)


def written(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("id", "text", "mood"), *rows])
    return path


def test_cells_that_are_json_strings_are_decoded(tmp_path):
    chance = random.Random(0)
    texts = ["Oh" + "".join(chance.choices('ab "\\/\né😀;', k=12)) for _ in range(24)]
    moods = ["Never", "Rarely", "Sometimes", "Often"] * 6
    rows = [(f"p{n}", json.dumps(texts[n]), json.dumps(moods[n])) for n in range(24)]
    retyped = [("q", "NA", ""), ("r", "Typed in later.", "Often")]
    study = fewdims.read(written(tmp_path / "a.csv", [*rows, *retyped]), outcome="mood")
    assert study.texts[:24] == [[text] for text in texts]
    assert study.outcomes[0].metric == "r"


def test_one_quotation_is_no_json(tmp_path):
    path = written(tmp_path / "a.csv", [("a", '"Fine"', 1), ("b", "Bad", 2)])
    assert fewdims.read(path).texts == [['"Fine"'], ["Bad"]]
