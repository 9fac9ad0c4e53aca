import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from fewdims.cli.parser import build_parser
from fewdims.registry.catalogue import Catalogue
from fewdims.reports.evidence import page_values
from fewdims.reports.rendering import render
from fewdims.reports.suite import suite_results
from fewdims.rule import ROWS, TABLE

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
BLOCKS = {
    path: re.findall(r"```(sh|python|r)\n(.*?)```", text, re.S) for path, text in PAGES.items()
}
STUDY = ROOT / "docs/study.md"


def test_every_command_and_option_is_documented():
    manual = "".join(PAGES.values())
    for name, command in build_parser()._subparsers._group_actions[0].choices.items():
        assert f"`fewdims {name}" in manual
        for option in re.findall(r"--[a-z-]+", command.format_usage()):
            assert re.search(f"`{option}[` ]", manual), option


def test_links_between_pages():
    for path, text in PAGES.items():
        for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = path.parent / link if link else path
            assert target.exists(), link
            titles = re.findall("(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]


def test_the_rule_and_the_evidence_are_current():
    for row in zip(ROWS, *TABLE.values(), strict=True):
        assert f"| {' | '.join(map(str, row))} |" in PAGES[ROOT / "docs/models.md"]
    current = render("evidence.md", **page_values(*suite_results(Catalogue())))
    assert current == PAGES[ROOT / "docs/evidence.md"]


def test_the_constructs_are_those_that_ship():
    for model in Catalogue().models:
        if names := ", ".join(f"`{construct.name}`" for construct in model.entry.constructs):
            assert f"| {model.entry.domain} | {names} |" in PAGES[ROOT / "docs/constructs.md"]


def test_commands_that_need_a_server_or_a_bucket_parse():
    commands = re.findall(r"(?m)^    fewdims (.*)", "".join(PAGES.values()))
    assert {build_parser().parse_args(shlex.split(c)).command for c in commands} == {
        "serve",
        "publish",
    }


@pytest.fixture(scope="module")
def follow(site, need):
    """Run a page's examples in order, in one folder."""

    def run(page, folder):
        environment = os.environ | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        }
        for language, code in BLOCKS[page]:
            program = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}.get(language)
            if not program:  # R only warns when a command fails
                program = [need(shutil.which("Rscript"), "R"), "-e"]
                code = re.sub(r"(?s)(system2\(.*?\)\))", r"stopifnot(\1 == 0)", code)
            command = [*program, code.replace("http://127.0.0.1:8000", site.url)]
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr

    return run


@pytest.fixture(scope="module")
def files(tmp_path_factory, follow, site, save, people):
    """What the worked study leaves, and the files that the other pages name."""
    folder = shutil.copytree(ROOT / "docs/model-written", tmp_path_factory.mktemp("docs") / "study")
    follow(STUDY, folder)
    example = shutil.copytree(ROOT / "app/example", folder / "app/example")
    texts = pl.read_csv(shutil.copy(example / "model-written-diaries.csv", folder / "messages.csv"))
    scores = pl.read_csv(shutil.copy(example / "model-written-scores.csv", folder / "outcomes.csv"))
    labelled = pl.DataFrame({"text": texts["diary"], "label": scores["stress"]})
    labelled.write_csv(folder / "labelled.csv")
    labelled.head(6).write_csv(folder / "coded.csv")
    labelled.tail(6).drop("label").write_csv(folder / "answers.csv")
    save(folder / "embeddings.csv", people(3))
    (folder / "dlatk.pickle").write_bytes(site.get("/models/v1/personality/pca-16.pickle").content)
    return folder


def test_the_worked_study_reads_as_it_says(files):
    report = (files / "report/report.html").read_text("utf-8")
    for words in (
        "previews and tests of the survey (1)",
        "only say n/a (2)",
        "partial r given age",
    ):
        assert words in report
    calm, tense, *_ = pl.read_csv(files / "predicted.csv")["strain"]
    assert calm < tense


@pytest.mark.parametrize(
    "page", sorted(p for p in PAGES if BLOCKS[p] and p != STUDY), ids=lambda page: page.stem
)
def test_examples_run(request, tmp_path, follow, files, page):
    if page.stem in ("classifying", "comparing"):
        request.getfixturevalue("text_extra")
    follow(page, shutil.copytree(files, tmp_path / "files"))
