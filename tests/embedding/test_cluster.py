import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from importlib.util import find_spec

import numpy as np

import fewdims


def test_a_worker_dies_mid_run(need, free_port, monkeypatch):
    need(find_spec("distributed"), "the dask extra")
    from distributed import Client

    from fewdims.embedding import cluster

    monkeypatch.setattr(cluster, "_TASK_TOKENS", 100)
    texts = [f"Person {i} wrote about day {i * 7} at some length." for i in range(300)]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *local])
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--no-nanny", "--name", name) for name in "ab"]
        client = stack.enter_context(Client(address, timeout=60))
        client.wait_for_workers(2, timeout=60)
        victim = next(k for k, v in client.scheduler_info()["workers"].items() if v["name"] == "a")

        def kill_when_busy():
            for _ in range(6000):
                if len(client.processing()[victim]) > 1:
                    return workers[0].kill()
                time.sleep(0.01)
            return None

        (killer := threading.Thread(target=kill_when_busy)).start()
        found = fewdims.Embedder(cache=False, scheduler=address).transform(texts)
        killer.join()
        assert workers[0].wait(5) == -9
    wanted = fewdims.Embedder(cache=False).transform(texts)
    np.testing.assert_allclose(found, wanted, atol=1e-5)
