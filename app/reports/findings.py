"""What an analysis hands over. The report, the terminal, the page and the APA table show this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.estimates import Interval
from ..evaluation.metrics import Score
from .plots import Plot
from .rendering import interval


@dataclass(frozen=True, kw_only=True)
class Result:
    """One figure, with its interval.

    `title` names the statistic, as "Pearson r" does, and `meaning` explains it. `scope` says what
    it is of, as in "within people", unless it is the plain accuracy. With `features` and `metric`,
    it is a row of results.csv. One that is only there `for_comparison` stays out of the APA table.
    """

    title: str
    score: Interval
    people: int
    rows: int
    scope: str = ""
    meaning: str = ""
    features: str | None = None
    metric: str | None = None
    for_comparison: bool = False

    def __str__(self) -> str:
        return f"{self.name} {interval(self.score)}"

    @property
    def name(self) -> str:
        return f"{self.title} {self.scope}".strip()

    @property
    def size(self) -> str:
        people = f"{self.people:,} people"
        return people if self.rows == self.people else f"{self.rows:,} rows of {people}"

    @property
    def test(self) -> Score:
        """Its score, with the level of chance and a p value."""
        assert isinstance(self.score, Score)
        return self.score


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its heading. `marked` has the row and column of some cells."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Collection[tuple[int, int]] = ()


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What one analysis found about one `outcome`, or with None about the whole study.

    `sentences` are shown everywhere, and `details` in the report alone. With a `title`, the finding
    has a part of the report to itself, which may be `folded` away. `figures` are also saved as
    files, under their endings, and `plots` are not. `records` has rows for the CSV files, by name.

    The verdict on an outcome rests on the last `decisive` result that the analyses give.
    """

    outcome: str | None
    results: Sequence[Result] = ()
    decisive: Result | None = None
    sentences: Sequence[str] = ()
    details: Sequence[str] = ()
    title: str = ""
    folded: bool = False
    table: Table | None = None
    note: str = ""
    figures: Mapping[str, Plot] = field(default_factory=dict)
    plots: Sequence[Plot] = ()
    records: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    predictions: Sequence[HeldOut] = ()
    descriptives: Mapping[str, float] = field(default_factory=dict)  # for the APA table, by column


@dataclass(frozen=True)
class Analysis:
    """An analysis's findings, its sentences for the methods paragraph, and any files of its own."""

    findings: Sequence[Finding] = ()
    methods: Sequence[str] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
