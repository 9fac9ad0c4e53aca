"""The record of how embeddings were made."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..embedding.encoder import Encoder
from ..tables.output import read_record
from ..tables.source import Source

if TYPE_CHECKING:
    from ..embedding.people import Embedding


@dataclass
class Origin:
    """How embeddings were made. Those from another program say nothing."""

    encoder: Encoder | None = None
    arithmetic: str = "unknown"
    versions: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def of(embedding: "Embedding") -> "Origin":
        return Origin(embedding.encoder, embedding.arithmetic, versions(*embedding.packages))

    @staticmethod
    def beside(source: Source) -> "Origin":
        with suppress(KeyError, TypeError):
            record = read_record(source.path)
            return Origin(Encoder(**record["encoder"]), str(record["arithmetic"]))
        return Origin()

    def record(self, source: Source, ids: list[str], usable: list[bool]) -> dict[str, Any]:
        return {
            "input": source.name,
            "people": len(ids),
            "without_text": [name for name, used in zip(ids, usable, strict=True) if not used],
            "encoder": self.encoder and asdict(self.encoder),
            "arithmetic": self.arithmetic,
            "versions": versions("numpy") | self.versions,
        }


def versions(*packages: str) -> dict[str, str]:
    found = {"fewdims": __version__}
    for package in packages:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found
