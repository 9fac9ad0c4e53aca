"""Rows that must share a fold, or a model would be tested on people that it has seen.

They are the rows of one person, and those of people who sent the same text, or nearly the same.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..reduction.transform import Floats
from .learner import Rows
from .sample import Sample

Pair = tuple[int, int]

# Distances are 1 − the cosine of standardised embeddings, so strangers lie about 1 apart.
_SAME = 0.02  # rounding, or another program, moves an embedding by about .005
# Two rows are near copies if they lie much closer to each other than either does to its fifth
# nearest (the ratio test of Lowe, 2004, International Journal of Computer Vision 60). In four
# corpora, this caught over nine in ten texts that were put in lower case, and all that had a
# sentence added. It also pairs a few in a hundred strangers, which costs nothing.
_NEIGHBOUR = 5
_CLOSER = 2 / 3
_LEAST_WORDS = 6  # many strangers start or end with the same few words
# Comparing all pairs grows with the square of the rows. Beyond this many, it is done on random
# axes.
_MANY_ROWS = 2500
_RANDOM_AXES = 192
_BLOCK_ROWS = 1024


def find_groups(sample: Sample) -> tuple[Rows | None, int]:
    """Each row's group, or None if all are independent; and how many people were joined to one.

    Two people are joined if at least half the rows of one of them are copies of the other's. A
    diary's short entries often recur among strangers, and one of those joins nobody.
    """
    pairs = set(_alike_embeddings(sample.embeddings))
    if sample.texts is not None:
        pairs.update(_alike_texts(sample.texts))
    persons = sample.persons.tolist()
    entries = Counter(persons)
    copied = {(row, persons[other]) for a, b in pairs for row, other in ((a, b), (b, a))}
    counts = Counter((persons[row], other) for row, other in copied)
    links = [(one, other) for (one, other), count in counts.items() if 2 * count >= entries[one]]
    joined = _connected(len(entries), links)

    # Groups are numbered by their first rows, so that the ids' spelling has no say in the folds.
    _, first_rows, groups = np.unique(
        joined[sample.persons], return_index=True, return_inverse=True
    )
    if len(first_rows) == len(sample):
        return None, 0
    return first_rows[groups], len(entries) - len(first_rows)


def _alike_embeddings(embeddings: Floats) -> Iterator[Pair]:
    spread = embeddings.std(0)
    Z = ((embeddings - embeddings.mean(0)) / np.where(spread > 0, spread, 1)).astype(np.float32)
    if len(Z) > _MANY_ROWS:
        Z = Z @ np.random.default_rng(0).standard_normal((Z.shape[1], _RANDOM_AXES), np.float32)
    Z /= np.maximum(np.linalg.norm(Z, axis=1, keepdims=True), 1e-30)

    nearest = []  # each row itself, and its five nearest
    distances = []
    for start in range(0, len(Z), _BLOCK_ROWS):
        block = 1 - Z[start : start + _BLOCK_ROWS] @ Z.T
        same = block < _SAME
        for row in np.flatnonzero(same.sum(1) > 1).tolist():
            yield start + row, int(same[row].argmax())
        nearest.append(np.argpartition(block, _NEIGHBOUR, axis=1)[:, : _NEIGHBOUR + 1].copy())
        distances.append(np.take_along_axis(block, nearest[-1], 1))
    neighbours = np.vstack(nearest)
    distance = np.vstack(distances)
    usual = distance.max(1)
    close = distance < _CLOSER * np.minimum(usual[:, None], usual[neighbours])
    close &= neighbours != np.arange(len(Z))[:, None]
    yield from zip(np.nonzero(close)[0].tolist(), neighbours[close].tolist(), strict=True)


def _alike_texts(texts: Sequence[Sequence[str]]) -> Iterator[Pair]:
    """The same words, whatever their case and punctuation, or with more before or after them."""
    words = [re.sub(r"\W+", " ", " ".join(messages).casefold()).strip() for messages in texts]
    for keys in (words, [own[::-1] for own in words]):
        # In alphabetical order, a text comes just before all those that start with it.
        start = None
        for row in sorted(range(len(keys)), key=keys.__getitem__):
            if start is not None and _extends(keys[row], keys[start]):
                yield start, row
            else:
                start = row


def _extends(text: str, start: str) -> bool:
    if text == start:
        return bool(text)
    return text.startswith(f"{start} ") and start.count(" ") + 1 >= _LEAST_WORDS


def _connected(count: int, links: Iterable[Pair]) -> Rows:
    """For each of `count` things, the least of those that the links join it to."""
    parents = list(range(count))

    def root(thing: int) -> int:
        while parents[thing] != thing:
            parents[thing] = parents[parents[thing]]
            thing = parents[thing]
        return thing

    for one, other in links:
        low, high = sorted((root(one), root(other)))
        parents[high] = low
    return np.array([root(thing) for thing in range(count)], np.intp)
