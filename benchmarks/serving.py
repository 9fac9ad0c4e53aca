"""The service under wrk, beside Starlette's StaticFiles, an empty FastAPI route and nginx.

Needs wrk and nginx. Every server is started here, on loopback, with one worker.
"""

import argparse
import asyncio
import hashlib
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
from fastapi import FastAPI, Response
from measuring import FEWDIMS, header
from starlette.staticfiles import StaticFiles

NGINX = """daemon off; worker_processes 1; pid {0}/pid; error_log {0}/errors; events {{}}
http {{ access_log off; sendfile on; keepalive_requests 1000000;
  server {{ listen 127.0.0.1:{1}; root {0}; }} }}"""
# Each request asks for another sample size, so that no stored answer can be given twice.
VARIED = """n = 0
request = function() n = n % 20000 + 1; return wrk.format(nil, wrk.path .. n) end"""


def static_app():
    return StaticFiles(directory=os.environ["BENCHMARK_FILES"])


def empty_app():
    app = FastAPI()

    @app.get("/")
    async def nothing():
        return Response()

    return app


def start(stack, command_for):
    """The server's address, its process, and the seconds until it answered."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    began = time.perf_counter()
    process = stack.enter_context(subprocess.Popen(command_for(port), stderr=subprocess.DEVNULL))
    stack.callback(process.terminate)
    for _ in range(3000):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"http://127.0.0.1:{port}", process, time.perf_counter() - began
        time.sleep(0.01)
    raise TimeoutError(command_for(port))


def peer(factory):
    here = str(Path(__file__).parent)
    options = ["--app-dir", here, "--factory", f"serving:{factory}", "--no-access-log", "--port"]
    return lambda port: [sys.executable, "-m", "uvicorn", *options, str(port)]


def rate(url, *options):
    run = ["wrk", "-t1", "-c32", "-d3s", *map(str, options), url]
    report = subprocess.check_output(run, text=True)
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])


def rates(stack, ours, folder):
    def nginx_command(port):
        (folder / "nginx.conf").write_text(NGINX.format(folder, port))
        return ["nginx", "-c", folder / "nginx.conf"]

    os.environ["BENCHMARK_FILES"] = str(folder)
    folder.chmod(0o755)
    static, empty, nginx = (
        start(stack, command)[0]
        for command in (peer("static_app"), peer("empty_app"), nginx_command)
    )
    (folder / "varied.lua").write_text(VARIED)
    paths = {f"k = {k}": f"/models/v1/personality/pca-{k}.npy" for k in (16, 64, 768)}
    paths |= {"recommend": "/api/v1/recommend", "result page": "/"}
    header(["Requests a second", "fewdims", "Peer", "Ratio", "nginx"])
    for number, (label, path) in enumerate(paths.items()):
        download = path.startswith("/models")
        url = ours + path + ("" if download else "?domain=personality&samples=")
        (folder / str(number)).write_bytes(httpx.get(url + ("" if download else "200")).content)
        mine = rate(url) if download else rate(url, "-s", folder / "varied.lua")
        theirs = rate(f"{static}/{number}" if download else empty)
        name = "`StaticFiles`" if download else "empty route"
        print(
            f"| {label} | {mine:,.0f} | {theirs:,.0f} ({name}) | {mine / theirs:.1f}× "
            f"| {rate(f'{nginx}/{number}'):,.0f} |"
        )


async def soak(url, process, duration):
    """1,000 connections fetch from all the files. A fifth of them read slowly."""
    sums = [line.split() for line in httpx.get(f"{url}/models/v1/SHA256SUMS").text.splitlines()]
    end, counts = time.monotonic() + duration, {"right": 0, "wrong": 0, "errors": 0}

    async def client(number):
        chance, slow = random.Random(number), number % 5 == 0
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(url).port)
        while time.monotonic() < end:
            checksum, path = chance.choice(sums)
            writer.write(f"GET /models/v1/{path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            left, digest = int(re.search(rb"content-length: (\d+)", head)[1]), hashlib.sha256()
            while left:
                digest.update(chunk := await reader.readexactly(min(left, 2**16)))
                left -= len(chunk)
                if slow and time.monotonic() < end:
                    await asyncio.sleep(0.2)
            counts["right" if digest.hexdigest() == checksum else "wrong"] += 1
        writer.close()

    results = await asyncio.gather(*map(client, range(1000)), return_exceptions=True)
    counts["errors"] = len(failures := [result for result in results if result])
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
    print(
        f"\n1,000 connections for {duration} s: {counts}, peak {peak / 1000:.0f} MB", *failures[:1]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=int, default=60, help="seconds with 1,000 connections")
    given = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        address, server, took = start(stack, lambda port: [FEWDIMS, "serve", "--port", str(port)])
        print(f"Started in {took:.2f} s\n")
        rates(stack, address, scratch)
        asyncio.run(asyncio.wait_for(soak(address, server, given.soak), given.soak + 120))
