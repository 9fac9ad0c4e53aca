import random

import polars as pl
import pytest

import fewdims
from fewdims import InputError
from fewdims.plan.toml import from_toml, to_toml
from fewdims.tables.likert import SCALES, scales_holding

PHQ = ["Not at all", "Several days", "More than half the days", "Nearly every day"]
GAP = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
SURE = ["Not sure at all", "Slightly sure", "Fairly sure", "Very sure"]


def table(answers, rows=24):
    """`a` goes through the answers, and `b` stays on the first."""
    cells = [answers[n % len(answers)] for n in range(rows)]
    people = {"id": [f"p{n}" for n in range(rows)], "text": ["Hello"] * rows}
    return pl.DataFrame(people | {"a": cells, "b": [answers[0]] * rows})


def scores(answers, **options):
    study = fewdims.read(table(answers), **options)
    return study.outcomes[0].values[: len(answers)].tolist()


def saved(answers, **options):
    return from_toml(to_toml(fewdims.read(table(answers), **options).plan))


@pytest.mark.parametrize("seed", range(len(SCALES)))
def test_a_subset_has_the_numbers_of_its_whole_scale(seed):
    scale = SCALES[seed]
    chance = random.Random(seed)
    whole = [chance.choice(spellings) for spellings in scale.steps]
    subset = chance.sample(whole, chance.randint(2, len(whole)))
    low, high = scale.range
    numbers = [scale.numbers[label] for label in subset]
    wanted = [number + low + high - numbers[0] for number in numbers]

    study = fewdims.read(table(subset), scale="s=a,-b")
    if "fit several standard scales" in study.notes[-1]:
        assert len(study.plan.outcomes[0].coding.labels) <= len(whole)
    else:
        assert study.outcomes[0].values[: len(subset)].tolist() == wanted
    if scales_holding(whole)[0] == scale:
        assert scores(subset, plan=saved(whole, scale="s=a,-b")) == wanted


@pytest.mark.parametrize(
    ("answers", "wanted"),
    [
        (PHQ[1:], [1, 2, 3]),
        (["Several days (1)", "More than half the days (2)", "Nearly every day (3)"], [1, 2, 3]),
        (["Disagree a little", "Neutral; no opinion", "Agree strongly"], [2, 3, 5]),
        (["Strongly disagree", "Neutral", "Agree"], [1, 3, 4]),
    ],
)
def test_known_labels(answers, wanted):
    assert scores(answers, outcome="a") == wanted


def test_labels_that_carry_numbers_are_reversed_on_their_whole_scale():
    assert scores(["Several days (1)", "Nearly every day (3)"], scale="s=a,-b") == [1 + 2, 3 + 2]
    assert scores(["Meh (2)", "Wow (5)"], scale="s=a,b") == [4, 7]


def test_the_shortest_scale_is_taken_unless_another_is_stated():
    plan = saved(GAP, outcome="a")
    assert "shortest" in fewdims.read(table(GAP), outcome="a").notes[-1]
    assert scores(GAP, plan=plan) == [1, 2, 3, 4]
    assert scores(GAP, plan=plan, range="a=1,5") == [1, 2, 4, 5]
    assert scores(GAP, outcome="a", labels={"A": [*GAP[:2], "Unsure", *GAP[2:]]}) == [1, 2, 4, 5]


def test_a_step_that_nobody_chose_may_be_spelt_otherwise():
    plan = saved(["Disagree a little", "Neutral", "Agree a little"], outcome="a")
    assert scores(["Agree strongly", "Neutral"], plan=plan) == [5, 3]


@pytest.mark.parametrize("design", [{"outcome": "a"}, {"scale": "s=a,b"}])
def test_an_unknown_order_is_asked_for(design):
    with pytest.raises(InputError, match=r"'Fairly sure', .*labels=") as caught:
        scores(SURE, **design)
    name = caught.value.remedies[0].value[0].split("=")[0]
    found = scores(SURE, labels=f"{name}={','.join(SURE)}", **design)
    assert [score - found[0] for score in found] == [0, 1, 2, 3]


def test_the_advice_on_answer_codes_works():
    codes = ["AO03", "AO01", "AO02"]
    with pytest.raises(InputError) as caught:
        scores(codes, outcome="a")
    ordered, unordered = ({each.setting: each.value} for each in caught.value.remedies)
    assert scores(codes, outcome="a", **ordered) == [3, 1, 2]
    assert scores(codes, outcome="a", **unordered) == [2, 0, 1]


def test_stated_numbers_apply_to_default_outcomes():
    data = table(["no", "yes, a bit", "yes"])
    study = fewdims.read(data, outcomes=data, labels='a=no=0,"yes, a bit=1",yes=9')
    assert study.outcomes[0].values[:3].tolist() == [0, 1, 9]
    assert fewdims.read(data, outcomes=data, plan=study.plan).plan == study.plan


def test_a_guessed_range_lets_later_answers_through():
    assert "guessed" in fewdims.read(table([2, 3, 5]), scale="s=a,-b").notes[-1]
    study = fewdims.read(table([1, 4]), plan=saved([2, 3, 5], scale="s=a,-b"))
    assert study.outcomes[0].values[:2].tolist() == [1 + 6, 4 + 6]
    assert "answers beyond it (36)" in study.notes[-1]


def test_a_stated_range_stops_them():
    plan = saved([2, 3, 5], scale="s=a,-b", range={"s": (1, 5)})
    assert scores([2, 3], plan=plan) == [2 + 4, 3 + 4]
    with pytest.raises(InputError, match="outside its stated range") as caught:
        scores([2, 3, 6], plan=plan)
    assert scores([2, 3, 6], plan=plan, range=caught.value.remedies[1].value) == [7, 8, 11]


def test_a_value_within_a_stated_range_is_no_code():
    assert scores([1, 2, 9], outcome="a", range="a=0,10") == [1, 2, 9]


def test_a_new_sample_may_lack_a_class():
    plan = saved(["x", "y", "z"], outcome="a")
    assert fewdims.read(table(["z", "x"]), plan=plan).outcomes[0].classes == ("x", "z")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"labels": "a=x"}, "two or more different"),
        ({"labels": "a=LOWEST,...,HIGHEST"}, "Write out the labels"),
        ({"labels": "a=x,X"}, "two or more different"),
        ({"labels": "a=x=0,y"}, "every label"),
        ({"labels": "b=x,y"}, "'b' is not an outcome"),
        ({"range": "a=5,1"}, "lowest and then"),
        ({"range": {"a": 5}}, "lowest and then"),
        ({"range": "a=1,5", "categorical": "a"}, "cannot be classes"),
    ],
)
def test_mistakes(options, words):
    with pytest.raises(InputError, match=words):
        scores([1, 2, 3], outcome="a", **options)
