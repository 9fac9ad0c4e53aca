"""What the task suite's scores say, for the pages and the docs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from ..embedding.encoder import WIDTH
from ..evaluation.summaries import FULL, median_k, over_domains
from ..registry.evidence import Evidence, Task
from ..rule import ROWS, SIZES, TABLE, recommend
from .plots import Series, line_plot
from .rendering import decimal

WORTHWHILE = 0.01  # a smaller difference in r is within the noise of 20 draws

_PLOTTED = 1000  # the same tasks at every size, so that a line shows only what people add
_TITLES = {"pca": "PCA", FULL: "no reduction", "guided": "guided"}
_PROTOCOL = (
    "By the paper’s protocol, with the paper’s figure in brackets: ten bootstrap samples of each "
    "size and a fixed test set; the first k that reaches the lower 95% bound of the best; the "
    "median over a domain’s tasks on a log scale. 768 means no reduction."
)
_FAIR = "The gains shown to users rest on these."
_SIDES = (
    "The last columns give other methods two or four times the people. A task too small for that "
    "leaves both sides, and guided’s score is then in brackets."
)
_GAINS = (
    "Guided against PCA, without the blog tasks, and in brackets how many people PCA needs to "
    "match it. Between measured sizes, r is taken as linear in the logarithm of the size."
)


def mean_score(tasks: Iterable[Task], samples: int, features: str) -> float:
    """`pca` or `guided` without a size means the paper's k."""

    def score(task: Task) -> float:
        scores = task.scores[samples]
        sized = f"{features}-{recommend(task.domain, samples).k}"
        return scores[sized if sized in scores else features]

    return over_domains((task.domain, score(task)) for task in tasks)


def measured(tasks: Iterable[Task], *sizes: int) -> list[Task]:
    """A task that is too small for one side of a comparison leaves both."""
    return [task for task in tasks if all(size in task.scores for size in sizes)]


def _against_more(tasks: Sequence[Task], samples: int) -> dict[str, str]:
    cells = {title: decimal(mean_score(tasks, samples, name), 3) for name, title in _TITLES.items()}
    for name, times in (("pca", 2), (FULL, 2), ("pca", 4)):
        shared = measured(tasks, samples * times)
        cell = decimal(mean_score(shared, samples * times, name), 3)
        if len(shared) < len(tasks):
            cell += f" ({decimal(mean_score(shared, samples, 'guided'), 3)})"
        cells[f"{_TITLES[name]}, {times}×"] = cell
    return cells


@dataclass(frozen=True)
class Gain:
    """`people` is how many the paper's matrix needs to match `guided` with `samples`."""

    samples: int
    pca: float
    guided: float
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
        scores = f"r = {decimal(self.guided)} against {decimal(self.pca)}"
        if not self.real:
            return f"At {self.samples:,} people we measured no gain from it ({scores})."
        start = f"At {self.samples:,} people it scored {scores}."
        if self.people <= self.samples:
            return f"{start} Our corpora are too small to say how many people that saves."
        about = "over" if self.beyond else "about"
        return (
            f"{start} The paper’s matrix needs {about} {self.people:,} people to match that, so "
            f"it saves {about} {self.people - self.samples:,} people."
        )


@dataclass(frozen=True)
class Curve:
    samples: int
    tasks: int
    plot: Markup
    better_k: int | None
    sentence: str


