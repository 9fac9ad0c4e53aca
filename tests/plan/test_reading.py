import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims import InputError
from fewdims.plan.toml import from_toml, to_toml

OFTEN = ["Never", "Rarely", "Sometimes", "Often"]
DESIGN = {"scale": "s=q1,-q2", "outcome": ["y", "sex"], "control": ["site"]}


def wave(**columns):
    usual = {
        "id": [f"p{n}" for n in range(40)],
        "text": [f"This is what person {n} wrote today" for n in range(40)],
        "q1": OFTEN * 10,
        "q2": OFTEN[::-1] * 10,
        "y": range(40),
        "sex": ["Male", "Female"] * 20,
        "site": ["a", "b", "c", "c"] * 10,
    }
    return pl.DataFrame(usual | columns)


@pytest.fixture
def saved():
    return to_toml(fewdims.read(wave(), **DESIGN).plan)


def test_every_guess_is_filled_in(saved):
    plan = from_toml(saved)
    scale, y, sex = plan.outcomes
    assert (plan.id_column, plan.text_columns) == ("id", ("text",))
    assert scale.coding.labels == {"never": 1, "rarely": 2, "sometimes": 3, "often": 4}
    assert (scale.coding.range, y.coding.kind) == ((1, 4), "number")
    assert sex.coding.classes == ("Female", "Male")
    assert plan.controls[0].coding.classes == ("a", "b", "c")
    assert fewdims.read(wave(), plan=plan).plan == plan


def test_the_next_wave_is_coded_as_the_first(saved):
    """Guessing would number these labels from 1, and take y for two classes."""
    second = wave(q1=OFTEN[2:] * 20, q2=["rarely"] * 40, y=[3, 7] * 20, site=["c"] * 40)
    study = fewdims.read(second, plan=from_toml(saved))
    assert list(study.outcomes[0].values[:2]) == [3 + 3, 4 + 3]
    assert list(study.outcomes[1].values[:2]) == [3, 7]
    assert set(study.controls[0].values) == {2}


def test_the_order_of_classes_is_the_plan_s(saved):
    plan = from_toml(saved.replace('["Female", "Male"]', '["male", "female"]'))
    assert list(fewdims.read(wave(), plan=plan).outcomes[2].values[:2]) == [0, 1]


@pytest.mark.parametrize(
    ("data", "statement", "words"),
    [
        (wave().rename({"id": "who"}), "id_column", "no column 'id'"),
        (wave().drop("text"), "text_columns", "no column 'text'"),
        (wave().drop("q2"), "items", "no column 'q2'"),
        (wave().drop("site"), "[[controls]]", "no column 'site'"),
        (wave(q1=["Always", *OFTEN[1:]] * 10), "[outcomes.labels]", "'Always', which is not"),
        (wave(q1=["5", "1", "2", "3"] * 10), "range", "outside its stated range"),
        (wave(sex=["Male", "Other"] * 20), 'classes = ["Female"', "'Other', which is not"),
    ],
)
def test_a_misfit_names_the_line(saved, data, statement, words):
    lines = saved.split("\n")
    number = next(n for n, line in enumerate(lines, 1) if line.startswith(statement))
    if statement == "[[controls]]":
        number += 1  # its name
    with pytest.raises(InputError, match=f"^plan.toml, line {number}: .*{words}"):
        fewdims.read(data, plan=from_toml(saved))


def test_a_keyword_s_mistake_names_no_line(saved):
    with pytest.raises(InputError, match=r"^the data frame: it has no column 'code'"):
        fewdims.read(wave(), plan=from_toml(saved), id_column="code")


@pytest.mark.parametrize(
    "keywords",
    [
        {"only": {"ID": [f"p{n}" for n in range(30)]}},
        {"only": {"mail": [f"p{n}@example.org" for n in range(30)]}},
        {"real": ["-99", "id=p7"]},
        {"missing": ["-99", "p7"]},
        {"missing": "This is what person 7 wrote today"},
    ],
)
def test_ids_and_texts_are_withheld(keywords):
    data = wave(mail=[f"p{n}@example.org" for n in range(40)])
    study = fewdims.read(data, outcome="y", **keywords)
    text = to_toml(study.plan)
    assert "p7" not in text
    assert "person 7" not in text
    with pytest.raises(InputError, match=r"line \d+: Values of .* were left out"):
        fewdims.read(data, plan=from_toml(text))
    again = fewdims.read(data, plan=from_toml(text), **keywords)
    np.testing.assert_array_equal(again.outcomes[0].values, study.outcomes[0].values)


def test_a_saved_plan_gives_the_same_results(tmp_path, cli, people, survey):
    columns = wave().drop("id", "text").to_dict()
    survey(people(40), **columns).write_csv(tmp_path / "d.csv")
    options = {"domain": "personality", "seed": 5, "like": {"s": "stress"}}
    fewdims.evaluate(tmp_path / "d.csv", output=tmp_path / "a", quiet=True, **DESIGN, **options)
    study = fewdims.read(tmp_path / "d.csv", plan=fewdims.Plan(**options), **DESIGN)
    fewdims.save_plan(study.plan, tmp_path / "plan.toml")
    again = ["evaluate", tmp_path / "d.csv", "--plan", tmp_path / "plan.toml", "-o"]
    cli(*again, tmp_path / "b")
    cli(*again, tmp_path / "c", "--seed", 0)
    a, b = ((tmp_path / name / "results.csv").read_text() for name in "ab")
    assert a == b
    assert [fewdims.load_plan(tmp_path / name / "plan.toml").seed for name in "bc"] == [5, 0]
