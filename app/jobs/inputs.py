"""Getting embeddings from a file of either kind."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..embedding.encoder import Encoder
from ..errors import InputError
from ..progress import Progress, Say
from ..registry.release import Model
from ..tables.embeddings import Embeddings
from ..tables.messages import Messages
from ..tables.outcomes import Outcomes, read_outcomes
from ..tables.source import Source
from .origin import Origin

if TYPE_CHECKING:
    from ..embedding.people import Embedding


@dataclass(frozen=True)
class Options:
    """How to embed, if the input is texts."""

    encoder: str | None = None
    layer: int | None = None
    precision: str = "fast"
    cache: bool | str | Path = True
    scheduler: str | None = None
    progress: Progress = False

    def embedding(self, wanted: Encoder | None = None) -> "Embedding":
        """By the encoder that a model was fitted on, if one is `wanted`."""
        from ..embedding.people import Embedding

        options = dict(vars(self))
        if wanted and self.encoder is None:
            options["encoder"] = wanted if self.layer is None else wanted.name
        embedding = Embedding(**options)
        if wanted:
            _check_encoder(embedding.encoder, wanted)
        return embedding


@dataclass(frozen=True)
class Labels:
    """A table of outcomes, with what the user has said about its values."""

    source: Source
    categorical: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def read(self, people: Messages | Embeddings, say: Say) -> Outcomes:
        read = read_outcomes(self.source, people, self.categorical, self.missing)
        for note in read.notes:
            say(note)
        return read


def _check_encoder(found: Encoder, wanted: Encoder) -> None:
    if wanted.same_as(found):
        return
    raise InputError(
        f"The model was fitted on {wanted} (revision {wanted.revision[:8]}), and would give wrong "
        f"features for {found} (revision {found.revision[:8]}). Leave out --encoder and --layer, "
        "or fit a model for that encoder with fewdims fit."
    )


def describe(people: Messages | Embeddings, source: Source, say: Say) -> None:
    who = "1 person" if len(people.ids) == 1 else f"{len(people.ids):,} people"
    say(f"Read {who} from {source} ({people.layout}).")
    empty = [name for name, used in zip(people.ids, people.usable, strict=True) if not used]
    if len(empty) == len(people.ids):
        raise source.error("nobody in it has any usable text.")
    if empty:
        shown = ", ".join(map(repr, empty[:10])) + (" and others" if len(empty) > 10 else "")
        say(f"{len(empty):,} with no usable text, and so an empty row: {shown}.")


def embed(
    people: Messages, options: Options, wanted: Encoder | None = None
) -> tuple[Embeddings, Origin]:
    embedding = options.embedding(wanted)
    return Embeddings(people.ids, embedding(people.people), people.id_column), Origin.of(embedding)


def embeddings_for(
    model: Model, people: Messages | Embeddings, source: Source, options: Options
) -> tuple[Embeddings, Origin]:
    """Embeddings of the kind that `model` was fitted on."""
    wanted = model.release.manifest.encoder
    if isinstance(people, Messages):
        return embed(people, options, wanted)
    origin = Origin.beside(source)
    if model.release.fingerprint:  # the numbers decide, whatever a file beside them says
        return people, origin if origin.encoder == wanted else Origin(wanted)
    if not origin.encoder:
        raise source.error(
            f"nothing shows that these embeddings come from {wanted}. Give the texts, or keep "
            "the .json file that fewdims embed wrote beside them."
        )
    _check_encoder(origin.encoder, wanted)
    return people, origin
