"""A study's embeddings, whether it has texts or came with them, and the record of their making."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..embedding.encoder import ROBERTA, Encoder
from ..embedding.language import language_notes
from ..errors import InputError, Remedy
from ..reduction.transform import Floats, Transform
from ..tables.study import Study
from ..version import __version__
from .feedback import Feedback

if TYPE_CHECKING:
    from ..embedding.embedder import TextEmbedder


@dataclass(frozen=True)
class Embedding:
    """How to embed, if the data are texts. The fields are the keywords of the same names."""

    encoder: str | None = None
    layer: int | None = None
    precision: str = "fast"
    cache: bool | str | Path = True
    scheduler: str | None = None


def text_embedder(
    embedding: Embedding, feedback: Feedback, wanted: Encoder | None = None
) -> "TextEmbedder":
    """By the encoder that a model was fitted on, if one is `wanted`."""
    from ..embedding.embedder import TextEmbedder  # a study of embeddings need not wait for this

    encoder: str | Encoder | None = embedding.encoder
    if wanted and encoder is None:
        # An Encoder has its own layer, so a layer that the user gave needs the bare name.
        encoder = wanted if embedding.layer is None else wanted.name
    embedder = TextEmbedder(
        encoder=encoder,
        layer=embedding.layer,
        precision=embedding.precision,
        cache=embedding.cache,
        scheduler=embedding.scheduler,
        progress=feedback.shown,
    )
    if wanted:
        _check_encoder(embedder.encoder, wanted)
    return embedder


def _check_encoder(found: Encoder, wanted: Encoder) -> None:
    if not wanted.same_as(found):
        raise InputError(
            f"The model was fitted on {wanted} (revision {wanted.revision[:8]}), and would give "
            f"wrong features for {found} (revision {found.revision[:8]}). Another encoder needs a "
            "model of its own, from fewdims fit.",
            Remedy("To use this model on texts", "encoder", ...),
        )


def versions(*packages: str) -> dict[str, str]:
    found = {"fewdims": __version__}
    for package in packages:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


@dataclass(frozen=True)
class Origin:
    """How embeddings were made. Those from another program say nothing."""

    encoder: Encoder | None = None
    arithmetic: str = "unknown"
    packages: Sequence[str] = ()

    @staticmethod
    def of(embedder: "TextEmbedder") -> "Origin":
        return Origin(embedder.encoder, embedder.arithmetic, embedder.packages)

    @staticmethod
    def recorded(record: dict[str, Any]) -> "Origin":
        with suppress(KeyError, TypeError):
            return Origin(Encoder(**record["encoder"]), str(record["arithmetic"]))
        return Origin()

    def record(self, name: str, people: int, without_text: list[str]) -> dict[str, Any]:
        return {
            "input": name,
            "people": people,
            "without_text": without_text,
            "encoder": self.encoder and asdict(self.encoder),
            "arithmetic": self.arithmetic,
            "versions": versions("numpy", *self.packages),
        }


def embeddings_for(
    study: Study,
    wanted: Encoder | None,
    embedding: Embedding,
    feedback: Feedback,
    basis: Transform | None = None,
    texts: list[list[str]] | None = None,
) -> tuple[Floats, dict[str, Any]]:
    """The study's embeddings by the `wanted` encoder, and their record.

    `basis` checks those that it came with. `texts` are embedded in place of its own.
    """
    notes: list[str] = []
    if study.texts is not None:
        embedder = text_embedder(embedding, feedback, wanted)
        if embedder.encoder == ROBERTA:
            notes = language_notes(study.texts)
        feedback.say(*notes)
        vectors = embedder(texts or study.texts)
        origin = Origin.of(embedder)
    elif study.embeddings is not None and wanted:
        vectors = study.embeddings
        origin = _origin_of_given(study, wanted, basis)
        if basis:
            basis.check(vectors, str(study.source))
    else:
        raise study.source.error("it already holds embeddings. fewdims reduce takes it as it is.")
    record = origin.record(study.source.name, len(study.ids), study.without_text)
    record["notes"] = notes
    return vectors, record


def _origin_of_given(study: Study, wanted: Encoder, basis: Transform | None) -> Origin:
    """What made the embeddings that a study came with. It must be the `wanted` encoder."""
    origin = Origin.recorded(study.record)
    if basis and basis.fingerprint:
        # The numbers themselves are checked, whatever a file beside them says.
        return origin if origin.encoder == wanted else Origin(wanted)
    if not origin.encoder:
        raise study.source.error(
            f"nothing shows that these embeddings come from {wanted}. Give the texts, or keep "
            "the .json file that fewdims embed wrote beside them."
        )
    _check_encoder(origin.encoder, wanted)
    return origin
