import hashlib
import http.client
import subprocess
import sys
from pathlib import Path

import pytest

# Typed out again, so that a slip in the product's table shows.
SERVED = {
    "demographics": [16, 128, 512, 768, 768, 768, 768, 768],
    "personality": [16, 16, 32, 64, 128, 128, 256, 256],
    "mental-health": [16, 32, 64, 64, 64, 64, 64, 64],
}
ROWS = [50, 100, 200, 500, 1000, 2000, 5000, 10000]


@pytest.mark.parametrize("domain", SERVED)
def test_every_cell_and_the_sizes_around_it(site, domain):
    for row, above, k in zip(ROWS, [*ROWS[1:], 10**9], SERVED[domain], strict=True):
        for samples in (row, row + 1, above - 1, *([1, 49] if row == 50 else [])):
            query = {"domain": domain, "samples": samples}
            assert site.get("/api/v1/recommend", params=query).json()["k"] == k
            moved = site.get("/download", params=query)
            assert moved.headers["location"] == f"/models/v1/{domain}/pca-{k}.npy"
            assert f"<h1>{k} dimensions" in site.get("/", params=query).text


def test_downloads_match_what_is_promised(site):
    answer = site.get("/api/v1/recommend?domain=Mental+Health&samples=200").json()
    assert (answer["recommended_k"], answer["k"]) == (45, 64)
    assert list(answer["downloads"]) == ["npy", "npz", "pickle", "csv", "scalar"]
    for name, promised in answer["downloads"].items():
        query = {"domain": "mental_health", "samples": 200, "format": name}
        got = site.get("/download", params=query, follow_redirects=True)
        assert str(got.url) == promised["url"]
        assert hashlib.sha256(got.content).hexdigest() == promised["sha256"]
        assert len(got.content) == promised["bytes"]
        assert "fewdims-v1-mental-health-pca-" in got.headers["content-disposition"]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        *((f"domain=personality&samples={n}", "1 or more") for n in (0, -5, 1.5, "abc")),
        ("domain=personality", "No size was given"),
        ("domain=politics&samples=50", "demographics, personality, mental-health"),
        ("samples=50", "demographics, personality, mental-health"),
        ("domain=personality&k=17", "16, 32, 64, 128, 256, 512, 768"),
        ("domain=personality&samples=50&method=x", "pca, guided"),
        ("domain=personality&samples=50&release=v0", "Choose from v2, v1"),
    ],
)
def test_errors_list_what_is_allowed(site, query, words):
    for path in ("/api/v1/recommend", "/download"):
        answer = site.get(f"{path}?{query}")
        assert (answer.status_code, words in answer.json()["detail"]) == (422, True)
    page = site.get(f"/?{query}")
    assert (page.status_code, words in page.text, "<form" in page.text) == (422, True, True)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/download?domain=personality&samples=50&format=xls", "npy, npz, pickle, csv, scalar"),
        ("/models/v1/personality/pca-17.npy", "16, 32, 64"),
        ("/models/v1/nope/", "personality"),
        ("/models/v1/../../pyproject.toml", "personality"),
        ("/models/v1/personality/..%2Fmanifest.json", "personality"),
        ("/static/../base.html", "personality"),
    ],
)
def test_wrong_addresses(site, path, words):
    connection = http.client.HTTPConnection(site.url.removeprefix("http://"))  # keeps the dots
    connection.request("GET", path)
    answer = connection.getresponse()
    assert answer.status in (404, 422)
    assert words in answer.read().decode()


def test_the_registry_listing(site):
    models = site.get("/api/v1/models").json()["models"]
    assert {(m["domain"], m["method"]) for m in models} == {
        (domain, method) for domain in SERVED for method in ("pca", "guided", "named")
    }
    assert all(len(m["downloads"]) == len(m["sizes"]) * 4 + 1 for m in models)
    assert all(len(m["sizes"]) == (1 if m["method"] == "named" else 7) for m in models)


@pytest.mark.parametrize("samples", ["1,000", "1 000", " 1000 "])
def test_a_plan_for_a_size_as_people_write_it(site, samples):
    def plan(samples):
        query = {"domain": "mental-health", "samples": samples}
        return site.get("/api/v1/recommend", params=query).json()["expected"]["methods"]

    for few, many in zip(plan(50), plan(samples), strict=True):
        assert many["r_least"] <= many["r_median"] <= many["r_most"]
        assert (many["margin"] < few["margin"], many["power"] > few["power"]) == (True, True)


def test_v2_adds_named_constructs_and_keeps_the_rest(site):
    def moved(more):
        return site.get(f"/download?domain=demographics&{more}").headers["location"]

    assert moved("samples=50&release=v2") == "/models/v1/demographics/pca-16.npy"
    named = {moved(f"method=named{size}") for size in ("", "&samples=50", "&samples=5000")}
    assert named == {"/models/v2/demographics/named-2.npy"}
    answer = site.get("/api/v1/recommend?domain=demographics&method=named").json()
    assert [construct["name"] for construct in answer["constructs"]] == ["age", "female"]


def test_schemathesis_finds_no_server_error(site, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json"]
    command += ["--checks=not_a_server_error,response_schema_conformance", "--seed=0", "-n", "40"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
