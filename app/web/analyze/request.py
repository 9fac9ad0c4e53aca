"""What a visitor has sent and chosen, and what the workers answer."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...choices import NO_ID
from ...errors import InputError
from ...plan.model import Coding, Plan
from ...tables.source import Source as Source
from ..workers import Task

MAX_COLUMNS = 2000
PEOPLE = "people"
OUTCOMES = "outcomes"
PREDICTOR = "predictor"
PLAN = "plan"


@dataclass(frozen=True)
class AnalysisRequest:
    """The files, and the plan that the form edits."""

    folder: Path
    people: Source
    outcomes: Source | None = None
    predictor: Source | None = None
    models: str | None = None
    plan: Plan = field(default_factory=Plan)
    same_order: bool = False  # the visitor's word that two tables without ids may be paired
    matches: dict[str, str] = field(default_factory=dict)  # the predictor's name for each outcome

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def vectors(self) -> Path:
        """Of the texts, while the job runs."""
        return self.folder / "vectors"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def sources(self) -> dict[str, Source]:
        """Of each table. The outcomes may be on another sheet of the people's workbook."""
        plan = self.plan
        sources = {PEOPLE: replace(self.people, sheet=plan.sheet, encoding=plan.encoding)}
        if self.outcomes or plan.outcomes_sheet:
            sources[OUTCOMES] = replace(
                self.outcomes or self.people,
                sheet=plan.outcomes_sheet,
                encoding=plan.encoding,
                prefix="outcomes_",
                embeddings=False,
            )
        return sources

    @property
    def by_order(self) -> bool:
        """Whether two tables would be paired by the order of their rows."""
        return OUTCOMES in self.sources and self.plan.id_column == NO_ID

    def following(self, plan: Plan) -> "AnalysisRequest":
        """With a plan that was made earlier, whose columns show where each header is."""

        def named(*columns: str | None) -> tuple[str, ...]:
            return tuple(column for column in columns if column and column != NO_ID)

        people = replace(
            self.people,
            named=named(plan.id_column, *plan.text_columns),
            embeddings=not plan.text_columns,
        )
        of_scores = named(plan.outcomes_id_column, *plan.outcome_columns)
        outcomes = self.outcomes and replace(self.outcomes, named=of_scores)
        return replace(self, people=people, outcomes=outcomes, plan=plan)

    def remove_unused_uploads(self) -> None:
        used = [source.path for source in (self.people, self.outcomes, self.predictor) if source]
        for path in self.uploads.glob("*"):
            if path not in used and path.is_file():
                path.unlink()


@dataclass(frozen=True)
class BlockPreview:
    """A questionnaire's block of items. `items` has the part of each wording that differs."""

    name: str
    wording: str
    items: dict[str, str]


@dataclass
class FilePreview:
    """`columns` has the first cells of each column that could be marked."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    wording: dict[str, str] = field(default_factory=dict)
    blocks: list[BlockPreview] = field(default_factory=list)
    bookkeeping: tuple[str, ...] = ()  # the survey tool's own columns
    unlisted: int = 0  # the columns past the limit
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    embeddings: bool = False
    doubtful_encoding: bool = False


@dataclass(frozen=True)
class Summary:
    """An outcome or a control as it was read. `facts` is empty if it could not be.

    `labels` has its answers in words, with their numbers if those are known.
    """

    name: str = field(compare=False)
    is_control: bool
    coding: Coding
    labels: dict[str, float | None]
    facts: tuple[str, ...] = ()
    against: tuple[str, ...] = ()  # the items that run against the others
    remarks: str = field(default="", compare=False)


@dataclass
class Preview:
    """`request` is the one that was sent, with suggestions for what its plan left open."""

    request: AnalysisRequest
    files: dict[str, FilePreview] = field(default_factory=dict)
    summaries: list[Summary] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # the plan's columns that the files lack
    predicted: list[str] = field(default_factory=list)  # the predictor's outcomes
    filled: Plan | None = None  # with every guess filled in, if the files could be read by it
    problem: InputError | None = None

    @property
    def is_hopeless(self) -> bool:
        """Whether a file could not be opened, and no choice on the page would mend that."""
        unread = not all(file.columns or file.embeddings for file in self.files.values())
        return bool(unread and self.problem and not self.problem.remedies)


@dataclass(frozen=True)
class ResultTable:
    title: str
    paragraphs: list[str]
    columns: list[str]
    rows: list[list[str]]
    note: str


@dataclass(frozen=True)
class Score:
    """One outcome's accuracy in words, and the further results that were asked for."""

    summary: str
    tables: list[ResultTable] = field(default_factory=list)


@dataclass(frozen=True)
class Results:
    scores: list[Score] = field(default_factory=list)
    methods: str = ""
    reason: str = ""  # for the number of features
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on who was included


@dataclass(frozen=True)
class MakePreview(Task[Preview]):
    request: AnalysisRequest
    forget_absent: bool = False  # whether to unmark the columns that the files lack
    handler = "fewdims.web.analyze.previewing:preview"


@dataclass(frozen=True)
class OpenPlan(Task[AnalysisRequest]):
    """Give the request an uploaded plan."""

    request: AnalysisRequest
    plan: Source
    constructs: tuple[str, ...]  # those on offer
    handler = "fewdims.web.analyze.opening:open_plan"


@dataclass(frozen=True)
class RunAnalysis(Task[Results]):
    request: AnalysisRequest
    handler = "fewdims.web.analyze.running:run"
