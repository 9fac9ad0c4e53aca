"""Releases in an S3 bucket, under the same paths as their permanent links."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from ..errors import InputError
from .headers import headers_for
from .manifest import MANIFEST, Checksum, permanent_path


class Bucket:
    """Keys, region and endpoint come from the usual AWS settings, such as AWS_ENDPOINT_URL."""

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._name, _, prefix = self._url.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        config = Config(connect_timeout=3, read_timeout=20, retries={"total_max_attempts": 3})
        with self._errors(url):
            self._client = boto3.Session().client("s3", config=config)

    @contextmanager
    def _errors(self, where: str) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            raise InputError(
                f"Cannot use {where}: {error}. Check the bucket, the keys and AWS_ENDPOINT_URL."
            ) from error

    def _key(self, release: str, path: str) -> str:
        return self._prefix + permanent_path(release, path)

    def where(self, release: str, path: str) -> str:
        return f"{self._url}/{permanent_path(release, path)}"

    def releases(self) -> list[str]:
        """Only finished ones: the manifest is written last."""
        start = self._key("", "").removesuffix("/")
        with self._errors(self._url):
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._name, Prefix=start
            )
            keys = [item["Key"] for page in pages for item in page.get("Contents", ())]
        paths = (key.removeprefix(start).partition("/") for key in keys)
        return [release for release, _, path in paths if path == MANIFEST]

    def read(self, release: str, path: str) -> bytes | None:
        with self._errors(self.where(release, path)):
            try:
                found = self._client.get_object(Bucket=self._name, Key=self._key(release, path))
            except self._client.exceptions.NoSuchKey:
                return None
            return bytes(found["Body"].read())

    def write(self, release: str, path: str, content: bytes, permanent: bool = True) -> None:
        checksum = Checksum.of(content)
        headers = headers_for(release, path, checksum)
        del headers["Repr-Digest"]  # S3 keeps no such header; it has a checksum of its own
        options = {name.replace("-", ""): value for name, value in headers.items()}
        # With IfNoneMatch the store itself refuses, even if two publishers race.
        options |= {"IfNoneMatch": "*"} if permanent else {"CacheControl": "no-cache"}
        with self._errors(self.where(release, path)):
            try:
                self._client.put_object(
                    Bucket=self._name,
                    Key=self._key(release, path),
                    Body=content,
                    ChecksumSHA256=base64.b64encode(bytes.fromhex(checksum.sha256)).decode(),
                    Metadata={"sha256": checksum.sha256},
                    **options,
                )
            except ClientError:
                # A retry, or another publisher, may have put the same bytes there first.
                if self.read(release, path) != content:
                    raise
