import inspect
import re
import subprocess
import sys

import pytest

import fewdims
from fewdims.cli.parser import build_parser


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import fewdims.cli", {"numpy", "pydantic"}),
        (
            "from fewdims.web.app import create_app; create_app()",
            {"torch", "polars", "sklearn", "boto3", "scipy"},
        ),
    ],
)
def test_light_imports(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())


@pytest.mark.parametrize(
    "name",
    ["read", "embed", "reduce", "evaluate", "predict", "fit", "classify", "train", "import_pickle"],
)
def test_every_parameter_is_documented(name):
    assert name in dir(fewdims)
    documented = re.findall(
        r"(?m)^([\w, ]+) : ", inspect.getdoc(function := getattr(fewdims, name))
    )
    assert set(", ".join(documented).split(", ")) == set(inspect.signature(function).parameters)
    with pytest.raises(TypeError, match="argument"):
        function("x.csv", no_such_option=1)


def test_every_option_is_a_keyword():
    for name, command in build_parser()._subparsers._group_actions[0].choices.items():
        if function := getattr(fewdims, name, None):
            options = {action.dest for action in command._actions} - {"help"}
            assert options <= set(inspect.signature(function).parameters)
