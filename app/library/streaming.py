"""A corpus's embeddings a block at a time, since they can outgrow memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from ..embedding.encoder import ROBERTA
from ..reduction.transform import Floats
from ..tables.output import read_record
from ..tables.source import Source
from ..tables.study import Study, stream_embeddings
from ..tables.table import Table, join, read_blocks
from .columns import Columns
from .datatypes import Data
from .embeddings import Embedding, Origin, text_embedder
from .feedback import Feedback
from .reading import locate
from .shipped import shipped_basis

_BLOCK_PEOPLE = 1024  # 3 MB of embeddings: little memory, yet enough for fast matrix products


@dataclass(frozen=True)
class Stream:
    """Embeddings with one row a person, and what made them. `blocks` can be gone through once."""

    source: Source
    blocks: Iterator[Floats]
    origin: Origin


def stream_study(study: Study, embedding: Embedding, feedback: Feedback) -> Stream:
    if study.embeddings is not None:
        return _checked(iter([study.embeddings]), study.source)
    embedder = text_embedder(embedding, feedback)
    rows = embedder.stream(study.texts or [])
    return Stream(study.source, _in_blocks(rows), Origin.of(embedder))


def stream_or_table(data: Data, columns: Columns) -> Stream | Table:
    """A stream if the file or frame holds embeddings. Texts are returned as one whole table."""
    source, frame = locate(data, columns.id_column, sheet=columns.sheet, encoding=columns.encoding)
    remaining = read_blocks(source, frame)
    first = next(remaining)
    tables = chain([first], remaining)
    if not first.holds_embeddings:
        return join(tables)
    return _checked(stream_embeddings(tables, columns.plan()), first.source)


def _in_blocks(rows: Iterator[Floats]) -> Iterator[Floats]:
    while block := list(islice(rows, _BLOCK_PEOPLE)):
        yield np.array(block)


def _checked(blocks: Iterator[Floats], source: Source) -> Stream:
    """Unless their record names another encoder, embeddings must have our fingerprint."""
    origin = Origin.recorded(read_record(source.path))
    if origin.encoder not in (None, ROBERTA):
        return Stream(source, blocks, origin)
    basis = shipped_basis()
    checked = (basis.check(block, str(source)) for block in blocks)
    return Stream(source, checked, replace(origin, encoder=ROBERTA))
