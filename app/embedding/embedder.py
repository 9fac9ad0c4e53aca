"""From each person's messages to one vector."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..choices import PRECISIONS
from ..errors import InputError
from ..progress import Advance, Progress, tracking
from . import engines, hub
from .cache import Cache
from .encoder import Encoder, recipe
from .pieces import as_typed

# Messages are sorted by length within blocks of this size.
_BLOCK_CHARACTERS, _BLOCK_MESSAGES = 400_000, 10_000
_SAVE_SECONDS = 2


class TextEmbedder:
    """One way to embed: an encoder, a layer and an arithmetic, here or on a Dask cluster."""

    def __init__(
        self,
        encoder: str | Encoder | None = None,
        layer: int | None = None,
        precision: str = "fast",
        cache: bool | str | Path = True,
        scheduler: str | None = None,
        progress: Progress = False,
    ) -> None:
        if precision not in PRECISIONS:
            raise InputError(f"The precision must be fast or exact, not '{precision}'.")
        self.encoder = engines.resolve(encoder, layer)
        self.width, self._progress = engines.width(self.encoder), progress
        self._cluster = None
        if scheduler:
            from .cluster import Cluster

            self._cluster = Cluster(scheduler, self.encoder, precision)
            self.arithmetic = self._cluster.arithmetic
        else:
            self.arithmetic = engines.choose_arithmetic(self.encoder, precision)
            hub.fetch_weights(self.encoder, progress)
        self._cache = Cache.of(cache, recipe(self.encoder, self.arithmetic))

    @property
    def packages(self) -> tuple[str, ...]:
        """Those whose versions belong in a record of the run."""
        return ("torch", "transformers") if engines.needs_torch(self.encoder) else ("onnxruntime",)

    def __call__(self, people: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """One row a person: the mean of their messages, or NaN if they have no usable text."""
        result = np.empty((len(people), self.width), np.float32)
        for row, vector in enumerate(self.stream(people)):
            result[row] = vector
        return result

    def stream(self, people: Sequence[Sequence[str]]) -> Iterator[NDArray[np.float32]]:
        """The same rows one at a time, in memory that does not grow with their number."""
        characters = sum(len(message) for person in people for message in person)
        with tracking("Embedding", characters, self._progress) as advance:
            vectors = (
                vector
                for block in self._blocks(people)
                for vector in self._embed_block(block, advance)
            )
            for person in people:
                total, count = np.zeros(self.width), 0
                for _ in person:
                    if (vector := next(vectors)) is not None:
                        total += vector
                        count += 1
                yield (total / count if count else total + np.nan).astype(np.float32)

    def _blocks(self, people: Sequence[Sequence[str]]) -> Iterator[list[str]]:
        block: list[str] = []
        size = 0
        for message in (message for person in people for message in person):
            block.append(message)
            size += len(message)
            workers = self._cluster.workers if self._cluster else 1
            if size >= _BLOCK_CHARACTERS * workers or len(block) >= _BLOCK_MESSAGES * workers:
                yield block
                block, size = [], 0
        yield block

    def _embed_block(self, block: list[str], advance: Advance) -> list[NDArray[np.float32] | None]:
        messages = list(map(as_typed, block))
        distinct = [message for message in dict.fromkeys(messages) if message]
        known = self._cache.get(distinct) if self._cache else {}
        new = [message for message in distinct if message not in known]
        advance(sum(map(len, block)) - sum(map(len, new)))
        unsaved, due = dict[str, NDArray[np.float32]](), time.monotonic() + _SAVE_SECONDS
        try:
            for message, vector in self._embed_messages(new, advance) if new else ():
                known[message] = unsaved[message] = vector
                if self._cache and time.monotonic() > due:
                    self._cache.put(unsaved)
                    unsaved, due = {}, time.monotonic() + _SAVE_SECONDS
        finally:
            if self._cache and unsaved:
                self._cache.put(unsaved)
        return [known.get(message) for message in messages]

    def _embed_messages(
        self, messages: list[str], advance: Advance
    ) -> Iterator[tuple[str, NDArray[np.float32]]]:
        """Each message with its vector, as soon as its last piece is done."""
        split = engines.splitter(self.encoder).split(messages)
        owned = [(owner, piece) for owner, pieces in enumerate(split) for piece in pieces]
        owned.sort(key=lambda pair: -len(pair[1].ids))
        engine = self._cluster or engines.load_engine(self.encoder, self.arithmetic)
        totals, left = np.zeros((len(messages), self.width)), list(map(len, split))
        with closing(engine.sums([piece for _, piece in owned])) as batches:
            for (owner, _), row in zip(owned, chain.from_iterable(batches), strict=True):
                totals[owner] += row
                left[owner] -= 1
                if not left[owner]:
                    tokens = sum(piece.tokens for piece in split[owner])
                    yield messages[owner], (totals[owner] / tokens).astype(np.float32)
                advance(len(messages[owner]) // len(split[owner]))
