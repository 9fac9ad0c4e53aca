"""The paper's summaries of a grid of scores. The service uses them, so they import little."""

from collections.abc import Iterable, Mapping
from statistics import fmean

import numpy as np

FULL = "full"  # the name of the embeddings as features, with no reduction
Z95 = 1.959964  # standard errors on each side of a 95% interval
# In the suite: a named direction alone, and the adaptive learner when it is told a construct.
NAMED, LIKE, REVERSED, WRONG = "named", "like", "like-reversed", "like-wrong"


def first_k(scores: Mapping[int, float], bound: float) -> int:
    """The least k that reaches `bound`, the lower 95% bound of the best score."""
    return min(k for k, value in scores.items() if value >= bound)


def median_k(ks: Iterable[int]) -> int:
    """The median on a log scale, rounded down: between 16 and 32 it is 22."""
    return int(2 ** np.median(np.log2(list(ks))) + 1e-9)


def over_domains(scores: Iterable[tuple[str, float]]) -> float:
    """Tasks are averaged within their domain, and then the domains."""
    by_domain: dict[str, list[float]] = {}
    for domain, score in scores:
        by_domain.setdefault(domain, []).append(score)
    return fmean(map(fmean, by_domain.values()))
