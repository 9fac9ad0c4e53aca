import ast
import inspect
import os
import re
import shutil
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


@pytest.mark.parametrize("keyword", ["control", "outcome", "by"])
def test_embed_takes_nothing_about_outcomes(keyword):
    assert keyword not in inspect.signature(fewdims.embed).parameters
    with pytest.raises(TypeError, match=keyword):
        fewdims.embed("texts.csv", **{keyword: "age"})


RIGHT_SCRIPT = """\
from pathlib import Path
from typing import assert_type

import polars as pl

import fewdims


class Pandas:
    iloc: object
    columns: object


study = fewdims.read("texts.csv", outcomes="scores.csv")
assert_type(fewdims.embed("texts.csv", text_column=["a", "b"], missing=-99), pl.DataFrame)
assert_type(fewdims.embed(Pandas(), only={"speaker": "participant"}), Pandas)
assert_type(fewdims.reduce(study, domain="personality", k=16), pl.DataFrame)
assert_type(fewdims.classify(pl.DataFrame(), examples=Path("coded.csv")), pl.DataFrame)
assert_type(fewdims.fit(study, domain="own", output="lab", study=[("a.csv", "b.csv")]), Path)
report = fewdims.evaluate(study, domain="personality")
predicted = fewdims.predict("new.csv", predictor=report, outcomes="scores.csv")
assert_type(predicted.validation[0].score.low, float)
table: pl.DataFrame = predicted
fewdims.predict("new.csv", predictor=fewdims.ClassPredictor().fit(table, table["y"]))
"""

# Each function, with the other arguments that it needs.
CALLS = {
    "read": "",
    "embed": "",
    "reduce": "domain='d',",
    "evaluate": "domain='d',",
    "predict": "predictor='p',",
    "fit": "domain='d', output='o',",
    "import_pickle": "domain='d', output='o',",
    "classify": "examples='e',",
    "train": "output='o',",
    "load": "",
    "Embedder": "",
    "Reducer": "",
    "Predictor": "",
    "ClassPredictor": "",
}


@pytest.fixture(scope="module")
def mypy_errors(tmp_path_factory, root, pytestconfig):
    """What mypy says of a right script, and of one with a misspelt keyword in each call."""
    folder = tmp_path_factory.mktemp("scripts")
    (folder / "right.py").write_text(RIGHT_SCRIPT)
    calls = [f"fewdims.{name}('x', {rest} qiet=True)" for name, rest in CALLS.items()]
    (folder / "wrong.py").write_text("\n".join(["import fewdims", *calls]))
    # mypy cannot follow an editable install. The copy stays, so that mypy's cache of it holds.
    kept = pytestconfig.cache.mkdir("mypy")
    shutil.rmtree(kept / "path", ignore_errors=True)
    shutil.copytree(root / "app", kept / "path/fewdims", ignore=shutil.ignore_patterns("*.pyc"))
    command = [sys.executable, "-m", "mypy", "right.py", "wrong.py", "--follow-imports=silent"]
    command += ["--config-file", root / "pyproject.toml", "--cache-dir", kept / "cache"]
    environment = os.environ | {"MYPYPATH": str(kept / "path")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert "checked 2 source files" in done.stdout, done.stdout + done.stderr
    return [line for line in done.stdout.splitlines() if ": error:" in line]


def test_mypy_accepts_a_right_script(mypy_errors):
    assert [error for error in mypy_errors if not error.startswith("wrong.py")] == []


@pytest.mark.parametrize("name", CALLS)
def test_mypy_reports_a_misspelt_keyword(mypy_errors, name):
    assert any(f'Unexpected keyword argument "qiet" for "{name}"' in error for error in mypy_errors)


def test_benchmarks_and_scripts_import_what_exists(root, text_extra):
    missing = []
    for path in [*root.glob("benchmarks/*.py"), *root.glob("scripts/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("fewdims"):
                names = [alias.name for alias in node.names]
                module = __import__(node.module, fromlist=names)
                missing += [(path.name, name) for name in names if not hasattr(module, name)]
    assert not missing
