from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fewdims
from fewdims import Coding, InputError, Plan, PlannedControl, PlannedOutcome
from fewdims.plan import keys
from fewdims.plan.toml import from_toml, to_toml

words = st.text(max_size=12)
several = st.lists(words, max_size=3, unique=True).map(tuple)
numbers = st.floats(allow_nan=False, allow_infinity=False)
ranges = st.lists(numbers, min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
number_codings = st.builds(
    Coding,
    kind=st.sampled_from([None, "number"]),
    labels=st.dictionaries(words, numbers, max_size=3),
    range=st.none() | ranges,
    range_guessed=st.booleans(),
)
codings = number_codings | st.builds(Coding, kind=st.just("classes"), classes=several)
forms = st.sampled_from([None, "categories", "spline"])
controls = st.builds(PlannedControl, name=words, coding=codings, form=forms)


@st.composite
def outcomes(draw):
    items = draw(several)
    return PlannedOutcome(
        name=draw(words),
        items=items,
        reversed=items[: draw(st.integers(0, 2))],
        coding=draw(number_codings if items else codings),
        like=draw(st.sampled_from([None, "stress", "-age"])),
        cluster=draw(st.none() | words),
    )


plans = st.builds(
    Plan,
    sheet=st.none() | words,
    id_column=st.sampled_from([None, "none", 'participant\'s "code"']),
    repeated=st.booleans(),
    only=st.dictionaries(words, several, max_size=2),
    cluster=st.none() | words,
    text_columns=several,
    missing=several,
    outcomes=st.lists(outcomes(), max_size=3).map(tuple),
    controls=st.lists(controls, max_size=2).map(tuple),
    labels=st.dictionaries(words, st.dictionaries(words, numbers, max_size=2), max_size=2),
    range=st.dictionaries(words, ranges, max_size=2),
    by=st.none() | words,
    k=st.none() | st.integers(1, 768),
    seed=st.integers(0, 2**32 - 1),
    disattenuate=st.none() | st.tuples(st.floats(0.1, 1), st.floats(0.1, 1)),
    compare=st.sampled_from([(), ("words", "scratch")]),
)


@given(plans)
def test_a_plan_survives_saving(plan):
    assert from_toml(to_toml(plan)) == plan


def test_every_field_has_a_key():
    written = {key for group in keys.SETTINGS for key in group} | {"outcomes", "controls"}
    assert written == {field.name for field in fields(Plan)} - {"private", "file"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('seed = 1\nby = "site\n', "line 2: this is not valid TOML"),
        ("# a note\n\nsede = 1\n", "line 3: there is no key 'sede'. Choose from seed"),
        ('missing = [\n"a",\n"b",\n]\nseed = "1"\n', "line 5: 'seed' must be a whole number"),
        ("seed = 1\nmissing = [\n-99,\n]\n", "line 2: 'missing' must be a list of texts"),
        ("seed = 1\r\ndraws = 3\r\n", "line 2: The number of draws"),
        ('compare = ["magic"]', "line 1: There is no baseline 'magic'"),
        ('[[outcomes]]\nname = "a"\n[[outcomes]]\nkind = "number"', "line 3: this block needs"),
        ('[[outcomes]]\nname = "a"\nseed = 2', "line 3: 'seed' belongs above"),
        ('[[controls]]\nname = "a"\nkind = "line"', "line 3: There is no kind"),
        ('[[outcomes]]\nname = "a"\nrange = [5, 1]', "line 3: A range"),
        ('[[outcomes]]\nname = "a"\nitems = ["b"]\nreversed = ["c"]', "line 4: 'c' is reversed"),
    ],
)
def test_errors_name_the_line(text, words):
    with pytest.raises(InputError, match=f"plan.toml, {words}"):
        from_toml(text)


def test_paths_start_from_the_plan(tmp_path):
    statements = tmp_path / "statements.csv"
    statements.touch()
    plan = Plan(outcomes=(PlannedOutcome(name="y", like=f"-{statements}"),), encoder="org/name")
    fewdims.save_plan(plan, tmp_path / "report/plan.toml")
    assert '"-../statements.csv"' in (tmp_path / "report/plan.toml").read_text()
    assert fewdims.load_plan(tmp_path / "report") == plan


def test_the_manual_s_plan_is_valid(root):
    text = (root / "docs/plans.md").read_text("utf-8").split("```toml")[1].split("```")[0]
    assert from_toml(text).scales[0].coding.labels["always"] == 3
