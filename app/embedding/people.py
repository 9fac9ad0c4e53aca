"""From each person's messages to one vector."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, require_extra
from ..progress import Advance, Progress, tracking

require_extra("text")

from . import engines, hub  # noqa: E402
from .cache import Cache  # noqa: E402
from .encoder import PRECISIONS, ROBERTA, WIDTH, Encoder  # noqa: E402
from .int8 import CALIBRATION  # noqa: E402
from .pieces import as_typed, splitter  # noqa: E402

# Work is saved to the cache after this many characters: some ten seconds on two cores.
BLOCK_CHARACTERS = 400_000
_BLOCK_MESSAGES = 10_000
_RECIPE_VERSION = 1  # raise it when a change to the code changes any vector


class Embedding:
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
        self.encoder = hub.resolve(encoder, layer)
        self._progress = progress
        self._cluster = None
        if scheduler:
            from .cluster import Cluster

            self._cluster = Cluster(scheduler, self.encoder, precision)
            self.arithmetic = self._cluster.arithmetic
        else:
            self.arithmetic = engines.choose_arithmetic(self.encoder, precision)
        recipe = [_RECIPE_VERSION, self.encoder.revision, self.encoder.layer, self.arithmetic]
        if self.arithmetic == "int8":
            recipe.append(hashlib.sha256(CALIBRATION.read_bytes()).hexdigest())
        self._cache = Cache.of(cache, repr(recipe))

    @cached_property
    def width(self) -> int:
        if self.encoder == ROBERTA:
            return WIDTH
        from .plain import configuration

        return int(configuration(self.encoder).hidden_size)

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
            if size >= BLOCK_CHARACTERS * workers or len(block) >= _BLOCK_MESSAGES * workers:
                yield block
                block, size = [], 0
        yield block

    def _embed_block(self, block: list[str], advance: Advance) -> list[NDArray[np.float32] | None]:
        messages = list(map(as_typed, block))
        distinct = [message for message in dict.fromkeys(messages) if message]
        known = self._cache.get(distinct) if self._cache else {}
        new = [message for message in distinct if message not in known]
        advance(sum(map(len, block)) - sum(map(len, new)))
        if new:
            computed = self._embed_messages(new, advance)
            if self._cache:
                self._cache.put(computed)
            known |= computed
        return [known.get(message) for message in messages]

    def _embed_messages(
        self, messages: list[str], advance: Advance
    ) -> dict[str, NDArray[np.float32]]:
        split = splitter(self.encoder).split(messages)
        owned = [(owner, piece) for owner, pieces in enumerate(split) for piece in pieces]
        owned.sort(key=lambda pair: -len(pair[1].ids))
        engine = self._cluster or engines.load_engine(self.encoder, self.arithmetic)
        rows = (row for batch in engine.sums([piece for _, piece in owned]) for row in batch)
        totals = np.zeros((len(messages), self.width))
        for (owner, _), row in zip(owned, rows, strict=True):
            totals[owner] += row
            advance(len(messages[owner]) // len(split[owner]))
        return {
            message: (total / sum(piece.tokens for piece in pieces)).astype(np.float32)
            for message, total, pieces in zip(messages, totals, split, strict=True)
            if pieces
        }
