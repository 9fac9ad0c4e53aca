"""The jobs `embed` and `reduce`."""

from pathlib import Path
from typing import Any

from ..progress import Say
from ..registry.catalogue import Catalogue, Choice, Wanted
from ..tables.messages import Messages
from ..tables.output import check_output, write_people
from ..tables.people import read_people
from ..tables.source import Source
from .inputs import Options, describe, embed, embeddings_for


def model_record(choice: Choice) -> dict[str, Any]:
    npz = choice.downloads().get("npz")
    checksums = {"basis_sha256": choice.model.entry.basis.sha256}
    return choice.record() | checksums | ({"npz_sha256": npz[1].sha256} if npz else {})


def embed_file(source: Source, output: Path, options: Options, say: Say) -> None:
    check_output(output, source.path)
    people = read_people(source)
    if not isinstance(people, Messages):
        raise source.error("it already holds embeddings. fewdims reduce takes it as it is.")
    describe(people, source, say)
    result, origin = embed(people, options)
    record = origin.record(source, result.ids, result.usable) | {"id_column": people.id_column}
    write_people(output, result.ids, result.vectors, "embeddings", record)
    say(f"Wrote {output}: {len(result.ids):,} people, embedded by {origin.encoder}.")


def reduce_file(
    source: Source, output: Path, catalogue: Catalogue, wanted: Wanted, options: Options, say: Say
) -> dict[str, Any]:
    """Return the record that is written beside the features."""
    check_output(output, source.path)
    wanted.choose(catalogue, 1)  # a mistyped domain need not wait for the file
    people = read_people(source)
    describe(people, source, say)
    choice = wanted.choose(catalogue, sum(people.usable))
    if wanted.samples is None and wanted.k is None:
        say(f"Taking all {sum(people.usable):,} as labelled; if fewer are, pass --samples.")
    say(f"Using k = {choice.k} of {choice.model}. {choice.reason}")
    reduction = choice.reduction()
    embeddings, origin = embeddings_for(choice.model, people, source, options)
    features = reduction.transform(embeddings.vectors, name=str(source))
    record = origin.record(source, people.ids, embeddings.usable) | {"model": model_record(choice)}
    write_people(output, people.ids, features, "features", record)
    advice = " Do not standardise them again." if choice.model.entry.method == "pca" else ""
    say(f"Wrote {output}: {len(people.ids):,} people, {choice.k} features.{advice}")
    return record
