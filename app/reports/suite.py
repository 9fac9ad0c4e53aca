"""What the task suite's scores say for one domain and sample size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..embedding.encoder import WIDTH
from ..errors import InputError
from ..evaluation.summaries import FULL, over_domains
from ..registry.catalogue import Catalogue
from ..registry.evidence import Evidence, SuiteTask
from ..rule import ROWS, SIZES, recommend
from .plots import Plot, Series, line_plot
from .rendering import decimal

WORTHWHILE = 0.01  # a smaller difference in r is within the noise of 20 draws


def mean_score(tasks: Iterable[SuiteTask], samples: int, features: str) -> float:
    """`pca` or `guided` without a size means the paper's k."""

    def score(task: SuiteTask) -> float:
        scores = task.scores[samples]
        sized = f"{features}-{recommend(task.domain, max(samples, 1)).k}"
        return scores[sized if sized in scores else features]

    return over_domains((task.domain, score(task)) for task in tasks)


def measured(tasks: Iterable[SuiteTask], size: int) -> list[SuiteTask]:
    """A task that is too small for one side of a comparison leaves both."""
    return [task for task in tasks if size in task.scores]


@dataclass(frozen=True)
class Gain:
    """`people` is how many PCA needs to match `guided` with `samples`."""

    samples: int
    pca: float
    guided: float
    outcomes: int
    least: float
    most: float
    people: int
    beyond: bool  # even the largest size measured does not match it

    @property
    def real(self) -> bool:
        return self.guided - self.pca >= WORTHWHILE

    @property
    def cell(self) -> str:
        people = f"{'over ' * self.beyond}{self.people:,}" if self.real else "no gain"
        return f"{decimal(self.guided, 3)} against {decimal(self.pca, 3)} ({people})"

    @property
    def sentence(self) -> str:
        return (
            f"With {self.samples:,} people, its mean r on {self.outcomes} public outcomes was "
            f"{decimal(self.guided)}, against {decimal(self.pca)} for PCA. On single outcomes the "
            f"gain ran from {decimal(self.least)} to {decimal(self.most)}."
        )


@dataclass(frozen=True)
class Curve:
    samples: int
    tasks: int
    plot: Plot
    better_k: int | None
    sentence: str


class SuiteResults:
    def __init__(self, content: bytes) -> None:
        self.evidence = Evidence.model_validate_json(content)

    def tasks(self, domain: str | None = None, apart: bool = True) -> list[SuiteTask]:
        """With `apart` false, leave out the tasks that would flatter the guided method."""
        tasks = [task for task in self.evidence.tasks if apart or not task.apart]
        return [task for task in tasks if domain in (None, task.domain)]

    def nearest(self, tasks: Sequence[SuiteTask], samples: int) -> int:
        sizes = [row for row in ROWS if measured(tasks, row)]
        return max((size for size in sizes if size <= samples), default=sizes[0])

    def curve(self, domain: str, samples: int, k: int, method: str = "pca") -> Curve:
        tasks = self.tasks(domain, apart=False)
        size = self.nearest(tasks, samples)
        tasks = measured(tasks, size)
        scores = {width: mean_score(tasks, size, f"{method}-{width}") for width in SIZES}
        lines = [
            Series("PCA" if method == "pca" else method, scores),
            Series("no reduction", dict.fromkeys(SIZES, mean_score(tasks, size, FULL)), "plain"),
        ]
        title = f"{domain.replace('-', ' ').capitalize()}, {size:,} labelled people"
        plot = line_plot(title, lines, "dimensions (k)", "mean Pearson r", (k, f"served: {k}"))
        best = max(scores[width] for width in SIZES if width >= k)
        better = next(w for w in SIZES if w >= k and scores[w] >= best - WORTHWHILE / 2)
        if scores[better] - scores[k] >= WORTHWHILE:
            sentence = (
                f"A larger k of {better} scored {decimal(scores[better] - scores[k])} more "
                f"(r = {decimal(scores[better], 3)} against {decimal(scores[k], 3)})."
            )
            return Curve(size, len(tasks), plot, better, sentence)
        sentence = "There is no larger k." if k == WIDTH else "A larger k gained next to nothing."
        return Curve(size, len(tasks), plot, None, sentence)

    def gain(self, domain: str, samples: int) -> Gain:
        tasks = self.tasks(domain, apart=False)
        size = self.nearest(tasks, samples)
        pca, guided = (mean_score(measured(tasks, size), size, name) for name in ("pca", "guided"))
        gains = [
            mean_score([t], size, "guided") - mean_score([t], size, "pca")
            for t in measured(tasks, size)
        ]
        larger = sorted({n for task in tasks for n in task.scores if n >= size})
        for before, after in pairwise(larger):
            shared = measured(tasks, after)
            target = mean_score(shared, size, "guided")
            low, high = mean_score(shared, before, "pca"), mean_score(shared, after, "pca")
            if high >= target:  # between two measured sizes, r is taken as linear in log n
                share = (target - low) / (high - low) if low < target else 0
                people = before * math.pow(after / before, share)
                return Gain(
                    size,
                    pca,
                    guided,
                    len(gains),
                    min(gains),
                    max(gains),
                    int(round(people, -1)),
                    False,
                )
        return Gain(size, pca, guided, len(gains), min(gains), max(gains), larger[-1], True)


def suite_results(catalogue: Catalogue) -> tuple[SuiteResults | None, SuiteResults | None]:
    """Those of the paper's study, and those of the adaptive learner and the named constructs."""
    found = {}
    for name, release in reversed(catalogue.releases.items()):
        try:
            if release.evidence:
                found[bool(release.manifest.extends)] = SuiteResults(release.evidence)
        except ValueError as error:
            raise InputError(f"The evidence.json of release {name} is damaged.") from error
    return found.get(False), found.get(True)
