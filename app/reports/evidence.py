"""The whole study, for the evidence page and the docs."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..evaluation.summaries import FULL, median_k
from ..registry.evidence import SuiteTask
from ..rule import ROWS, TABLE
from .learners import learner_tables
from .plots import Plot, Series, line_plot
from .rendering import decimal
from .suite import SuiteResults, mean_score, measured

_PLOTTED = 1000  # the same tasks at every size, so that a line shows only what people add
_TITLES = {"pca": "PCA", FULL: "no reduction", "guided": "guided"}
_PROTOCOL = (
    "By the paper’s protocol, with the paper’s figure in brackets: ten bootstrap samples of each "
    "size and a fixed test set; the first k that reaches the lower 95% bound of the best; the "
    "median over a domain’s tasks on a log scale. 768 means no reduction."
)
_GAINS = (
    "Guided against PCA, without the blog tasks, and in brackets how many people PCA needs to "
    "match it. Between measured sizes, r is taken as linear in the logarithm of the size."
)


def dimensions(findings: SuiteResults) -> dict[str, dict[int, int | None]]:
    """Our version of the paper's table. None is a size that no corpus could supply."""

    def cell(domain: str, row: int) -> int | None:
        ks = [task.first_k[row] for task in findings.tasks(domain) if row in task.first_k]
        return median_k(ks) if ks else None

    return {domain: {row: cell(domain, row) for row in ROWS} for domain in TABLE}


def suite_by_size(tasks: Sequence[SuiteTask]) -> dict[int, dict[str, float]]:
    """The suite's score of each method, at the paper's k, by number of people."""
    return {
        row: {name: mean_score(found, row, name) for name in ("pca", FULL, "guided", "pca-64")}
        for row in ROWS
        if (found := measured(tasks, row))
    }


def plots(findings: SuiteResults) -> list[Plot]:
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
        if (suite := suite_by_size(measured(findings.tasks(domain, apart=False), _PLOTTED)))
    ]


def tables(findings: SuiteResults) -> list[tuple[str, str, str, dict[str, dict[str, str]]]]:
    """Each has a title, a note, a heading for its first column, and rows of cells."""
    ours = dimensions(findings)
    sizes = {
        f"{row:,}": {
            domain.replace("-", " "): f"{ours[domain][row] or 'not measured'} ({paper[index]})"
            for domain, paper in TABLE.items()
        }
        for index, row in enumerate(ROWS)
    }
    found = [("The fewest dimensions that suffice", _PROTOCOL, "People", sizes)]
    gains = {
        f"{n:,}": {domain.replace("-", " "): findings.gain(domain, n).cell for domain in TABLE}
        for n in (50, 100, 200, 500, 1000)
    }
    found.append(("What the guided matrix gains in each domain", _GAINS, "People", gains))
    for comparison in findings.evidence.comparisons.values():
        rows = {
            label: {column: decimal(r, 3) for column, r in cells.items()}
            for label, cells in comparison.rows.items()
        }
        found.append((comparison.title, comparison.method, "", rows))
    return found


def claims(findings: SuiteResults) -> list[tuple[str, str]]:
    """Each claim of the paper, and what we measure."""
    suite, comparisons = suite_by_size(findings.tasks()), findings.evidence.comparisons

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
        for domain, column in dimensions(findings).items()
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


def page_values(findings: SuiteResults, learners: SuiteResults | None) -> dict[str, Any]:
    parts = {"claims": claims(findings), "plots": plots(findings), "evidence": findings.evidence}
    return parts | {"tables": (learner_tables(learners) if learners else []) + tables(findings)}
