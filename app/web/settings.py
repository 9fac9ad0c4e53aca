"""What an operator can set."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from ..errors import InputError


def clean_url(url: str, option: str) -> str:
    """These go into pages and shell snippets, so only plain addresses pass."""
    try:
        parts = urlsplit(url)
        plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        plain = False
    if not plain or quote(url, safe=":/[]%") != url:
        raise InputError(
            f"{option} must be a plain address such as https://example.org/fewdims, not {url!r}."
        )
    return url.rstrip("/")


@dataclass(frozen=True)
class Settings:
    models: str | None = None
    base_url: str | None = None
    download_url: str | None = None
    max_people: int = 50_000
    max_megabytes: int = 1000
    access_log: bool = False
    analyze: bool = False
    keep_minutes: float = 1440

    def __post_init__(self) -> None:
        for name in ("base_url", "download_url"):
            if url := getattr(self, name):
                object.__setattr__(self, name, clean_url(url, f"--{name.replace('_', '-')}"))
