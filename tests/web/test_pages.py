import hashlib
import html
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims.registry.terms import corpus_links

RESULT = "/?domain=mental-health&samples=200"
PAGES = ["/", RESULT, "/method/", "/evidence/", "/docs", "/models/v1/personality/"]
PAGES += [f"{RESULT}&method=named", "/models/v2/personality/"]


def element(page, name):
    return html.unescape(re.search(f'id="{name}">(.*?)</(pre|blockquote|p)>', page, re.S)[1])


def test_the_result_says_what_and_why(site):
    page = site.get(RESULT).text
    assert "45, so 64" in element(page, "reason")
    assert re.findall(r'aria-current="true"><a[^>]*>(\d+)', page) == ["45"]
    checksum = hashlib.sha256(site.get(element(page, "permanent")).content).hexdigest()
    methods = element(page, "methods")
    assert ("release v1" in methods, checksum in methods, "127.0" in methods) == (True, True, False)
    assert "v-ganesan-etal-2021-empirical" in element(page, "bibtex")
    assert "served: 64" in page
    assert "the gain ran from" in page
    assert not re.search("permanent link|paper’s matrix|textEmbedReduce|non-commercial", page)


@pytest.mark.parametrize("domain", ["demographics", "mental-health"])
def test_a_page_uses_one_set_of_outcomes(site, domain):
    page = site.get(f"/?domain={domain}&samples=200").text
    assert len(set(re.findall(r"(\d+) (?:public )?outcomes", page))) == 1


def test_forms_and_links_keep_what_was_chosen(site):
    chosen = "domain=personality&method=guided&release=v1"
    for samples in ("2oo", "60"):
        page = site.get(f"/?{chosen}&samples={samples}").text
        for kept in ('"guided" selected', 'name="release" value="v1"', f'value="{samples}"'):
            assert kept in page
        cells = re.findall(r'<td[^>]*><a href="([^"]+)"', page)
        assert len(cells) == 24
        assert all("method=guided" in link and "release=v1" in link for link in cells)
    assert "labelled people" in site.get(f"/?{chosen}&samples=2oo").text.split('"alert">')[1][:80]
    larger = element(site.get("/?domain=mental-health&samples=60").text, "larger")
    assert re.search(r"samples=60&k=\d+", larger)


def test_named_constructs_come_with_their_validity(site):
    for path in (f"{RESULT}&method=named", "/models/v2/mental-health/"):
        page = site.get(path).text
        for words in ("depression", "Descriptions of depression and worry", "research on groups"):
            assert words in page


def test_the_card(site):
    page = site.get("/models/v1/personality/").text
    for words in ("non-commercial", "Hippocorpus", "not theirs", "diagnosis", "inflated", "<svg"):
        assert words in page
    metadata = json.loads(re.search(r'ld\+json">(.*?)</script>', page)[1])
    assert (metadata["@type"], len(metadata["distribution"])) == ("Dataset", 58)


def test_every_link_works_and_nothing_loads_from_elsewhere(site):
    pages = "".join(site.get(path).raise_for_status().text for path in PAGES)
    links = {html.unescape(link) for link in re.findall(r'(?:href|src)="([^"]+)"', pages)}
    outside = {link for link in links if not link.startswith("/")}
    assert outside <= {"https://doi.org/10.18653/v1/2021.naacl-main.357", *corpus_links().values()}
    assert {site.head(link).status_code for link in links - outside} == {200}


def test_an_error_keeps_the_values_as_text(site):
    page = site.get("/", params={"domain": "personality", "samples": '"><script>x'}).text
    assert 'value="&#34;&gt;&lt;script&gt;x"' in page
    assert 'value="personality" selected' in page
    assert "<script>x" not in page


