"""The first run, from an empty cache, against a stand-in for Hugging Face on this machine."""

import hashlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import fewdims
from fewdims.embedding.encoder import ROBERTA
from fewdims.embedding.hub import hub_file


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        if name not in ("model.safetensors", "tokenizer.json"):
            return self.send_error(404)
        path = hub_file(ROBERTA.name, ROBERTA.revision, name)
        self.send_response(200)
        self.send_header("X-Repo-Commit", ROBERTA.revision)
        self.send_header("ETag", f'"{hashlib.sha256(name.encode()).hexdigest()}"')
        self.send_header("Content-Length", path.stat().st_size)
        self.end_headers()
        return path

    def do_GET(self):
        if path := self.do_HEAD():
            with path.open("rb") as file, suppress(ConnectionError):
                if self.server.fault == "cut":
                    self.wfile.write(file.read(1000))
                    return
                if self.server.fault == "wrong" and path.suffix == ".safetensors":
                    self.wfile.write(file.read(10**6) + bytes(len(file.read(100))))
                self.connection.sendfile(file, file.tell())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.fault = None
        server.environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "FEWDIMS_CACHE": str(tmp_path / "cache"),
        }
        yield server
        server.shutdown()


def test_a_failed_download_works_on_the_next_try(tmp_path, hub):
    wanted = fewdims.Embedder(cache=False).transform(["A calm week."])
    (tmp_path / "t.csv").write_text("text\nA calm week.\n")
    command = [sys.executable, "-m", "fewdims", "embed", "t.csv", "-o", "e.npz"]
    for hub.fault, status, words in [
        ("cut", 2, "could not be downloaded"),
        ("wrong", 2, "was damaged"),
        (None, 0, "Downloading roberta-base, once: 100%"),
    ]:
        run = subprocess.run(command, cwd=tmp_path, env=hub.environment, capture_output=True)
        said = run.stderr.decode()
        assert (run.returncode, words in said, "Traceback" in said) == (status, True, False), said
    np.testing.assert_array_equal(np.load(tmp_path / "e.npz")["embeddings"], wanted)


def test_the_page_shows_the_download(hub, serving):
    with serving("--analyze", env=hub.environment) as client:
        job = client.post("/analyze", data={"example": "1"}).headers["location"]
        client.post(job, data={"domain": "personality", "start": "1"})
        shares = set()
        while not (status := client.get(f"{job}/status").json())["ended"]:
            shares |= {status["share"]} if "Downloading" in status["text"] else set()
        assert any(0 < share < 1 for share in shares)
        assert "Your results" in client.get(job).text
