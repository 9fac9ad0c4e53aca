import re

import numpy as np
import pytest

import fewdims

ANSWERS = np.array(["Never", "Rarely", "Sometimes", "Often"])
PLAN = """\
seed = 4
domain = "Personality"
k = 16
missing = ["no idea, sorry"]
[[outcomes]]
name = "y"
like = "age"
[[outcomes]]
name = "first"
items = ["a", "b"]
reversed = ["b"]
range = [0, 9]
labels = { never = 0, rarely = 1, sometimes = 5, often = 9 }
[[outcomes]]
name = "second"
items = ["b", "c"]
[[controls]]
name = "site"
classes = ["3", "1", "2"]
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory, survey, people):
    random = np.random.default_rng(0)
    items = {name: random.choice(ANSWERS, 45).tolist() for name in "abc"}
    items["a"][0] = "no idea, sorry"
    path = tmp_path_factory.mktemp("data") / "data.csv"
    survey(people(45), **items, site=[1, 2, 3] * 15, y=random.normal(size=45)).write_csv(path)
    return path


@pytest.fixture
def page(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        yield page


def test_a_plan_gives_the_command_line_s_results(lab, page, cli, data, tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN)
    cli("evaluate", data, "--plan", tmp_path / "plan.toml", "-o", tmp_path / "report")
    saved = tmp_path / "report/plan.toml"
    fewdims.evaluate(data, plan=saved, output=tmp_path / "again")
    for name in ("results.csv", "plan.toml"):
        assert (tmp_path / "again" / name).read_text() == (tmp_path / "report" / name).read_text()
    page.goto(f"{lab.url}/analyze")
    page.set_input_files("[name=people]", data)
    page.set_input_files("[name=plan]", saved)
    page.click("button:text('Check the columns')")
    assert page.get_by_label("site", exact=True).input_value() == "control-classes"
    page.click("button[name=start]")
    page.wait_for_selector("#scores")
    results = lab.get(f"{page.url}/results.csv").content
    assert results == (tmp_path / "report/results.csv").read_bytes()
    page.click("text=Delete the results now")


def test_a_report_needs_no_domain(lab, page, data):
    page.goto(f"{lab.url}/analyze")
    page.set_input_files("[name=people]", data)
    page.click("button:text('Check the columns')")
    page.click("button[name=start]")
    assert "Choose a domain" in page.inner_text(".notice")
    page.get_by_label("y", exact=True).select_option("score")
    page.click("button[name=start]")
    assert "45 people" in page.inner_text(".facts")
    page.click("button[name=start]")
    page.wait_for_selector("#scores")
    assert lab.get(f"{page.url}/features.csv").status_code == 404
    page.click("text=Delete the results now")


@pytest.mark.parametrize(
    "statement",
    [
        'encoder = "{folder}"',
        'compare = ["words"]',
        'compare_encoder = "{folder}"',
        'vectors = "{folder}/statements.csv"',
        'like = {{ y = "{folder}/statements.csv" }}',
        'outcomes = [{{ name = "y", like = "{folder}/statements.csv" }}]',
    ],
)
def test_a_plan_never_names_a_file_of_the_server(lab, data, tmp_path, statement):
    (tmp_path / "statements.csv").write_text("high,low\nTense.,Calm.\n")
    plan = "seed = 1\n" + statement.format(folder=tmp_path.as_posix())
    files = {"people": ("data.csv", data.read_bytes()), "plan": ("mine.toml", plan)}
    answer = lab.post("/analyze", files=files)
    assert answer.status_code == 422
    assert "mine.toml, line 2: This page" in answer.text
    assert not lab.kept()


def test_a_plan_for_two_files(lab, tmp_path, save, people):
    texts = save(tmp_path / "e.csv", people(30))
    scores = tmp_path / "o.csv"
    scores.write_text("who,y,z\n" + "".join(f"p{n},{n},{n % 7}\n" for n in range(30)))
    study = fewdims.read(texts, outcomes=scores, outcomes_id_column="who", outcome="z")
    fewdims.save_plan(study.plan, tmp_path / "plan.toml")
    sent = {"people": texts, "outcomes": scores, "plan": tmp_path / "plan.toml"}
    files = {field: (path.name, path.read_bytes()) for field, path in sent.items()}
    answer = lab.post("/analyze", files=files, follow_redirects=True)
    assert "matched by &#39;who&#39;" in answer.text
    assert re.findall("<legend>(.) <span", answer.text) == ["z"]
    lab.post(f"{answer.url.path}/delete")
