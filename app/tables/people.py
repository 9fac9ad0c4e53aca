"""Opening a file that holds either texts or embeddings."""

from collections.abc import Iterator
from dataclasses import replace

from . import embeddings
from .embeddings import Embeddings
from .messages import Messages, read_folder, read_messages
from .output import read_record
from .readers import suffix
from .source import Source
from .table import Table, open_table


def _open(source: Source) -> Table | Iterator[Embeddings]:
    if suffix(source) in (".npy", ".npz"):
        return embeddings.read_numpy(source)
    if found := embeddings.read_json_object(source):
        return iter([found])
    table = open_table(source)
    if embeddings.holds_embeddings(table) and not source.columns:
        return embeddings.read_table(table)
    return table


def open_embeddings(source: Source) -> Iterator[Embeddings]:
    if isinstance(opened := _open(source), Table):
        raise source.error(
            "it holds no embeddings: no columns such as dim0 to dim767 or Dim1 to Dim768, and no "
            "DLATK feature table. Texts are embedded on your own machine, with fewdims embed."
        )
    return opened


def open_people(source: Source) -> Messages | Iterator[Embeddings]:
    """Texts come whole; embeddings come in blocks, since they can outgrow memory."""
    if source.path.is_dir():
        return read_folder(source)
    return read_messages(opened) if isinstance(opened := _open(source), Table) else opened


def read_people(source: Source) -> Messages | Embeddings:
    people = open_people(source)
    if isinstance(people, Messages):
        return people
    joined = Embeddings.join(people)
    # Row numbers that `embed` wrote must not be matched to another file's ids of 1, 2, 3.
    if read_record(source.path).get("id_column", "") is None and not source.id_column:
        return replace(joined, id_column=None)
    return joined
