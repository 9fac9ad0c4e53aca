"""Small tasks drawn from many classes, and the split of those classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..evaluation.learner import Rows

PARTS = ("train", "validation", "test")


@dataclass(frozen=True)
class Episode:
    examples: Rows
    labels: Rows
    queries: Rows
    truth: Rows


@dataclass(frozen=True)
class Episodes:
    """`classes` has the rows of each class. Each needs more than `shots` of them."""

    classes: Sequence[Rows]
    ways: int
    shots: int

    @property
    def width(self) -> int:
        return min(self.ways, len(self.classes))

    def draw(self, random: np.random.Generator, queries: int) -> Episode:
        chosen = [self.classes[c] for c in random.choice(len(self.classes), self.width, False)]
        # Equal numbers, so that chance is one in `width` whatever the classes' sizes.
        queries = min(queries, min(map(len, chosen)) - self.shots)
        drawn = np.array([random.choice(rows, self.shots + queries, False) for rows in chosen])
        labels = np.broadcast_to(np.arange(self.width)[:, None], drawn.shape)
        return Episode(
            *(part[:, : self.shots].flatten() for part in (drawn, labels)),
            *(part[:, self.shots :].flatten() for part in (drawn, labels)),
        )


def parse_shares(text: str) -> list[int]:
    shares = [part.strip().removesuffix("%") for part in text.split("/")]
    if len(shares) != 3 or not all(s.isdecimal() and len(s) < 6 and int(s) for s in shares):
        raise InputError(f"The shares are three whole numbers, such as 50/20/30, not '{text}'.")
    return list(map(int, shares))


def share_out(classes: int, shares: Sequence[int], seed: int) -> list[str]:
    """A part for each class. Each part gets at least two, as an episode needs."""
    counts = [2] * len(PARTS)
    for _ in range(classes - sum(counts)):
        counts[int(np.argmax(classes * np.array(shares) / sum(shares) - counts))] += 1
    return list(np.random.default_rng(seed).permutation(np.repeat(PARTS, counts)[:classes]))
