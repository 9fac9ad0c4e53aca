"""The schema of a release's `manifest.json`."""

import hashlib
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, PositiveInt

from ..embedding.encoder import Encoder

MANIFEST = "manifest.json"
FINGERPRINT = "fingerprint.npy"
CHECKSUMS = "SHA256SUMS"
SKETCHES = "guiding-people.npz"  # beside a release, and never published
EVIDENCE = "evidence.json"
# Names end up in paths, URLs, headers and shell commands.
NAME = r"^[a-z0-9][a-z0-9-]{0,62}$"
Name = Annotated[str, Field(pattern=NAME)]
FileName = Annotated[str, Field(pattern=r"^[a-z0-9-]+\.[a-z]+$")]


class Checksum(BaseModel, frozen=True):
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    bytes: int

    @classmethod
    def of(cls, content: "Content") -> Self:
        return cls(sha256=hashlib.sha256(content).hexdigest(), bytes=len(content))


Content = bytes


class Corpus(BaseModel, frozen=True):
    name: str
    title: str = ""
    credit: str = ""
    terms: str = ""
    note: str = ""
    people: int = 0
    outcomes: list[str] = []


class Validity(BaseModel, frozen=True):
    """Pearson r with an outcome in a corpus that had no part in the construct."""

    corpus: str
    outcome: str
    people: int
    r: float
    low: float
    high: float


class Construct(BaseModel, frozen=True):
    name: str
    validity: list[Validity]
    correlations: dict[str, float]  # with the other rows, in the first of those corpora


class Entry(BaseModel, frozen=True):
    """One fitted model. `downloads` is empty if it is not one matrix."""

    domain: Name
    method: Literal["pca", "guided", "named", "fa", "nmf", "autoencoder"]
    people: int
    corpora: list[Corpus]
    sizes: list[PositiveInt] = Field(min_length=1)
    basis: Checksum
    downloads: dict[FileName, Checksum]
    constructs: list[Construct] = []  # one for each row of a named matrix

    @property
    def basis_file(self) -> str:
        return f"{self.domain}/{self.method}-basis.npz"


class Manifest(BaseModel, frozen=True):
    format: Literal[1] = 1
    release: Name
    extends: Name | None = None  # an earlier release, whose other methods belong to this one too
    encoder: Encoder
    arithmetic: str
    terms: str
    fingerprint: Checksum | None
    models: list[Entry] = Field(min_length=1)

    def stored(self) -> dict[str, Checksum]:
        """The files that a model folder holds, by path within the release."""
        files = {entry.basis_file: entry.basis for entry in self.models}
        return files | ({FINGERPRINT: self.fingerprint} if self.fingerprint else {})


def permanent_path(release: str, path: str) -> str:
    """Where a release's file lies on a site, a mirror or a bucket."""
    return f"models/{release}/{path}"
