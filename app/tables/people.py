"""From the rows of a table to people, with their texts or embeddings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import quoted
from .cells import as_text, is_total, read_ids
from .roles import Role, Roles
from .source import ROW, VECTOR
from .table import Table


def numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


@dataclass(frozen=True)
class Rows:
    """The rows of a table that count, and whose each is."""

    table: Table
    roles: Roles
    frame: pl.DataFrame
    ids: list[str]

    @staticmethod
    def of(table: Table, roles: Roles) -> "Rows":
        if column := roles.sure().id:
            return Rows(
                table, roles, table.filled, list(read_ids(table.filled, column, table.source))
            )
        # An empty row is then a person too, or everyone after it would be renumbered.
        return Rows(table, roles, table.frame, numbered(len(table.frame)))

    @cached_property
    def first(self) -> dict[str, int]:
        """Each id's first row."""
        return {name: row for row, name in reversed(list(enumerate(self.ids)))}

    def texts(self) -> dict[str, list[str]]:
        people: dict[str, list[str]] = {}
        columns = self.roles.having(Role.TEXT)
        for name, *cells in zip(self.ids, *map(self._messages, columns), strict=True):
            people.setdefault(name, []).extend(message for cell in cells for message in cell)
        if is_total(self.ids[-1]) and not any(people[self.ids[-1]]):
            del people[self.ids[-1]]
        if not any(message.strip() for person in people.values() for message in person):
            raise self.table.source.error(f"there is no text in {quoted(columns)}.")
        return people

    def _messages(self, name: str) -> list[list[str]]:
        """A cell of JSON, Parquet or a data frame may hold a list of messages."""
        if (column := self.frame[name]).dtype == pl.List(pl.String):
            return [[message or "" for message in cell or ()] for cell in column.to_list()]
        return [[message] for message in as_text(column, self.table.source)]

    def embeddings(self) -> NDArray[np.float32]:
        error, vectors = self.table.source.error, self.frame[VECTOR].to_numpy()
        for row, name in enumerate(self.ids):
            if self.first[name] != row:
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
        texts, unused = self.roles.having(Role.TEXT), self.roles.unused_texts
        content = f"texts from {quoted(texts)}" if texts else "embeddings"
        ids = "no ids, so each row is a person, numbered from 1"
        ids = f"ids from '{self.roles.id}'" if self.roles.id else ids
        return f"{content}{f', not {quoted(unused)}' if unused else ''}; {ids}"
