"""The whole study, for the evidence page and the docs."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..evaluation.summaries import FULL, median_k
from ..registry.evidence import SuiteTask
from ..rule import ROWS, TABLE
from .learners import learner_tables
from .plots import Plot, Series, line_plot
from .rendering import decimal
from .suite import EvidenceTable, SuiteResults, mean_score, measured, score_cells

_PLOTTED = 1000  # the same tasks at every size, so that a line shows only what people add
_TITLES = {"pca": "PCA", FULL: "no reduction", "guided": "guided"}
_STYLES = {"guided": "main", "pca": "second", FULL: "plain"}
_GAIN_SIZES = (50, 100, 200, 500, 1000)
_QUOTED_SIZES = (50, 200, 1000)  # a small, a middling and a large study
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

    table = {}
    for domain in TABLE:
        table[domain] = {row: cell(domain, row) for row in ROWS}
    return table


def suite_by_size(tasks: Sequence[SuiteTask]) -> dict[int, dict[str, float]]:
    """The suite's score of each method, at the paper's k, by number of people."""
    methods = ("pca", FULL, "guided", "pca-64")
    suite = {}
    for size in ROWS:
        at_size = measured(tasks, size)
        if at_size:
            suite[size] = {method: mean_score(at_size, size, method) for method in methods}
    return suite


def _in_words(domain: str) -> str:
    return domain.replace("-", " ")


def plots(findings: SuiteResults) -> list[Plot]:
    """Score by number of people: for all domains together, and then for each."""
    drawn = []
    for domain in (None, *TABLE):
        tasks = measured(findings.tasks(domain, apart=False), _PLOTTED)
        suite = suite_by_size(tasks)
        if not suite:
            continue
        lines = []
        for method, style in _STYLES.items():
            points = {size: scores[method] for size, scores in suite.items() if size <= _PLOTTED}
            lines.append(Series(_TITLES[method], points, style))
        title = _in_words(domain or "all three domains").capitalize()
        drawn.append(line_plot(title, lines, "labelled people", "mean Pearson r"))
    return drawn


def tables(findings: SuiteResults) -> list[EvidenceTable]:
    found = [_dimensions_table(findings), _gains_table(findings)]
    for comparison in findings.evidence.comparisons.values():
        rows = score_cells(comparison.rows)
        found.append(EvidenceTable(comparison.title, comparison.method, "", rows))
    return found


def _dimensions_table(findings: SuiteResults) -> EvidenceTable:
    our_table = dimensions(findings)
    rows = {}
    for index, size in enumerate(ROWS):
        cells = {}
        for domain, paper_column in TABLE.items():
            our_k = our_table[domain][size] or "not measured"
            cells[_in_words(domain)] = f"{our_k} ({paper_column[index]})"
        rows[f"{size:,}"] = cells
    return EvidenceTable("The fewest dimensions that suffice", _PROTOCOL, "People", rows)


def _gains_table(findings: SuiteResults) -> EvidenceTable:
    rows = {}
    for size in _GAIN_SIZES:
        cells = {_in_words(domain): findings.gain(domain, size).cell for domain in TABLE}
        rows[f"{size:,}"] = cells
    return EvidenceTable("What the guided matrix gains in each domain", _GAINS, "People", rows)


def claims(findings: SuiteResults) -> list[tuple[str, str]]:
    """Each claim of the paper, and what we measure."""
    suite = suite_by_size(findings.tasks())
    return [
        ("With few people, reduced embeddings beat all 768 dimensions.", _wins_of_pca(suite)),
        ("A twelfth of the dimensions is mostly enough.", _kept_by_a_twelfth(suite)),
        ("Its table gives the fewest dimensions that suffice.", _agreement_with_table(findings)),
        ("PCA has the edge over other reductions.", _rankings(findings, "methods")),
        ("Its edge over NMF lies in people who wrote more.", _rankings(findings, "length")),
        ("RoBERTa is the best encoder.", _rankings(findings, "encoders")),
    ]


def _against_full(suite: Mapping[int, Mapping[str, float]], method: str) -> str:
    return "; ".join(
        f"{decimal(suite[size][method], 3)} against {decimal(suite[size][FULL], 3)} at {size:,}"
        for size in _QUOTED_SIZES
    )


def _wins_of_pca(suite: Mapping[int, Mapping[str, float]]) -> str:
    wins = sum(scores["pca"] > scores[FULL] for scores in suite.values())
    return (
        f"At the paper’s k, PCA beats them at {wins or 'none'} of {len(suite)} sizes: "
        f"{_against_full(suite, 'pca')} people."
    )


def _kept_by_a_twelfth(suite: Mapping[int, Mapping[str, float]]) -> str:
    kept = [scores["pca-64"] / scores[FULL] for scores in suite.values()]
    return (
        f"64 dimensions keep {min(kept):.0%} to {max(kept):.0%} of the score of all 768: "
        f"{_against_full(suite, 'pca-64')} people."
    )


def _agreement_with_table(findings: SuiteResults) -> str:
    differences = []
    for domain, column in dimensions(findings).items():
        for our_k, paper_k in zip(column.values(), TABLE[domain], strict=True):
            if our_k:
                differences.append(our_k - paper_k)
    larger = sum(difference > 0 for difference in differences)
    smaller = sum(difference < 0 for difference in differences)
    return (
        f"Of the {len(differences)} cells that we can measure, ours is larger in {larger}, "
        f"the same in {differences.count(0)} and smaller in {smaller}."
    )


def _rankings(findings: SuiteResults, comparison: str) -> str:
    """A comparison's columns from best to worst, in its first row and in its last."""
    rows = list(findings.evidence.comparisons[comparison].rows.items())
    sentences = []
    for label, scores in (rows[0], rows[-1]):
        ranked = sorted(scores, key=lambda column: scores[column], reverse=True)
        listed = ", ".join(f"{column} {decimal(scores[column], 3)}" for column in ranked)
        sentences.append(f"{label}: {listed}.")
    return " ".join(sentences)


def page_values(findings: SuiteResults, learners: SuiteResults | None) -> dict[str, Any]:
    all_tables = learner_tables(learners) if learners else []
    all_tables += tables(findings)
    return {
        "claims": claims(findings),
        "plots": plots(findings),
        "evidence": findings.evidence,
        "tables": all_tables,
    }
