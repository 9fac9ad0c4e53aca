import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fewdims.cli.parser import build_parser
from fewdims.reports.evidence import page_values
from fewdims.reports.rendering import render
from fewdims.reports.suite import SuiteResults
from fewdims.rule import ROWS, TABLE

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
EXAMPLES = [
    pytest.param(*found, id=f"{path.stem}-{number}")
    for path, text in sorted(PAGES.items())
    for number, found in enumerate(re.findall(r"```(sh|python)\n(.*?)```", text, re.S))
]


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
    findings = SuiteResults((ROOT / "models/v1/evidence.json").read_bytes())
    assert render("evidence.md", **page_values(findings)) == PAGES[ROOT / "docs/evidence.md"]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_examples_run(tmp_path, site, save, people, language, code):
    save(tmp_path / "embeddings.csv", people(3))
    shutil.copytree(ROOT / "app/example", tmp_path / "app/example")
    code = code.replace("http://127.0.0.1:8000", site.url)
    code = re.sub("(?m)^fewdims", f"'{sys.executable}' -m fewdims", code)
    program = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
    run = subprocess.run([*program, code], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
