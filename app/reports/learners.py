"""What the suite's scores say of the adaptive learner, and what a planned study can expect."""

from collections.abc import Sequence
from functools import lru_cache
from math import atanh, sqrt, tanh
from statistics import NormalDist, fmean, median

from pydantic import BaseModel, Field

from ..evaluation.summaries import FULL, LIKE, NAMED, REVERSED, WRONG, Z95
from ..registry.evidence import SuiteTask
from .rendering import decimal
from .suite import SuiteResults, mean_score, measured

TITLES = {
    "pca": "PCA, the paper’s method",
    FULL: "all 768 dimensions",
    "guided": "guided matrix",
    "adaptive": "adaptive learner",
    LIKE: "adaptive, told the construct",
    NAMED: "named construct, untrained",
}


class Expected(BaseModel):
    """What one method reached on public outcomes of the domain."""

    method: str
    r_least: float
    r_median: float
    r_most: float
    margin: float = Field(description="Half the width of the 95% interval, at the median r.")
    power: float = Field(description="The chance of an interval above zero, over those outcomes.")
    worst_against_pca: float = Field(description="Its least gain in r over PCA on one outcome.")


class Plan(BaseModel):
    measured_at: int = Field(description="The training size, at or below yours, that was measured.")
    outcomes: int
    methods: list[Expected]


@lru_cache(maxsize=1024)
def plan(results: SuiteResults, domain: str, samples: int) -> Plan | None:
    """The blog tasks are left out, since other bloggers guided the methods."""
    if not (tasks := results.tasks(domain, apart=False)) or samples < 20:
        return None
    size = max(n for task in tasks for n in task.scores if n <= samples)
    tasks = measured(tasks, size)

    def expected(method: str) -> Expected:
        rs = [task.scores[0 if method == NAMED else size][method] for task in tasks]
        error = (1 if method == NAMED else sqrt(2)) / sqrt(samples - 3)  # nothing is trained for it
        centre, reach = atanh(median(rs)), Z95 * error
        figures = {
            "r_least": min(rs),
            "r_median": median(rs),
            "r_most": max(rs),
            "margin": (tanh(centre + reach) - tanh(centre - reach)) / 2,
            "power": fmean(NormalDist().cdf(atanh(r) / error - Z95) for r in rs),
            "worst_against_pca": min(
                r - t.scores[size]["pca"] for r, t in zip(rs, tasks, strict=True)
            ),
        }
        return Expected(method=method, **{name: round(value, 3) for name, value in figures.items()})

    return Plan(measured_at=size, outcomes=len(tasks), methods=list(map(expected, TITLES)))


def plan_lines(found: Plan) -> list[str]:
    return [
        f"What {found.outcomes} public outcomes reached with {found.measured_at:,} "
        "labelled people:",
        *(
            f"  {TITLES[e.method]:<30} r = {decimal(e.r_least)} to {decimal(e.r_most)}, "
            f"give or take {decimal(e.margin)}; {e.power:.0%} chance of showing an effect"
            for e in found.methods
        ),
    ]


def _by_size(
    tasks: Sequence[SuiteTask], sizes: Sequence[int], which: str = ""
) -> dict[str, dict[str, str]]:
    return {
        f"{size}{which}": {
            title: decimal(mean_score(tasks, 0 if method == NAMED else size, method), 3)
            for method, title in TITLES.items()
        }
        for size in sizes
    }


def learner_tables(results: SuiteResults) -> list[tuple[str, str, str, dict[str, dict[str, str]]]]:
    """Each has a title, a note, a heading for its first column, and rows of cells."""
    tasks, sizes = results.tasks(), (20, 50, 100, 150, 200)
    large, blog = measured(tasks, 400), [task for task in tasks if task.apart]
    misnamed = {
        "none": "adaptive",
        "the right one": LIKE,
        "reversed": REVERSED,
        "another domain’s": WRONG,
    }
    costs = {
        label: {
            "mean r": decimal(mean_score(tasks, 100, name), 3),
            "worst change on one outcome": decimal(
                min(t.scores[100][name] - t.scores[100]["adaptive"] for t in tasks), 3
            ),
        }
        for label, name in misnamed.items()
    }
    worst = min(t.scores[n]["adaptive"] - t.scores[n][FULL] for t in tasks for n in (50, 100))
    first = (
        f"All {len(tasks)} outcomes. At 50 and 100 people, the adaptive learner’s least gain over "
        f"all dimensions on one outcome is {decimal(worst, 3)}."
    )
    parts = (
        "The blog outcomes are shown apart because other bloggers guided the methods, and the "
        f"site’s plans leave them out. The large corpora have the {len(large)} outcomes that reach "
        "400 people."
    )
    apart = _by_size(results.tasks(apart=False), (50, 100, 200), ", no blogs")
    apart |= _by_size(blog, (50, 100, 200), ", blogs") | _by_size(large, (100, 400), ", large")
    statements = results.evidence.comparisons["statements"]
    cells = {n: {d: decimal(r, 3) for d, r in row.items()} for n, row in statements.rows.items()}
    return [
        ("The adaptive learner and named constructs", first, "People", _by_size(tasks, sizes)),
        ("The same, for some of the outcomes", parts, "People", apart),
        (
            "Naming the wrong construct",
            "The adaptive learner, with 100 people.",
            "Construct given",
            costs,
        ),
        (statements.title, statements.method, "Pairs", cells),
    ]
