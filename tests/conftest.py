import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import polars as pl
import pytest
from hypothesis import settings

import fewdims
from fewdims.cli import main
from fewdims.tables.output import as_frame

ROOT = Path(__file__).parents[1]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Workers that each kept every core busy with idle threads would slow each other down."""
    if config.getoption("numprocesses", None):
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def _need(found, reason):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {reason}")
    return found


@pytest.fixture(scope="session")
def need():
    """Skip where something is missing, except in CI, where that is a failure."""
    return _need


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FEWDIMS_")]:
            patch.delenv(name)
        patch.setenv("FEWDIMS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    _need(folder.is_dir(), "the corpora and reference outputs in ../shared")
    return folder


@pytest.fixture(scope="session")
def text_extra():
    from importlib.util import find_spec

    _need(find_spec("torch") and find_spec("transformers"), "the text extra")


@pytest.fixture(scope="session")
def people():
    """Draw embeddings that have the fingerprint and the spread of real ones."""
    basis = fewdims.load("personality", k=768)
    spread = np.linalg.pinv(basis.matrix[:767].astype(float)) * np.sqrt(basis.variance[:767])
    weight, bias = basis.fingerprint.weight, basis.fingerprint.bias

    def draw(count, seed=0):
        vectors = basis.mean + np.random.default_rng(seed).normal(size=(count, 767)) @ spread.T
        vectors -= ((vectors - bias) / weight).mean(1, keepdims=True) * weight
        return vectors.astype(np.float32)

    return draw


@pytest.fixture(scope="session")
def save():
    def write(path, vectors, ids=None):
        as_frame(ids or [f"p{i}" for i in range(len(vectors))], vectors, "dim").write_csv(path)
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return what it printed."""

    def run(*arguments, status=0):
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed.out + printed.err

    return run


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait(url, process):
    for _ in range(1200):
        assert process.poll() is None, "the server stopped"
        try:
            return httpx.get(url)
        except httpx.TransportError:
            time.sleep(0.05)
    raise TimeoutError(url)


@pytest.fixture(scope="session")
def free_port():
    return _free_port


@pytest.fixture(scope="session")
def running():
    """Start a program that serves `url`, and stop it afterwards."""

    @contextmanager
    def start(command, url, **options):
        with subprocess.Popen(list(map(str, command)), **options) as process:
            try:
                _wait(url, process)
                yield process
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="session")
def serving(running):
    @contextmanager
    def start(*arguments, **options):
        port = _free_port()
        url = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-m", "fewdims", "serve", "--port", port, *arguments]
        with (
            running(command, f"{url}/healthz", **options) as process,
            httpx.Client(base_url=url, timeout=120) as client,
        ):
            client.process, client.url = process, url
            yield client

    return start


@pytest.fixture(scope="session")
def site(serving):
    with serving() as client:
        yield client


@pytest.fixture(scope="session")
def browser():
    program = _need(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def own_models(tmp_path_factory, people, save):
    """A small model folder with the domain `diaries`, of rank 39."""
    folder = tmp_path_factory.mktemp("own")
    source = save(folder / "corpus.csv", people(40))
    main(["fit", str(source), "--domain", "Diaries", "-o", str(folder / "lab"), "--quiet"])
    return folder / "lab"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, text_extra):
    """A local encoder with random weights and 32 dimensions."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 66}
    config = transformers.RobertaConfig(num_hidden_layers=2, num_attention_heads=2, **sizes)
    torch.manual_seed(0)
    transformers.RobertaModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def survey():
    """Embeddings and other columns as one frame, with an id unless `user_id` is None."""

    def make(vectors, **columns):
        frame = as_frame([f"p{i}" for i in range(len(vectors))], vectors, "dim")
        given = [pl.Series(name, values) for name, values in columns.items() if values is not None]
        return frame.with_columns(given).drop(name for name in columns if columns[name] is None)

    return make


@pytest.fixture(scope="session")
def signal():
    """A score with a deviation of one that the embeddings predict fully."""
    basis = fewdims.load("personality", k=16)
    return lambda X, which=1: basis.transform(X)[:, which] / np.sqrt(basis.variance[which])


@pytest.fixture(scope="session")
def evaluate():
    """`fewdims.evaluate`, quietly."""
    return partial(fewdims.evaluate, domain="personality", quiet=True)
