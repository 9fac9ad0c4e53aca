import os
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="module")
def analyzing(serving, tmp_path_factory):
    @contextmanager
    def start(*arguments, **options):
        folder = tmp_path_factory.mktemp("temporary")
        environment = os.environ | {"TMPDIR": str(folder), "FEWDIMS_CACHE": str(folder / "cache")}
        with serving("--analyze", *arguments, env=environment, **options) as client:
            client.kept = lambda: (
                {p.name for p in folder.rglob("*") if p.is_file() and p.suffix != ".onnx"}
                - {"lock"}
            )
            yield client

    return start


@pytest.fixture(scope="module")
def lab(analyzing):
    with analyzing("--max-megabytes", 8) as client:
        yield client