class Findings:
    def __init__(self, content: bytes) -> None:
        self.evidence = Evidence.model_validate_json(content)

    def tasks(self, domain: str | None = None, apart: bool = True) -> list[Task]:
        """With `apart` false, leave out the tasks that would flatter the guided method."""
        tasks = [task for task in self.evidence.tasks if apart or not task.apart]
        return [task for task in tasks if domain in (None, task.domain)]

    def nearest(self, tasks: Sequence[Task], samples: int) -> int:
        sizes = [row for row in ROWS if measured(tasks, row)]
        return max((size for size in sizes if size <= samples), default=sizes[0])

    def curve(self, domain: str, samples: int, k: int, method: str = "pca") -> Curve:
        tasks = self.tasks(domain, apart=method == "pca")
        size = self.nearest(tasks, samples)
        tasks = measured(tasks, size)
        scores = {width: mean_score(tasks, size, f"{method}-{width}") for width in SIZES}
        lines = [
            Series("the paper’s method" if method == "pca" else method, scores),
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
        larger = sorted({n for task in tasks for n in task.scores if n >= size})
        for before, after in pairwise(larger):
            shared = measured(tasks, after)
            target = mean_score(shared, size, "guided")
            low, high = mean_score(shared, before, "pca"), mean_score(shared, after, "pca")
            if high >= target:  # between two measured sizes, r is taken as linear in log n
                share = (target - low) / (high - low) if low < target else 0
                people = before * math.pow(after / before, share)
                return Gain(size, pca, guided, int(round(people, -1)), False)
        return Gain(size, pca, guided, larger[-1], True)

    def dimensions(self) -> dict[str, dict[int, int | None]]:
        """Our version of the paper's table. None is a size that no corpus could supply."""

        def cell(domain: str, row: int) -> int | None:
            ks = [task.first_k[row] for task in self.tasks(domain) if row in task.first_k]
            return median_k(ks) if ks else None

        return {domain: {row: cell(domain, row) for row in ROWS} for domain in TABLE}

    def suite(self, tasks: Sequence[Task]) -> dict[int, dict[str, float]]:
        """The suite's score of each method, at the paper's k, by number of people."""
        return {
            row: {name: mean_score(found, row, name) for name in ("pca", FULL, "guided", "pca-64")}
            for row in ROWS
            if (found := measured(tasks, row))
        }

    def plots(self) -> list[Markup]:
        styles = {"guided": "main", "pca": "second", FULL: "plain"}
        return [
            line_plot(
                (domain or "all three domains").replace("-", " ").capitalize(),
                [
                    Series(
                        _TITLES[name],
                        {n: row[name] for n, row in suite.items() if n <= _PLOTTED},
                        style,
                    )
                    for name, style in styles.items()
                ],
                "labelled people",
                "mean Pearson r",
            )
            for domain in (None, *TABLE)
            if (suite := self.suite(measured(self.tasks(domain, apart=False), _PLOTTED)))
        ]

    def tables(self) -> list[tuple[str, str, str, dict[str, dict[str, str]]]]:
        """Each has a title, a note, a heading for its first column, and rows of cells."""
        ours = self.dimensions()
        dimensions = {
            f"{row:,}": {
                domain.replace("-", " "): f"{ours[domain][row] or 'not measured'} ({paper[index]})"
                for domain, paper in TABLE.items()
            }
            for index, row in enumerate(ROWS)
        }
        tables = [("The fewest dimensions that suffice", _PROTOCOL, "People", dimensions)]
        everything, blog = self.tasks(), [task for task in self.tasks() if task.apart]
        for title, note, tasks in [
            ("The suite’s score", f"All {len(everything)} tasks.", everything),
            ("Without the blog tasks", _FAIR, self.tasks(apart=False)),
            ("The blog tasks alone", "Other bloggers guided the matrix that scores these.", blog),
        ]:
            rows = {f"{n:,}": _against_more(tasks, n) for n in (50, 100, 200)}
            tables.append((title, f"{note} {_SIDES}", "People", rows))
        gains = {
            f"{n:,}": {domain.replace("-", " "): self.gain(domain, n).cell for domain in TABLE}
            for n in (50, 100, 200, 500, 1000)
        }
        tables.append(("What the guided matrix gains in each domain", _GAINS, "People", gains))
        for comparison in self.evidence.comparisons.values():
            rows = {
                label: {column: decimal(r, 3) for column, r in cells.items()}
                for label, cells in comparison.rows.items()
            }
            tables.append((comparison.title, comparison.method, "", rows))
        return tables

    def claims(self) -> list[tuple[str, str]]:
        """Each claim of the paper, and what we measure."""
        suite, comparisons = self.suite(self.tasks()), self.evidence.comparisons

        def pairs(first: str, second: str, rows: Iterable[int]) -> str:
            return "; ".join(
                f"{decimal(suite[n][first], 3)} against {decimal(suite[n][second], 3)} at {n:,}"
                for n in rows
            )

        def ranking(name: str, row: str) -> str:
            cells = sorted(comparisons[name].rows[row].items(), key=lambda cell: -cell[1])
            return f"{row}: " + ", ".join(f"{column} {decimal(r, 3)}" for column, r in cells)

        def rankings(name: str) -> str:
            rows = list(comparisons[name].rows)
            return ". ".join(ranking(name, row) for row in (rows[0], rows[-1])) + "."

        wins = sum(scores["pca"] > scores[FULL] for scores in suite.values())
        kept = [scores["pca-64"] / scores[FULL] for scores in suite.values()]
        cells = [
            (ours, paper)
            for domain, column in self.dimensions().items()
            for ours, paper in zip(column.values(), TABLE[domain], strict=True)
            if ours
        ]
        return [
            (
                "With few people, reduced embeddings beat all 768 dimensions.",
                f"At the paper’s k, PCA beats them at {wins or 'none'} of {len(suite)} sizes: "
                f"{pairs('pca', FULL, (50, 200, 1000))} people.",
            ),
            (
                "A twelfth of the dimensions is mostly enough.",
                f"64 dimensions keep {min(kept):.0%} to {max(kept):.0%} of the score of all 768: "
                f"{pairs('pca-64', FULL, (50, 200, 1000))} people.",
            ),
            (
                "Its table gives the fewest dimensions that suffice.",
                f"Of the {len(cells)} cells that we can measure, ours is larger in "
                f"{sum(a > b for a, b in cells)}, the same in {sum(a == b for a, b in cells)} and "
                f"smaller in {sum(a < b for a, b in cells)}.",
            ),
            ("PCA has the edge over other reductions.", rankings("methods")),
            ("Its edge over NMF lies in people who wrote more.", rankings("length")),
            ("RoBERTa is the best encoder.", rankings("encoders")),
        ]
