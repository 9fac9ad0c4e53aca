"""What the task suite's scores say for one domain and sample size."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..embedding.encoder import WIDTH
from ..errors import InputError
from ..evaluation.summaries import FULL, over_domains
from ..registry.catalogue import Catalogue
from ..registry.evidence import Evidence, SuiteTask
from ..rule import ROWS, SIZES, recommend
from .plots import Plot, Series, line_plot
from .rendering import decimal

WORTHWHILE = 0.01  # a smaller difference in r is within the noise of 20 draws
_AS_GOOD = WORTHWHILE / 2  # a k that comes this close to the best score is as good as the best

Cells = dict[str, dict[str, str]]  # by row, then by column


class EvidenceTable(NamedTuple):
    title: str
    note: str
    first_heading: str  # of the column that names the rows
    rows: Cells


def score_cells(rows: Mapping[str, Mapping[str, float]]) -> Cells:
    cells = {}
    for label, scores in rows.items():
        cells[label] = {column: decimal(r, 3) for column, r in scores.items()}
    return cells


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
        if not self.real:
            people = "no gain"
        elif self.beyond:
            people = f"over {self.people:,}"
        else:
            people = f"{self.people:,}"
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
        """The largest measured size up to `samples`, or else the smallest."""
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
        better_k = _better_k(scores, k)
        return Curve(
            samples=size,
            tasks=len(tasks),
            plot=plot,
            better_k=better_k,
            sentence=_larger_k_sentence(scores, k, better_k),
        )

    def gain(self, domain: str, samples: int) -> Gain:
        tasks = self.tasks(domain, apart=False)
        size = self.nearest(tasks, samples)
        at_size = measured(tasks, size)
        gains = [
            mean_score([task], size, "guided") - mean_score([task], size, "pca") for task in at_size
        ]
        people = _people_to_match(tasks, size)
        largest_size = max(max(task.scores) for task in tasks)
        return Gain(
            samples=size,
            pca=mean_score(at_size, size, "pca"),
            guided=mean_score(at_size, size, "guided"),
            outcomes=len(gains),
            least=min(gains),
            most=max(gains),
            people=largest_size if people is None else people,
            beyond=people is None,
        )


def _better_k(scores: Mapping[int, float], k: int) -> int | None:
    """The least size from `k` up that is as good as their best, if it gains enough over `k`."""
    larger = [width for width in SIZES if width >= k]
    best = max(scores[width] for width in larger)
    least_as_good = next(width for width in larger if scores[width] >= best - _AS_GOOD)
    return least_as_good if scores[least_as_good] - scores[k] >= WORTHWHILE else None


def _larger_k_sentence(scores: Mapping[int, float], k: int, better_k: int | None) -> str:
    if better_k is not None:
        return (
            f"A larger k of {better_k} scored {decimal(scores[better_k] - scores[k])} more "
            f"(r = {decimal(scores[better_k], 3)} against {decimal(scores[k], 3)})."
        )
    if k == WIDTH:
        return "There is no larger k."
    return "A larger k gained next to nothing."


def _people_to_match(tasks: Sequence[SuiteTask], size: int) -> int | None:
    """With how many people, to the nearest ten, PCA scores what guided does with `size`.

    Between the measured sizes n0 and n1, where PCA scores r0 and r1, r is taken as linear in
    log n. So PCA reaches guided's r at

        n = n0 * (n1 / n0) ** ((r - r0) / (r1 - r0))

    All three scores are means over the tasks that reach n1. None means that no size is enough.
    """
    sizes = sorted({n for task in tasks for n in task.scores if n >= size})
    for n0, n1 in pairwise(sizes):
        shared = measured(tasks, n1)
        r = mean_score(shared, size, "guided")
        r0 = mean_score(shared, n0, "pca")
        r1 = mean_score(shared, n1, "pca")
        if r1 >= r:
            share = (r - r0) / (r1 - r0) if r0 < r else 0
            n = n0 * math.pow(n1 / n0, share)
            return int(round(n, -1))
    return None


def suite_results(catalogue: Catalogue) -> tuple[SuiteResults | None, SuiteResults | None]:
    """Those of the paper's study, and those of the adaptive learner and the named constructs."""
    study = None
    learners = None
    for name, release in reversed(catalogue.releases.items()):
        try:
            if not release.evidence:
                continue
            if release.manifest.extends:
                learners = SuiteResults(release.evidence)
            else:
                study = SuiteResults(release.evidence)
        except ValueError as error:
            raise InputError(f"The evidence.json of release {name} is damaged.") from error
    return study, learners
