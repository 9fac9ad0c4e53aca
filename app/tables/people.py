"""From the rows of a table to people, with their texts or embeddings."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import Remedy, quoted
from ..plan.model import Plan
from .cells import as_text, is_total, read_ids
from .codes import Codes
from .roles import Role, Roles
from .source import ROW, VECTOR
from .table import Table

_ROUNDED = r"^\d([.,]\d+)?[eE]\+\d+$"  # such as 1.23E+17
_BLANK = "(blank)"  # an empty id, as a spreadsheet's filter calls it, so that the user can name it


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


@dataclass
class Rows:
    """The rows of a table that count, and whose each is."""

    table: Table
    roles: Roles
    plan: Plan
    left_out: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.left_out.update(self.table.left_out)
        column = self.roles.sure().id
        if not column:
            # An empty row is then a person too, or everyone after it would be renumbered.
            self.frame = self.table.frame
            self.ids = numbered(len(self.frame))
            return
        frame = self.table.filled
        ids = read_ids(frame, column, self.table.source, blank_as=_BLANK)
        self._check_not_rounded(ids, frame[ROW])
        has_id = ~ids.is_in(self._codes_for_no_id(column, ids, frame[ROW]))
        if not has_id.any():
            raise self.table.source.error(f"no row has an id in '{column}'.")
        self.frame = frame if has_id.all() else frame.filter(has_id)
        self.ids = ids.filter(has_id).to_list()

    def _check_not_rounded(self, ids: pl.Series, row_numbers: pl.Series) -> None:
        rounded = ids.str.contains(_ROUNDED)
        if rounded.any():
            raise self.table.source.error(
                f"the id {ids.filter(rounded)[0]} has been rounded, as Excel does to long "
                "numbers, so people can no longer be told apart. Export the data again, with the "
                "ids as text.",
                row=row_numbers.filter(rounded)[0],
            )

    def _codes_for_no_id(self, column: str, ids: pl.Series, row_numbers: pl.Series) -> list[str]:
        """Those that the user declared. Another, on several rows, would make them one person."""
        codes = Codes.of(column, self.plan)
        counts = Counter(ids)
        declared = []
        for name in filter(codes.is_no_id, counts):
            if codes.is_declared(name):
                declared.append(name)
                self.left_out["rows with no id"] += counts[name]
            elif name == _BLANK:
                raise self.table.source.error(
                    f"the id in '{column}' is empty. Fill it in.",
                    Remedy("To leave out rows with no id", "missing", [*self.plan.missing, name]),
                    row=row_numbers.filter(ids == name)[0],
                )
            elif counts[name] > 1:
                raise self.table.source.error(
                    f"the id in '{column}' is missing on {counts[name]} rows, which say '{name}'.",
                    Remedy("To leave those rows out", "missing", [*self.plan.missing, name]),
                    Remedy("If that is one person's id", "real", [f"{column}={name}"]),
                    row=row_numbers.filter(ids == name)[0],
                )
        return declared

    @property
    def numbers(self) -> pl.Series:
        """Of the rows, as the file has them."""
        return self.frame[ROW]

    @cached_property
    def first(self) -> dict[str, int]:
        """Each id's first row."""
        first: dict[str, int] = {}
        for row, name in enumerate(self.ids):
            first.setdefault(name, row)
        return first

    @cached_property
    def messages(self) -> dict[str, list[list[str]]]:
        """For each column of texts, each row's messages. One that is no answer is empty."""
        found = {name: self._messages(name) for name in self.roles.having(Role.TEXT)}
        if found and not any(m.strip() for rows in found.values() for row in rows for m in row):
            raise self.table.source.error(f"there is no text in {quoted(found)}.")
        return found

    def _messages(self, name: str) -> list[list[str]]:
        """A cell of JSON, Parquet or a data frame may hold a list of messages."""
        column = self.frame[name]
        codes = Codes.of(name, self.plan)

        def answer(cell: str | None) -> str:
            if cell and cell.strip() and codes.is_no_text(cell):
                self.left_out[f"texts that only say {cell.strip()}"] += 1
                return ""
            return cell or ""

        if column.dtype == pl.List(pl.String):
            return [list(map(answer, cell or ())) for cell in column.to_list()]
        return [[answer(cell)] for cell in as_text(column, self.table.source)]

    def embeddings(self) -> NDArray[np.float32]:
        error = self.table.source.error
        vectors = self.frame[VECTOR].to_numpy()
        for row, name in enumerate(self.ids):
            if self.first[name] != row and not self.plan.repeated:
                raise error(f"the id '{name}' is on several rows. Give one row a person.")
        if is_total(self.ids[-1]):
            raise error(
                f"'{self.ids[-1]}' looks like a sum, not a person.", row=self.frame[ROW][-1]
            )
        for person in np.flatnonzero(~np.isfinite(vectors).all(1)).tolist():
            if not np.isnan(vectors[person]).all():
                raise error(
                    f"the embedding of '{self.ids[person]}' has NaN, a gap or something that is "
                    f"not a finite number at dimension {np.isfinite(vectors[person]).argmin()} "
                    "(counting from 0).",
                    row=self.frame[ROW][person],
                )
        return vectors

    @property
    def layout(self) -> str:
        """How the table was understood, to tell the user."""
        texts = self.roles.having(Role.TEXT)
        content = f"texts from {quoted(texts)}" if texts else "embeddings"
        if self.roles.unused_texts:
            content += f", not {quoted(self.roles.unused_texts)}"
        if self.roles.id:
            return f"{content}; ids from '{self.roles.id}'"
        return f"{content}; no ids, so each row is a person, numbered from 1"