@pytest.mark.parametrize("scripts", [True, False])
def test_a_browser_gets_the_file(site, browser, scripts):
    phone = {"width": 360, "height": 700}
    with browser.new_context(java_script_enabled=scripts, viewport=phone) as context:
        page, problems = context.new_page(), []
        page.on("console", lambda message: problems.append(message.text))
        page.goto(site.url)
        page.get_by_label("Labelled people").fill("200")
        page.get_by_label("Domain").select_option("Mental health")
        page.get_by_role("button", name="Get the matrix").click()
        with page.expect_download() as started:
            page.click("#download-npy")
        assert started.value.suggested_filename == "fewdims-v1-mental-health-pca-64.npy"
        wanted = fewdims.load("mental-health", k=64).matrix
        np.testing.assert_array_equal(np.load(started.value.path()), wanted)
        assert (page.locator(".copy").count() > 0) == scripts
        for path in PAGES:
            page.goto(site.url + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"], path
        assert not problems


@pytest.fixture(params=["pca", "guided", "named"])
def run_snippet(request, site, tmp_path, save):
    """Run a snippet of the page on embeddings, and compare its features with the .npz's."""
    page = site.get(f"{RESULT}&method={request.param}").text
    assert re.findall(r'id="snippet-(\w+)"', page) == ["python", "numpy", "r", "dlatk", "curl"]

    def run(name, command, X, ending="", read=None, **options):
        save(tmp_path / "embeddings.csv", X)
        (tmp_path / "snippet").write_text(f"{element(page, f'snippet-{name}')}\n{ending}\n")
        subprocess.run([*command, "snippet"], cwd=tmp_path, check=True, **options)
        (tmp_path / "model").write_bytes(site.get(element(page, "permanent")).content)
        model = np.load(tmp_path / "model")
        wanted = (X.astype(float) - model["mean"]) @ model["matrix"].T
        found = read() if read else np.loadtxt(tmp_path / "out")
        return np.abs(found - wanted).max() / wanted.std()

    return run


@pytest.mark.parametrize("name", ["python", "numpy"])
def test_python_snippets(run_snippet, people, name):
    ending = "import numpy; numpy.savetxt('out', features)"
    assert run_snippet(name, [sys.executable], people(9), ending) < 1e-4


def test_curl_snippet(run_snippet, people, tmp_path, need):
    need(shutil.which("curl") and shutil.which("shasum"), "curl and shasum")

    def read():
        model = np.load(next(tmp_path.glob("*.npz")))
        return (people(9) - model["mean"]) @ model["matrix"].T

    assert run_snippet("curl", ["bash", "-e"], people(9), read=read) < 1e-4


def test_r_snippet(run_snippet, people, need):
    command = [need(shutil.which("Rscript"), "R")]
    ending = "write.table(features, 'out', row.names = FALSE, col.names = FALSE)"
    assert run_snippet("r", command, people(9), ending) < 1e-4


def test_dlatk_snippet(run_snippet, shared, tmp_path, need):
    program = Path(need(os.environ.get("DLATK"), "DLATK set to the path of dlatkInterface.py"))
    table = shared / "reference/dlatk/feature_table.csv.gz"
    people, name = fewdims.read(table), '"feat$roberta_ba_meL11con$msgs$user_id"'
    database = sqlite3.connect(tmp_path / "corpus.db", isolation_level=None)
    database.execute("PRAGMA synchronous=OFF")
    database.execute("CREATE TABLE msgs (user_id INT, message_id INT, message TEXT)")
    messages = pl.read_csv(shared / "reference/dlatk/messages.csv").rows()
    database.executemany("INSERT INTO msgs VALUES (?, ?, ?)", messages)
    database.execute(f"CREATE TABLE {name} (group_id INT, feat TEXT, value REAL, group_norm REAL)")
    database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?)", pl.read_csv(table).rows())

    def read():
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE '%reduced%'"
        rows = database.execute(f'SELECT * FROM "{database.execute(query).fetchone()[0]}"')
        cells = {(str(row[-4]), row[-3]): row[-1] for row in rows}
        columns = [f"COMPONENT_{i}" for i in range(len(cells) // len(people.ids))]
        return np.array([[cells[who, column] for column in columns] for who in people.ids])

    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    assert (
        run_snippet("dlatk", ["bash", "-e"], people.embeddings, read=read, env=environment) < 1e-4
    )
