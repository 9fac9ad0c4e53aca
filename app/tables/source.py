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
CELL_BYTES = 8  # what a cell is taken to need in memory, when its file is checked against a limit

_FILE_SETTINGS = ("id_column", "text_column", "sheet")  # those that take a source's prefix
# Text is mostly blank lines if it has a line end in every few characters, and a great many of them.
_FEWEST_CHARACTERS_A_LINE = 4
_HARMLESS_LINES = 10**6
# What the libraries raise on a damaged file.
_DAMAGE: tuple[type[BaseException], ...] = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    zipfile.BadZipFile,
    KeyError,
    SyntaxError,
)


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
        """An error that names the file, and the row if there is one."""
        prefixed = [self._prefixed(remedy) for remedy in remedies]
        where = "" if row is None else f", row {row}"
        return InputError(f"{self}{where}: {problem}", *prefixed, candidates=among)

    def _prefixed(self, remedy: Remedy) -> Remedy:
        if remedy.setting in _FILE_SETTINGS:
            return replace(remedy, setting=self.prefix + remedy.setting)
        return remedy

    def check_size(self, size: int) -> None:
        if self.max_bytes is not None and size > self.max_bytes:
            raise TooLargeError(
                f"{self}: it unpacks to more than the limit of {self.max_bytes // 10**6:,} MB."
            )

    def check_blank_lines(self, text: str) -> None:
        """They pack to nothing, and each takes time to pass over."""
        if not self.max_people:
            return
        lines = text.count("\n") + text.count("\r")
        if lines > max(len(text) / _FEWEST_CHARACTERS_A_LINE, _HARMLESS_LINES):
            raise TooLargeError(f"{self} has millions of blank lines.")

    def check_people(self, count: int) -> None:
        if self.max_people is not None and count > self.max_people:
            raise TooLargeError(f"{self} has over {self.max_people:,} people, which is the limit.")

    @contextmanager
    def reading(self, *others: type[BaseException]) -> Iterator[None]:
        """Turn what the libraries raise on a damaged file into an error that names it."""
        damage = (*_DAMAGE, *others)
        try:
            yield
        except InputError:
            raise
        except FileNotFoundError:
            raise self.error("there is no such file.") from None
        except PermissionError as error:
            raise self.error(
                "it cannot be opened. Close it in other programs, and check its permissions."
            ) from error
        except damage as error:
            raise self.error(
                f"it is damaged, or not a {self.suffix} file. Save or export it again."
            ) from error
