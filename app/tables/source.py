"""Where a table comes from, with what the user has said about reading it."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError, Remedy, TooLargeError

ROW = "\0row"  # the column of row numbers, as an editor or a spreadsheet shows them
EMPTY = "\0empty"  # the column that marks rows with nothing in them
VECTOR = "\0vector"  # the column of embeddings


@dataclass(frozen=True)
class Source:
    path: Path
    sheet: str | None = None
    encoding: str | None = None
    label: str | None = None  # what messages call it, if not by its path
    prefix: str = ""  # of the settings that are about this file, as in outcomes_sheet
    named: tuple[str, ...] = ()  # columns that the user has named, which show where the header is
    embeddings: bool = True  # whether numbered columns may be embeddings
    max_bytes: int | None = None  # once unpacked
    max_people: int | None = None
    scratch: Path | None = None  # where to unpack an archive

    def __str__(self) -> str:
        return self.label or str(self.path)

    @property
    def name(self) -> str:
        """For records and reports, which should not show a user's folders."""
        return self.label or self.path.name

    @property
    def suffix(self) -> str:
        name = self.path.name.lower().removesuffix(".gz")
        return name[name.rfind(".") :] if "." in name else ""

    def error(
        self, problem: str, *remedies: Remedy, row: int | None = None, among: Iterable[str] = ()
    ) -> InputError:
        own = [
            replace(remedy, setting=self.prefix + remedy.setting)
            if remedy.setting in ("id_column", "text_column", "sheet")
            else remedy
            for remedy in remedies
        ]
        where = "" if row is None else f", row {row}"
        return InputError(f"{self}{where}: {problem}", *own, candidates=among)

    def check_size(self, size: int) -> None:
        if self.max_bytes is not None and size > self.max_bytes:
            raise TooLargeError(
                f"{self}: it unpacks to more than the limit of {self.max_bytes // 10**6:,} MB."
            )

    def check_blank_lines(self, text: str) -> None:
        """They pack to nothing, and each takes time to pass over."""
        if self.max_people and text.count("\n") + text.count("\r") > max(len(text) / 4, 10**6):
            raise TooLargeError(f"{self} has millions of blank lines.")

    def check_people(self, count: int) -> None:
        if self.max_people is not None and count > self.max_people:
            raise TooLargeError(f"{self} has over {self.max_people:,} people, which is the limit.")

    @contextmanager
    def reading(self, *others: type[BaseException]) -> Iterator[None]:
        """Turn what the libraries raise on a damaged file into an error that names it."""
        try:
            yield
        except InputError:
            raise
        except FileNotFoundError:
            raise self.error("there is no such file.") from None
        except (  # type: ignore[misc]
            OSError,
            EOFError,
            ValueError,
            RuntimeError,
            zlib.error,
            zipfile.BadZipFile,
            KeyError,
            SyntaxError,
            *others,
        ) as error:
            problem = f"it is damaged, or not a {self.suffix} file. Save or export it again."
            if isinstance(error, PermissionError):
                problem = (
                    "it cannot be opened. Close it in other programs, and check its permissions."
                )
            raise self.error(problem) from error
