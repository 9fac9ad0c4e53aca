import pytest

from fewdims import Coding, InputError, Plan, PlannedOutcome
from fewdims.choices import BASELINES
from fewdims.cli.parser import build_parser
from fewdims.plan.keywords import with_analyses, with_reading


def test_dicts_are_never_parsed():
    plan = with_reading(Plan(), scale={"a=b": ['x,"y"', "-z"]}, only={"p=q": ["1,2", 3]})
    assert plan.outcomes == (PlannedOutcome(name="a=b", items=('x,"y"', "z"), reversed=("z",)),)
    assert plan.only == {"p=q": ("1,2", "3")}
    assert with_reading(Plan(), missing={"mood": [8, 9]}).missing == ("mood=8", "mood=9")


def test_strings_say_the_same():
    strings = with_reading(Plan(), scale='s=q1, -q2,"a,b"', only=["who=a", "who=b"], missing=-99)
    dicts = with_reading(Plan(), scale={"s": ["q1", "-q2", "a,b"]}, only={"who": ["a", "b"]})
    assert strings == with_reading(dicts, missing=["-99"])


def test_what_is_named_again_keeps_its_coding():
    scale = PlannedOutcome(name="s", items=("a", "b"), coding=Coding(range=(0, 4)))
    column = PlannedOutcome(name="y", coding=Coding(kind="number"), like="age")
    plan = Plan(outcomes=(scale, column))
    assert with_reading(plan) == plan
    assert with_reading(plan, outcome="y").outcomes == (column,)
    assert with_reading(plan, outcome="s").outcomes == (scale,)
    assert with_reading(plan, scale="s=a,-b").outcomes[0].coding == scale.coding
    assert with_reading(plan, scale="s=a,c").outcomes[0].coding == Coding()


def test_overriding_the_analyses():
    plan = Plan(k=16, seed=3, compare=("words",), compare_draws=2)
    assert with_analyses(plan) == plan
    assert with_analyses(plan, samples=50, seed=0, compare=False) == Plan(samples=50)
    assert with_analyses(Plan(), compare=[]).compare == tuple(BASELINES)
    assert with_analyses(Plan(encoder="a/b", layer=11), encoder="a/c") == Plan(encoder="a/c")
    with pytest.raises(InputError, match="reliability"):
        with_analyses(plan, disattenuate=[0.5, 2])


def test_no_default_of_the_command_line_overrides_a_plan():
    options = vars(build_parser().parse_args(["evaluate", "a.csv", "-o", "b"]))
    given = {name for name, value in options.items() if value is not None}
    assert given == {"command", "data", "output", "quiet", "cache"}
