"""What the suite's scores say of the adaptive learner, and what a planned study can expect."""

from collections.abc import Sequence
from functools import lru_cache
from math import atanh, sqrt, tanh
from statistics import NormalDist, fmean, median

from pydantic import BaseModel, Field

from ..evaluation.summaries import FULL, LIKE, NAMED, REVERSED, WRONG, Z95
from ..registry.evidence import SuiteTask
from .rendering import decimal
from .suite import Cells, EvidenceTable, SuiteResults, mean_score, measured, score_cells

TITLES = {
    "pca": "PCA, the paper’s method",
    FULL: "all 768 dimensions",
    "guided": "guided matrix",
    "adaptive": "adaptive learner",
    LIKE: "adaptive, told the construct",
    NAMED: "named construct, untrained",
}
_SMALLEST_SIZE = 20  # the fewest training people that the suite measures
_LARGE_SIZE = 400  # only the large corpora have this many
_MISNAMING_SIZE = 100  # where the suite also tells the learner a wrong construct


class Expected(BaseModel):
    """What one method reached on public outcomes of the domain."""

    method: str
    r_least: float
    r_median: float
    r_most: float
    margin: float = Field(description="Half the width of the 95% interval, at the median r.")
    power: float = Field(description="The chance of an interval above zero, over those outcomes.")
    worst_against_pca: float = Field(description="Its least gain in r over PCA on one outcome.")


class Forecast(BaseModel):
    """What a study of some domain and size can expect of each method."""

    measured_at: int = Field(description="The training size, at or below yours, that was measured.")
    outcomes: int
    methods: list[Expected]


@lru_cache(maxsize=1024)
def plan(results: SuiteResults, domain: str, samples: int) -> Forecast | None:
    """The blog tasks are left out, since other bloggers guided the methods."""
    tasks = results.tasks(domain, apart=False)
    if not tasks or samples < _SMALLEST_SIZE:
        return None
    size = max(n for task in tasks for n in task.scores if n <= samples)
    tasks = measured(tasks, size)
    methods = [_expected(method, tasks, size, samples) for method in TITLES]
    return Forecast(measured_at=size, outcomes=len(tasks), methods=methods)


def _training_size(method: str, size: int) -> int:
    """A named construct is not trained, so the suite keeps its score under the size 0."""
    return 0 if method == NAMED else size


def _expected(method: str, tasks: Sequence[SuiteTask], size: int, samples: int) -> Expected:
    """The scores r that were measured at `size`, and what they imply for n = `samples` people.

    Fisher's z = atanh(r) has the standard error se = 1 / sqrt(n - 3). A method that is trained on
    the same people is given twice that variance. With Phi the normal distribution function,

        margin = (tanh(z + 1.96 se) - tanh(z - 1.96 se)) / 2, at the median r
        power = Phi(z / se - 1.96), averaged over the outcomes
    """
    scores = [task.scores[_training_size(method, size)][method] for task in tasks]
    pca_scores = [task.scores[size]["pca"] for task in tasks]
    gains = [r - pca for r, pca in zip(scores, pca_scores, strict=True)]

    variance_factor = 1 if method == NAMED else 2
    se = sqrt(variance_factor) / sqrt(samples - 3)
    z = atanh(median(scores))
    margin = (tanh(z + Z95 * se) - tanh(z - Z95 * se)) / 2
    power = fmean(NormalDist().cdf(atanh(r) / se - Z95) for r in scores)
    return Expected(
        method=method,
        r_least=round(min(scores), 3),
        r_median=round(median(scores), 3),
        r_most=round(max(scores), 3),
        margin=round(margin, 3),
        power=round(power, 3),
        worst_against_pca=round(min(gains), 3),
    )


def plan_lines(found: Forecast) -> list[str]:
    lines = [
        f"What {found.outcomes} public outcomes reached with {found.measured_at:,} labelled people:"
    ]
    for expected in found.methods:
        lines.append(
            f"  {TITLES[expected.method]:<30} "
            f"r = {decimal(expected.r_least)} to {decimal(expected.r_most)}, "
            f"give or take {decimal(expected.margin)}; "
            f"{expected.power:.0%} chance of showing an effect"
        )
    return lines


def learner_tables(results: SuiteResults) -> list[EvidenceTable]:
    statements = results.evidence.comparisons["statements"]
    return [
        _all_outcomes_table(results.tasks()),
        _some_outcomes_table(results),
        _wrong_construct_table(results.tasks()),
        EvidenceTable(statements.title, statements.method, "Pairs", score_cells(statements.rows)),
    ]


def _by_size(tasks: Sequence[SuiteTask], sizes: Sequence[int], label_ending: str = "") -> Cells:
    rows = {}
    for size in sizes:
        rows[f"{size}{label_ending}"] = {
            title: mean_score(tasks, _training_size(method, size), method)
            for method, title in TITLES.items()
        }
    return score_cells(rows)


def _least_gain(tasks: Sequence[SuiteTask], size: int, method: str, over: str) -> float:
    return min(task.scores[size][method] - task.scores[size][over] for task in tasks)


def _all_outcomes_table(tasks: Sequence[SuiteTask]) -> EvidenceTable:
    least_gain = min(_least_gain(tasks, size, "adaptive", over=FULL) for size in (50, 100))
    note = (
        f"All {len(tasks)} outcomes. At 50 and 100 people, the adaptive learner’s least gain over "
        f"all dimensions on one outcome is {decimal(least_gain, 3)}."
    )
    rows = _by_size(tasks, (20, 50, 100, 150, 200))
    return EvidenceTable("The adaptive learner and named constructs", note, "People", rows)


def _some_outcomes_table(results: SuiteResults) -> EvidenceTable:
    blogs = [task for task in results.tasks() if task.apart]
    large = measured(results.tasks(), _LARGE_SIZE)
    note = (
        "The blog outcomes are shown apart because other bloggers guided the methods, and the "
        f"site’s plans leave them out. The large corpora have the {len(large)} outcomes that reach "
        f"{_LARGE_SIZE} people."
    )
    rows = _by_size(results.tasks(apart=False), (50, 100, 200), ", no blogs")
    rows |= _by_size(blogs, (50, 100, 200), ", blogs")
    rows |= _by_size(large, (100, _LARGE_SIZE), ", large")
    return EvidenceTable("The same, for some of the outcomes", note, "People", rows)


def _wrong_construct_table(tasks: Sequence[SuiteTask]) -> EvidenceTable:
    methods = {
        "none": "adaptive",
        "the right one": LIKE,
        "reversed": REVERSED,
        "another domain’s": WRONG,
    }
    rows = {}
    for label, method in methods.items():
        worst_change = _least_gain(tasks, _MISNAMING_SIZE, method, over="adaptive")
        rows[label] = {
            "mean r": mean_score(tasks, _MISNAMING_SIZE, method),
            "worst change on one outcome": worst_change,
        }
    note = f"The adaptive learner, with {_MISNAMING_SIZE} people."
    return EvidenceTable("Naming the wrong construct", note, "Construct given", score_cells(rows))
