"""What a visitor has sent and chosen, and what the workers answer."""

from dataclasses import dataclass, field
from pathlib import Path

from ...choices import NO_ID
from ...errors import InputError
from ...plan.model import Plan
from ...tables.source import Source
from ..workers import Task

# What a column can be marked as.
ID = "id"
TEXT = "text"
SCORE = "score"
CLASSES = "classes"
CONTROL = "control"
CONTROL_CLASSES = "control-classes"
GROUP = "by"
CLUSTER = "cluster"
ITEM = "item"
REVERSED = "reversed"

MAX_COLUMNS = 2000
LISTS = ("missing", "real", "only")
TICKS = ("repeated", "explain", "other_people", "by_order", "no_clusters")


@dataclass(frozen=True)
class Upload:
    """`marks` says what each used column holds. Without it, the library finds that out."""

    source: Source
    marks: dict[str, str] | None = None
    like: dict[str, str] = field(default_factory=dict)  # each outcome's construct

    def having(self, *marks: str) -> list[str]:
        return [column for column, mark in (self.marks or {}).items() if mark in marks]

    def id_column(self) -> str | None:
        ids = self.having(ID)
        if len(ids) > 1:
            raise self.source.error("only one column can name the people.")
        return None if self.marks is None else next(iter(ids), NO_ID)


@dataclass(frozen=True)
class AnalysisRequest:
    """The files, and the state of the form. `planning.plan_of` makes a `Plan` of them."""

    folder: Path
    people: Upload
    outcomes: Upload | None
    models: str | None
    model: dict[str, str] = field(default_factory=dict)  # the domain, method, samples and k
    lists: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in LISTS})
    ticked: frozenset[str] = frozenset()
    scale: str = ""
    scale_like: str = ""
    labels: str = ""  # with a line for each outcome, as the keyword takes them
    range: str = ""  # likewise
    predictor: Path | None = None
    saved: Plan = field(default_factory=Plan)  # an uploaded plan, which the form overrides

    @property
    def uploads(self) -> Path:
        """Also holds the vectors of the texts, while the job runs."""
        return self.folder / "uploads"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def scores(self) -> Upload:
        return self.outcomes or self.people

    def having(self, *marks: str) -> list[str]:
        """The columns of either file with one of these marks."""
        uploads = filter(None, [self.people, self.outcomes])
        return [column for upload in uploads for column in upload.having(*marks)]

    @property
    def constructs(self) -> set[str]:
        return {*self.scores.like.values(), self.scale_like} - {""}

    def remove_unused_uploads(self) -> None:
        used = [
            self.people.source.path,
            self.outcomes and self.outcomes.source.path,
            self.predictor,
        ]
        for path in self.uploads.glob("*"):
            if path not in used and path.is_file() and path.suffix != ".db":
                path.unlink()


@dataclass
class FilePreview:
    """`columns` has the first cells of each column that could be marked."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)
    wording: dict[str, str] = field(default_factory=dict)
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    embeddings: bool = False
    doubtful_encoding: bool = False


@dataclass
class Preview:
    people: FilePreview
    outcomes: FilePreview | None
    notes: list[str] = field(default_factory=list)
    problem: InputError | None = None
    notice: str = ""  # why a job that could start has not
    by_order: bool = False  # whether two files would be paired by the order of their rows

    @property
    def files(self) -> list[FilePreview]:
        return [self.people, *filter(None, [self.outcomes])]


@dataclass(frozen=True)
class Results:
    scores: list[str]
    methods: str = ""
    reason: str = ""  # for the number of features
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class MakePreview(Task[Preview]):
    request: AnalysisRequest
    handler = "fewdims.web.analyze.previewing:preview"


@dataclass(frozen=True)
class OpenPlan(Task[AnalysisRequest]):
    """Fill in the request's form from an uploaded plan."""

    request: AnalysisRequest
    plan: Source
    constructs: tuple[str, ...]  # those on offer
    handler = "fewdims.web.analyze.opening:open_plan"


@dataclass(frozen=True)
class RunAnalysis(Task[Results]):
    request: AnalysisRequest
    handler = "fewdims.web.analyze.running:run"
