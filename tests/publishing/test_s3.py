"""Against a real SeaweedFS on loopback, which `.ci/run` starts."""

import contextlib
import os
import secrets
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import boto3
import httpx
import pytest

import fewdims
from fewdims.errors import InputError
from fewdims.registry.s3 import Bucket

FILE = "models/own1/diaries/pca-16.npy"


@pytest.fixture
def s3(need, monkeypatch):
    endpoint = need(os.environ.get("TEST_S3_ENDPOINT"), "an S3 server at TEST_S3_ENDPOINT")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "ENDPOINT_URL": endpoint,
        "ACCESS_KEY_ID": os.environ["TEST_S3_KEY"],
        "SECRET_ACCESS_KEY": os.environ["TEST_S3_SECRET"],
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": os.devnull,
        "SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    bucket = boto3.Session().resource("s3").Bucket("fewdims-tests")
    if bucket.creation_date is None:
        bucket.create()
    bucket.prefix = secrets.token_hex(4)
    bucket.url = f"s3://{bucket.name}/{bucket.prefix}"
    bucket.public = f"{endpoint}/{bucket.name}/{bucket.prefix}"
    return bucket


def test_publish_and_serve(s3, cli, own_models, serving):
    # Keys that sort first, so that the release is on the listing's second page.
    keys = [f"{s3.prefix}/models/a{number}/x" for number in range(1010)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: s3.meta.client.put_object(Bucket=s3.name, Key=key), keys))
    assert "13 files written" in cli("publish", s3.url, "--models", own_models)
    assert "0 files written" in cli("publish", s3.url, "--models", own_models)
    stored = httpx.get(f"{s3.public}/{FILE}")
    with serving("--models", s3.url) as client:
        served = client.get(f"/{FILE}")
    assert served.content == stored.content
    for name in ("content-type", "cache-control", "content-disposition"):
        assert served.headers[name] == stored.headers[name]
    assert fewdims.load(f"{s3.public}/{FILE}").k == 16
    with pytest.raises(InputError, match="Precondition"):
        Bucket(s3.url).write("own1", "diaries/pca-16.npy", b"a racing publisher's")


def test_a_crash_publishes_nothing_and_can_be_resumed(s3, cli, own_models, monkeypatch):
    write = Bucket.write

    def failing(self, release, path, content):
        if path.endswith("32.csv"):
            raise OSError("the network went")
        write(self, release, path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Bucket, "write", failing)
        cli("publish", s3.url, "--models", own_models, status=2)
    assert Bucket(s3.url).releases() == []
    assert " 0 already there" not in cli("publish", s3.url, "--models", own_models)
    assert fewdims.load("diaries", k=32, models=s3.url).k == 32


@pytest.mark.parametrize("path", [FILE, "models/own1/diaries/pca-basis.npz"])
def test_a_corrupt_object(s3, cli, own_models, path):
    cli("publish", s3.url, "--models", own_models)
    s3.put_object(Key=f"{s3.prefix}/{path}", Body=b"corrupt")
    refusal = cli("serve", "--models", s3.url, "--download-url", s3.public, "--port", 0, status=2)
    assert f"{path} is damaged" in refusal
    assert "never changes" in cli("publish", s3.url, "--models", own_models, status=2)
    assert httpx.get(f"{s3.public}/{path}").content == b"corrupt"


def test_a_wrong_key(s3, cli, own_models, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    for command in (["publish", s3.url, "--models", own_models], ["serve", "--models", s3.url]):
        message = cli(*command, status=2)
        assert ("the keys" in message, "not-the-secret" in message) == (True, False)


@contextlib.contextmanager
def relay(port):
    """A way to the store that is cut on leaving, as if the store had gone down."""
    listener = socket.create_server(("127.0.0.1", 0))
    sockets = [listener]

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while chunk := source.recv(65536):
                sink.sendall(chunk)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                sockets.extend(pair)
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    for each in sockets:
        with contextlib.suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)


def test_downloads_go_on_when_the_store_goes_down(s3, cli, own_models, serving, monkeypatch):
    cli("publish", s3.url, "--models", own_models)
    with contextlib.ExitStack() as stack:
        with relay(urlsplit(s3.public).port) as endpoint:
            monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
            client = stack.enter_context(serving("--models", s3.url, "--download-url", s3.public))
            assert client.get(f"/{FILE}").headers["location"] == f"{s3.public}/{FILE}"
        for _ in range(300):
            if not (answer := client.get(f"/{FILE}")).is_redirect:
                break
            time.sleep(0.1)
        assert answer.content == httpx.get(f"{s3.public}/{FILE}").content
