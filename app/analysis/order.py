"""What a visitor has sent and chosen."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..registry.catalogue import Wanted
from ..tables.source import NO_ID, Source

if TYPE_CHECKING:
    from ..jobs.inputs import Labels

ID, TEXT, SCORE, CLASSES = "id", "text", "score", "classes"


@dataclass(frozen=True)
class Upload:
    """`roles` says what each used column holds. Without it, the readers find that out."""

    source: Source
    roles: dict[str, str] | None = None

    def having(self, *roles: str) -> tuple[str, ...]:
        return tuple(column for column, role in (self.roles or {}).items() if role in roles)

    def read_for(self, *roles: str) -> Source:
        if self.roles is None:
            return self.source
        if len(ids := self.having(ID)) > 1:
            raise self.source.error("only one column can name the people.")
        return replace(self.source, id_column=ids[0] if ids else NO_ID, columns=self.having(*roles))


@dataclass(frozen=True)
class Order:
    folder: Path
    people: Upload
    outcomes: Upload | None
    models: str | None
    max_people: int
    wanted: Wanted | None = None
    missing: tuple[str, ...] = ()

    @property
    def uploads(self) -> Path:
        """Also holds the vectors of the texts, while the job runs."""
        return self.folder / "uploads"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    def labels(self) -> "Labels | None":
        """From their own file, or else from columns beside the texts."""
        from ..jobs.inputs import Labels

        upload = self.outcomes or self.people
        if not upload.having(SCORE, CLASSES):
            if not self.outcomes:
                return None
            if upload.roles is not None:
                raise upload.source.error("mark at least one of its columns as an outcome.")
        if upload.roles is not None and self.people.having(ID) and not upload.having(ID):
            raise InputError(
                f"Mark the column of {upload.source} that names the people, or add one."
            )
        return Labels(upload.read_for(SCORE, CLASSES), upload.having(CLASSES), self.missing)
