import os
import re
import shutil
import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import fewdims
from fewdims.embedding.engines import load_engine
from fewdims.embedding.int8 import rounded


@given(st.integers(0, 10**6), st.floats(1e-6, 1e3))
def test_no_processor_can_overflow(seed, size):
    weight = np.random.default_rng(seed).standard_t(2, (20, 64)).astype(np.float32) * size
    whole, scale = rounded(weight)
    assert np.abs(whole).max() <= 127
    assert 255 * np.abs(whole[:, ::2] + whole[:, 1::2]).max() < 2**15
    assert np.abs(whole - weight / scale[:, None]).max() <= 0.5


def test_a_damaged_model_is_converted_again(tmp_path, monkeypatch, texts):
    def embed():
        load_engine.cache_clear()
        return fewdims.Embedder(cache=False).transform(texts)

    monkeypatch.setenv("FEWDIMS_CACHE", str(tmp_path))
    before = embed()
    (model,) = tmp_path.iterdir()
    with model.open("r+b") as file:
        file.seek(-(10**7), os.SEEK_END)
        file.write(bytes(10**6))
    np.testing.assert_array_equal(embed(), before)
    assert list(tmp_path.iterdir()) == [model]


def test_a_run_opens_no_connection_and_needs_no_torch(tmp_path, need, root, texts):
    strace = need(shutil.which("strace"), "strace")
    fewdims.Embedder(cache=False).transform(texts)  # so that the weights are there
    unset = ("ORT_", "HF_HUB_OFFLINE", "CI")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(unset)}
    environment["FEWDIMS_CACHE"] = str(tmp_path / "cache")
    command = [strace, "-f", "-o", tmp_path / "trace", "-e", "trace=network,openat", sys.executable]
    command += ["-m", "fewdims", "embed", root / "app/example/model-written-diaries.csv"]
    subprocess.run([*command, "-o", tmp_path / "e.npz"], env=environment, check=True)
    trace = (tmp_path / "trace").read_text()
    assert "onnxruntime_pybind11_state" in trace
    assert not re.findall(r".*(?:AF_INET|connect\(|libtorch).*", trace)
