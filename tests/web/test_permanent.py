import base64
import hashlib
import shutil
import signal
import socket
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

URL = "/models/v1/personality/pca-512.npy"


@pytest.fixture(scope="module")
def whole(site):
    return site.get(URL)


def test_headers(site, whole):
    digest = hashlib.sha256(whole.content)
    assert whole.headers["etag"] == f'"{digest.hexdigest()}"'
    assert whole.headers["repr-digest"] == f"sha-256=:{base64.b64encode(digest.digest()).decode()}:"
    assert "immutable" in whole.headers["cache-control"]
    assert site.get("/models/v9/SHA256SUMS").headers["cache-control"] == "no-store"
    assert site.get("/api/v1/models").headers["cache-control"] == "no-cache"
    assert whole.headers["access-control-allow-origin"] == "*"
    head = site.head(URL)
    assert (head.content, head.headers["content-length"]) == (b"", str(len(whole.content)))
    assert (
        f"{digest.hexdigest()}  personality/pca-512.npy" in site.get("/models/v1/SHA256SUMS").text
    )
    assert (site.options(URL).status_code, site.put(URL).status_code) == (204, 405)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"If-None-Match": "TAG"}, 304),
        ({"If-None-Match": '"x", W/TAG', "Range": "bytes=0-1"}, 304),
        ({"If-None-Match": '"x"'}, 200),
        ({"If-Match": '"x"'}, 412),
        ({"If-Range": "TAG", "Range": "bytes=0-1"}, 206),
        ({"If-Range": '"x"', "Range": "bytes=0-1"}, 200),
        ({"Range": "bytes=99999999-"}, 416),
        ({"Range": "bytes=-0"}, 416),
        ({"Range": "bytes=5-1"}, 200),
        ({"Range": "bytes=0-1,5-9"}, 200),
    ],
)
def test_conditions(site, whole, headers, status):
    headers = {name: text.replace("TAG", whole.headers["etag"]) for name, text in headers.items()}
    assert site.get(URL, headers=headers).status_code == status


@given(st.integers(0, 1_500_000), st.integers(1, 2_000_000))
def test_ranges(site, whole, start, length):
    for asked, part in [
        (f"{start}-{start + length - 1}", slice(start, start + length)),
        (f"{start}-", slice(start, None)),
        (f"-{length}", slice(-length, None)),
    ]:
        assert site.get(URL, headers={"Range": f"bytes={asked}"}).content == whole.content[part]


def test_links_never_come_from_headers(site):
    headers = {"Host": "evil.example", "X-Forwarded-Host": "evil.example"}
    for path in ("/", "/api/v1/recommend", "/download", "/docs", "/models/v1/personality"):
        answer = site.get(f"{path}?domain=personality&samples=50", headers=headers)
        assert "evil" not in answer.text + str(answer.headers)


def test_behind_a_proxy_under_a_prefix(serving):
    base, query = "https://example.org/lab/dims", "?domain=personality&samples=50"
    with serving("--base-url", base + "/", "--workers", 2) as client:
        for prefix in ("", "/lab/dims"):  # a proxy may or may not take it off
            link = f"{base}/models/v1/personality/pca-16.npy"
            assert client.get(f"{prefix}/download{query}").headers["location"] == link
            assert client.get(f"{prefix}{URL}").status_code == 200
            page = client.get(f"{prefix}/{query}").text
            assert page.count('href="/') == page.count('href="/lab/dims/') > 20
            assert base in page.split('id="methods"')[1].split("</blockquote>")[0]


def test_releases_side_by_side(serving, own_models, tmp_path, cli, save, people):
    lab = shutil.copytree(own_models, tmp_path / "lab")
    cli("fit", save(tmp_path / "e.csv", people(30, 1)), "--domain", "diaries", "-o", lab)
    with serving("--models", lab) as client:
        newest, older = (
            client.get(f"/download?domain=diaries&k=16{pin}", follow_redirects=True)
            for pin in ("", "&release=own1")
        )
        assert (newest.url.path.split("/")[2], older.url.path.split("/")[2]) == ("own2", "own1")
        assert newest.content != older.content
        assert "the field k" in client.get("/download?domain=diaries&samples=50").json()["detail"]
        for page in ("/?domain=diaries&k=16", "/models/own1/diaries/", "/method/", "/docs"):
            assert client.get(page).status_code == 200


def test_a_stop_finishes_downloads_and_the_log_holds_no_user_data(serving, tmp_path):
    log = tmp_path / "log"
    with (
        log.open("w") as file,
        serving("--access-log", stdout=file, stderr=subprocess.STDOUT) as client,
        socket.create_connection(("127.0.0.1", client.base_url.port)) as slow,
    ):
        client.get("/secret?domain=secret")
        client.post("/api/v1/reduce?domain=personality", content="id,text\nsecret,secret\n")
        path = "/models/v1/personality/pca-768.csv"
        wanted = client.get(path).content
        slow.sendall(f"GET {path} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        first = slow.recv(100)
        client.process.send_signal(signal.SIGTERM)
        assert (first + slow.makefile("rb").read()).endswith(wanted)
        assert client.process.wait(30) == 0
    assert f"GET {path} 200" in log.read_text()
    assert "secret" not in log.read_text()
