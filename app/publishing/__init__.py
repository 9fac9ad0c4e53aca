"""Copying releases to where they are served from."""

from pathlib import Path

from ..errors import InputError
from ..progress import Say
from ..registry.catalogue import Catalogue
from ..web.settings import clean_url
from .releases import publish_release


def publish(catalogue: Catalogue, target: str, base_url: str | None, say: Say) -> None:
    if target.startswith("s3://"):
        from ..registry.s3 import Bucket

        bucket = Bucket(target)
        for release in catalogue.releases.values():
            publish_release(release, bucket, say)
    elif "://" in target:
        raise InputError(f"Cannot publish to {target}. Give a folder, or s3://BUCKET/PREFIX.")
    else:
        from .mirror import write_mirror

        write_mirror(catalogue, Path(target), base_url and clean_url(base_url, "--base-url"), say)
