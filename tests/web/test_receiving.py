import gzip
import os
import socket
import time
from contextlib import ExitStack

import psutil
import pytest

from fewdims.tables.output import as_frame

URL = "/api/v1/reduce?domain=personality"


@pytest.fixture(scope="module")
def clean(people):
    return as_frame(["a"], people(1), "dim").write_csv().encode()


@pytest.fixture
def server(serving, tmp_path):
    with serving(env=os.environ | {"TMPDIR": str(tmp_path)}) as client:
        client.kept = lambda: [path for path in tmp_path.rglob("upload*") if path.is_file()]
        client.workers = lambda: [
            child
            for child in psutil.Process(client.process.pid).children()
            if "spawn_main" in " ".join(child.cmdline())
        ]
        yield client


def send(client, body, length=None):
    connection = socket.create_connection(("127.0.0.1", client.base_url.port))
    head = (
        f"POST {URL} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}\r\n\r\n"
    )
    connection.sendall(head.encode() + body)
    return connection


def until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@pytest.mark.parametrize("line", [b"\n", b"\r\n", b",\n"])
def test_millions_of_blank_lines_are_refused(site, clean, line):
    body = gzip.compress(clean.splitlines(True)[0] + line * 20_000_000)
    assert site.post(URL, files={"file": ("a.csv.gz", body)}).status_code == 413


def test_a_trickle_blocks_nobody(site, clean):
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(send(site, b"u", 10**6))
        assert site.post(URL, content=clean).status_code == 200


def test_nothing_is_kept_of_a_refused_or_abandoned_upload(server, clean):
    assert server.post(URL, content=clean + b"a,1\n" * 3).status_code == 422
    (worker,) = server.workers()
    assert not [file for file in worker.open_files() if "upload" in file.path]
    worker.suspend()
    with send(server, clean):
        until(server.kept)
    until(lambda: not server.kept() and not worker.is_running())
    assert server.post(URL, content=clean).status_code == 200


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_nothing_outlives_the_server(server, clean, ending):
    server.post(URL, content=clean)
    (worker,) = server.workers()
    with send(server, clean, 10**6):
        until(server.kept)
        getattr(server.process, ending)()
    until(lambda: not server.kept())
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_full_disk(server, clean):
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_FSIZE, (1000, 1000))
    answer = server.post(URL, content=clean)
    assert (answer.status_code, "disk may be full" in answer.text) == (507, True)


def test_repeated_conditions_are_one_list(site):
    tag = site.head(path := "/models/v1/personality/pca-16.npy").headers["etag"]
    for name, status in (("If-Match", 200), ("If-None-Match", 304)):
        assert site.get(path, headers=[(name, tag), (name, '"other"')]).status_code == status
