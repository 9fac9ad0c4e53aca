"""A file to read, with what the user has said about it."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, TooLargeError

NO_ID = "none"  # as an id column, it says that each row is a person


@dataclass(frozen=True)
class Source:
    path: Path
    id_column: str | None = None
    columns: tuple[str, ...] = ()  # of texts, or of outcomes
    sheet: str | None = None
    encoding: str = "utf-8"
    label: str | None = None  # what messages call it, if not by its path
    id_option: str = "--id-column"  # how messages tell the user to name the id column
    max_bytes: int | None = None  # once unpacked

    def __str__(self) -> str:
        return self.label or str(self.path)

    @property
    def name(self) -> str:
        """For records and reports, which should not show a user's folders."""
        return self.label or self.path.name

    def error(self, problem: str, row: int | None = None) -> InputError:
        return InputError(f"{self}{'' if row is None else f', row {row}'}: {problem}")

    def check_size(self, size: int) -> None:
        if self.max_bytes is not None and size > self.max_bytes:
            raise TooLargeError(
                f"{self}: it unpacks to more than the limit of {self.max_bytes // 10**6:,} MB."
            )
