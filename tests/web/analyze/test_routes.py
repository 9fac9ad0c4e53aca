import io
import json
import os
import re
import subprocess
import time
import zipfile

import numpy as np
import polars as pl
import psutil
import pytest
from fastapi.testclient import TestClient

import fewdims
from fewdims.tables.output import as_frame
from fewdims.web.analyze.marks import key
from fewdims.web.analyze.queue import MAX_WAITING
from fewdims.web.app import create_app
from fewdims.web.settings import Settings
from fewdims.web.storage import private_folder

MARKUP, FORMULA = "<img src=x onerror=alert(1)>", "=HYPERLINK(1+1)"
SLOW = "id,text\n" + "".join(f"{n},secret {n} {'word ' * 400}\n" for n in range(3000))


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        yield page


def until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def upload(client, content, name="texts.csv"):
    answer = client.post("/analyze", files={"people": (name, content)}, follow_redirects=False)
    assert answer.status_code == 303, answer.text
    return answer.headers["location"]


def marked(**marks):
    return {key("mark", "people", column): mark for column, mark in marks.items()}


def start(client, job, **marks):
    fields = {"domain": "personality", "start": "1"} | marked(**marks)
    return client.post(job, data=fields, follow_redirects=True)


def embeddings(vectors):
    return as_frame([f"p{i}" for i in range(len(vectors))], vectors, "dim").write_csv()


def choose(page, field, name, content):
    page.set_input_files(f"[name={field}]", {"name": name, "mimeType": "", "buffer": content})


def test_it_is_off_by_default(site):
    assert site.post("/analyze", files={"people": ("a.csv", "id,text")}).status_code == 404
    assert "--analyze" in site.get("/analyze").json()["detail"]
    assert "/analyze" not in site.get("/").text


@pytest.mark.parametrize("scripts", [True, False])
def test_the_example(lab, browser, scripts):
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        page.goto(f"{lab.url}/analyze")
        page.click("text=Try the example")
        assert page.get_by_label("diary", exact=True).input_value() == "text"
        page.click("button[name=start]")
        page.wait_for_selector("#scores", timeout=120_000)
        page.reload()
        assert float(re.search(r"stress: Pearson r (\S+)", page.inner_text("#scores"))[1]) > 0.4
        assert "16 dimensions" in page.inner_text("#methods")
        assert not [name for name in lab.kept() if "model-written" in name or ".db" in name]
        saved = zipfile.ZipFile(io.BytesIO(lab.get(f"{page.url}/fewdims.zip").content))
        assert pl.read_csv(saved.read("features.csv")).shape == (80, 17)
        job = page.url
        page.click("a:text-is('Report')")
        assert page.locator("svg polyline").count()
        page.goto(job)
        page.click("text=Delete the results now")
        assert (lab.get(job).status_code, lab.kept()) == (404, set())


def test_markup_and_formulas_stay_text(lab, page, people):
    ids, vectors = [FORMULA, MARKUP, *(f"p{i}" for i in range(38))], people(40)
    scores = pl.DataFrame({"user_id": ids, MARKUP: range(40), FORMULA: range(40)})
    page.goto(f"{lab.url}/analyze")
    choose(page, "people", f"{MARKUP}.csv", as_frame(ids, vectors, "dim").write_csv().encode())
    choose(page, "outcomes", "scores.csv", scores.write_csv().encode())
    page.click("button:text('Check the columns')")
    assert MARKUP in page.inner_text("form")
    assert not page.locator("img").count()
    page.select_option("[name=domain]", "personality")
    page.click("button[name=start]")
    assert MARKUP in page.inner_text("#scores")
    saved = zipfile.ZipFile(io.BytesIO(lab.get(f"{page.url}/fewdims.zip").content))
    for name in ("features.csv", "results.csv", "predictions.csv", "curves.csv"):
        assert f"'{FORMULA}" in (text := saved.read(name).decode())
        assert not re.search('(?m)(^|,)"?=', text)
    expected = fewdims.load("personality", samples=40).transform(vectors)
    np.testing.assert_allclose(pl.read_csv(saved.read("features.csv"))[:, 1:], expected, atol=1e-4)
    assert not page.locator("img").count()
    assert "<img" not in saved.read("report.html").decode()
    page.click("text=Delete the results now")


def test_wrong_and_large_files(lab, page, browser):
    page.goto(f"{lab.url}/analyze")
    choose(page, "people", "paper.pdf", b"%PDF-1.7")
    page.click("button:text('Check the columns')")
    assert "paper.pdf: .pdf files cannot be read" in page.inner_text(".error")
    with browser.new_context(java_script_enabled=False) as context:
        for tab in (page, context.new_page()):
            tab.goto(f"{lab.url}/analyze")
            choose(tab, "people", "big.csv", b"a" * 9_000_000)
            tab.click("button:text('Check the columns')")
            assert "over the limit of 8 MB" in tab.inner_text(".error")
    assert not lab.kept()


def test_a_doubtful_file_is_settled_on_the_preview(lab, page):
    rows = "".join(f"{n % 30};Café number {n} was full today;{n % 30 // 3}\n" for n in range(60))
    page.goto(f"{lab.url}/analyze")
    choose(page, "people", "survey.csv", f"nr;answer;mood\n{rows}".encode("cp1252"))
    page.click("button:text('Check the columns')")
    assert "which gives “Café”" in page.inner_text("main")
    page.select_option("[name=encoding]", "windows-1252")
    page.click("button:text('Check my choices')")
    assert "Café" in page.inner_text(".columns")
    assert "mark “nr” alone as naming the people" in (problem := page.inner_text(".error"))
    assert "--" not in problem
    page.get_by_label("nr", exact=True).select_option("id")
    page.get_by_label("mood", exact=True).select_option("score")
    page.select_option("[name=domain]", "mental-health")
    page.click("button:text('Check my choices')")
    page.click("button[name=start]")
    assert "(30 people)" in page.inner_text("#scores")
    page.click("text=Delete the results now")


