"""What a visitor has sent and chosen, and what the workers answer."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...choices import NO_ID
from ...errors import InputError
from ...tables.source import Source
from ..workers import Task

ID, TEXT, SCORE, CLASSES = "id", "text", "score", "classes"
MAX_COLUMNS = 2000


@dataclass(frozen=True)
class Upload:
    """`marks` says what each used column holds. Without it, the library finds that out."""

    source: Source
    marks: dict[str, str] | None = None

    def having(self, *marks: str) -> list[str]:
        return [column for column, mark in (self.marks or {}).items() if mark in marks]

    def id_column(self) -> str | None:
        if len(ids := self.having(ID)) > 1:
            raise self.source.error("only one column can name the people.")
        return None if self.marks is None else next(iter(ids), NO_ID)


@dataclass(frozen=True)
class AnalysisRequest:
    folder: Path
    people: Upload
    outcomes: Upload | None
    models: str | None
    model: dict[str, str] = field(default_factory=dict)  # the domain, method, samples and k
    missing: tuple[str, ...] = ()

    @property
    def uploads(self) -> Path:
        """Also holds the vectors of the texts, while the job runs."""
        return self.folder / "uploads"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    def marks(self) -> dict[str, Any]:
        """As keywords of `fewdims.read`."""
        scores = self.outcomes or self.people
        return {
            "id_column": self.people.id_column(),
            "text_column": self.people.having(TEXT),
            "outcome": scores.having(SCORE, CLASSES),
            "outcomes_id_column": self.outcomes and self.outcomes.id_column(),
            "categorical": scores.having(CLASSES),
            "missing": self.missing,
        }


@dataclass
class FilePreview:
    """`columns` has the first cells of each column that could be marked."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)
    wording: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    embeddings: bool = False


@dataclass
class Preview:
    people: FilePreview
    outcomes: FilePreview | None
    notes: list[str] = field(default_factory=list)
    problem: InputError | None = None
    notice: str = ""  # why a job that could start has not

    @property
    def files(self) -> list[FilePreview]:
        return [self.people, *filter(None, [self.outcomes])]


@dataclass(frozen=True)
class Results:
    scores: list[str]
    methods: str
    reason: str  # for the number of features


@dataclass(frozen=True)
class MakePreview(Task[Preview]):
    request: AnalysisRequest
    handler = "fewdims.web.analyze.previewing:preview"


@dataclass(frozen=True)
class RunAnalysis(Task[Results]):
    request: AnalysisRequest
    handler = "fewdims.web.analyze.running:run"
