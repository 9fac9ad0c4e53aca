"""What a visitor has sent and chosen, and what the workers answer."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...choices import NO_ID
from ...errors import InputError
from ...tables.source import Source
from ..workers import Task

ID, TEXT, SCORE, CLASSES = "id", "text", "score", "classes"
CONTROL, CONTROL_CLASSES, GROUP, ITEM, REVERSED = (
    "control",
    "control-classes",
    "by",
    "item",
    "reversed",
)
MAX_COLUMNS = 2000
_SCALE = "scale"  # its name, unless it is given one
LISTS, TICKS = ("missing", "real", "only"), ("repeated", "explain", "by_order")


@dataclass(frozen=True)
class Upload:
    """`marks` says what each used column holds. Without it, the library finds that out."""

    source: Source
    marks: dict[str, str] | None = None
    like: dict[str, str] = field(default_factory=dict)  # each outcome's construct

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
    lists: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in LISTS})
    ticked: frozenset[str] = frozenset()
    scale: str = ""
    scale_like: str = ""
    predictor: Path | None = None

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

    @property
    def like(self) -> dict[str, str]:
        """Each outcome's construct."""
        summed = self.scale_like and self.scores.having(ITEM, REVERSED)
        return self.scores.like | ({self.scale or _SCALE: self.scale_like} if summed else {})

    def remove_unused_uploads(self) -> None:
        used = [
            self.people.source.path,
            self.outcomes and self.outcomes.source.path,
            self.predictor,
        ]
        for path in self.uploads.glob("*"):
            if path not in used and path.is_file() and path.suffix != ".db":
                path.unlink()

    def marks(self) -> dict[str, Any]:
        """As keywords of `fewdims.read`."""

        def having(*marks: str) -> list[str]:
            return [
                c
                for upload in (self.people, self.outcomes)
                if upload
                for c in upload.having(*marks)
            ]

        if len(groups := having(GROUP)) > 1:
            raise InputError("Only one column can give the groups to compare.")
        items = [*having(ITEM), *(f"-{column}" for column in having(REVERSED))]
        return self.lists | {
            "id_column": self.people.id_column(),
            "text_column": having(TEXT),
            "outcome": having(SCORE, CLASSES),
            "outcomes_id_column": self.outcomes and self.outcomes.id_column(),
            "categorical": having(CLASSES, CONTROL_CLASSES),
            "control": having(CONTROL, CONTROL_CLASSES),
            "by": next(iter(groups), None),
            "scale": {self.scale or _SCALE: items} if items else (),
            "repeated": "repeated" in self.ticked,
        }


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
class RunAnalysis(Task[Results]):
    request: AnalysisRequest
    handler = "fewdims.web.analyze.running:run"