def test_doubts_stop_the_start(lab, people):
    def problem(job, **roles):
        return " ".join(
            re.findall('(?s)role="alert"[^>]*>(.*?)</p>', start(lab, job, **roles).text)
        )

    jobs = [upload(lab, embeddings(people(5)[:, ::-1].copy()))]
    assert "roberta" in problem(jobs[-1])
    rows = [f"{n},I wrote on day {n},{n % 9 or -99},{'abc'[n % 3]}\n" for n in range(30)]
    jobs.append(upload(lab, "".join(["code,Q1,score,agree\n", *rows])))
    assert "No column names the people" in problem(jobs[-1], code="", Q1="text")
    assert "also holds -99" in problem(jobs[-1], code="id", score="score")
    assert "holds labels" in problem(jobs[-1], score="", agree="score")
    fields = marked(score="score", agree="") | {"missing": "-98,-99"}
    assert "also holds" not in lab.post(jobs[-1], data=fields, follow_redirects=True).text
    jobs.append(upload(lab, json.dumps({"embeddings": people(3).tolist()}), "e.json"))
    start(lab, jobs[-1])
    until(lambda: "Your results" in lab.get(jobs[-1]).text)
    for job in jobs:
        lab.post(f"{job}/delete")


def test_a_construct_is_never_a_file_of_the_server(lab, people, survey, tmp_path):
    (path := tmp_path / "statements.csv").write_text("high,low\nTense.,Calm.\n")
    job = upload(lab, survey(people(30), y=range(30)).write_csv())
    start(lab, job, y="score")
    fields = {"start": "1", key("like", "y"): str(path), "missing": "what I typed"}
    page = lab.post(job, data=fields, follow_redirects=True).text
    assert "no such construct" in page
    assert 'value="what I typed"' in page
    lab.post(f"{job}/delete")


def test_other_sites_can_neither_post_nor_read(lab, page, site):
    job = upload(lab, "id,text\n1,hello\n")
    for headers in ({"Origin": site.url}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}):
        for path in ("/analyze", job, f"{job}/delete"):
            assert lab.post(path, data={"example": "1"}, headers=headers).status_code == 403
    assert lab.get(job, headers={"Host": "rebound.example"}).status_code == 403
    assert lab.get(job).headers["cache-control"] == "no-store"
    page.route("**/elsewhere", lambda route: route.fulfill(body="", content_type="text/html"))
    page.goto(f"{site.url}/elsewhere")
    assert page.evaluate("url => fetch(url).then(() => 'read', () => 'no')", lab.url + job) == "no"
    page.set_content(f"<form method=post action='{lab.url}{job}/delete'><button>go</button></form>")
    page.click("button")
    assert "Other sites may not post" in page.inner_text(".error")
    assert lab.get(job).status_code == 200
    lab.post(f"{job}/delete")


def test_the_queue_is_short_and_jobs_can_be_cancelled(lab):
    jobs = [upload(lab, SLOW) for _ in range(MAX_WAITING + 2)]
    pages = [start(lab, job).text for job in jobs]
    assert f"Waiting for {MAX_WAITING} other jobs" in pages[-2]
    assert "The queue is full" in pages[-1]
    lab.post(f"{jobs[0]}/delete")
    until(lambda: "Waiting" not in lab.get(f"{jobs[1]}/status").text)
    for job in reversed(jobs):
        lab.post(f"{job}/delete")
    assert not lab.kept()


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_crashes_leave_nothing_behind(analyzing):
    with analyzing("--access-log", stderr=subprocess.PIPE, text=True) as client:
        start(client, job := upload(client, SLOW))
        until(lambda: client.get(f"{job}/status").json()["share"])
        children = psutil.Process(client.process.pid).children
        max(children(), key=lambda child: child.memory_info().rss).kill()
        until(lambda: "stopped unexpectedly" in client.get(job).text)
        assert len(client.kept()) == 1  # the upload, so that the job can start again
        start(client, job)
        until(lambda: client.get(f"{job}/status").json()["share"])
        upload(client, SLOW)
        left = children()
        client.process.kill()
        until(lambda: not client.kept() and not any(map(alive, left)))
        log = os.read(client.process.stderr.fileno(), 10**6).decode()
    assert "POST /analyze 303" in log
    assert not re.search(f"secret|{job[-32:]}", log)


def test_a_start_sweeps_what_a_power_cut_left(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (left := tmp_path / "fewdims-uploads-old").mkdir()
    (left / "lock").touch()
    with private_folder() as live, private_folder() as other:
        assert set(tmp_path.iterdir()) == {live, other}
    assert not list(tmp_path.iterdir())


def test_results_expire_and_links_keep_a_prefix(people, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    settings = Settings(analyze=True, keep_minutes=0.03, base_url="https://lab.example/few")
    headers = {"Origin": "https://lab.example"}
    with TestClient(create_app(settings), "https://lab.example", headers=headers) as client:
        job = upload(client, embeddings(people(5)))
        assert job.startswith("/few/analyze/")
        start(client, job)
        until(lambda: client.get(f"{job}/features.csv").status_code == 200)
        until(lambda: client.get(job).status_code == 404)
        assert not list(tmp_path.rglob("*.csv"))
