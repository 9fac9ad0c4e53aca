"""Every URL that the service or a mirror gives out."""

import ipaddress
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlencode, urlsplit

from ..registry.manifest import permanent_path
from ..registry.release import Model

_OWN_MACHINE = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?")
_NUMERIC_HOST = re.compile(r"([0-9.]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
ANALYZE = "analyze"
UNKNOWN_SITE = "SITE-ADDRESS"  # a mirror's script puts its real address in its place


def is_own_host(host: str, base_url: str | None) -> bool:
    """Whether a Host header is one that another site cannot have pointed at this machine."""
    named = base_url and host.lower() == urlsplit(base_url).netloc.lower()
    return bool(named or _OWN_MACHINE.fullmatch(host) or _NUMERIC_HOST.fullmatch(host))


def is_private(path: str) -> bool:
    return f"{path}/".startswith(f"/{ANALYZE}/")


def _is_public(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host.rstrip(".") and not host.endswith((".localhost", ".local"))


@dataclass(frozen=True)
class Urls:
    """`root` starts the links within pages, and `site` those that are copied elsewhere."""

    root: str
    site: str
    citable: bool = False
    static: bool = False

    @staticmethod
    @lru_cache(maxsize=64)
    def served(base_url: str | None, host: str, server: tuple[str, int]) -> "Urls":
        """The Host header is believed only if it names the visitor's own machine."""
        if base_url:
            return Urls(f"{urlsplit(base_url).path}/", base_url, _is_public(base_url))
        if not _OWN_MACHINE.fullmatch(host):
            host = f"[{server[0]}]:{server[1]}" if ":" in server[0] else f"{server[0]}:{server[1]}"
        return Urls("/", f"http://{host}")

    @staticmethod
    def mirrored(base_url: str | None, path: str) -> "Urls":
        root = "../" * path.count("/") or "./"
        return Urls(root, base_url or UNKNOWN_SITE, bool(base_url and _is_public(base_url)), True)

    @property
    def known(self) -> bool:
        return self.site != UNKNOWN_SITE

    def link(self, path: str = "") -> str:
        return self.root + path

    def absolute(self, path: str = "") -> str:
        return f"{self.site}/{path}"

    @staticmethod
    def file(model: Model, name: str) -> str:
        return permanent_path(model.release.name, f"{model.entry.domain}/{name}")

    @staticmethod
    def card(model: Model) -> str:
        return Urls.file(model, "")

    def result(
        self,
        model: Model,
        samples: int | str | None = None,
        k: int | None = None,
        newest: bool = True,
    ) -> str:
        entry = model.entry
        if self.static:
            size = f"k{k or entry.sizes[0]}" if k or samples is None else f"n{samples}"
            return f"results/{model.release.name}/{entry.domain}/{entry.method}-{size}/"
        query = {
            "domain": entry.domain,
            "samples": samples,
            "k": k,
            "method": None if entry.method == "pca" else entry.method,
            "release": None if newest else model.release.name,
        }
        return "?" + urlencode({name: value for name, value in query.items() if value})
