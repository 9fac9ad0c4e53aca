"""Matching the rows of a table to a study's people."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ..choices import NO_ID
from ..errors import Remedy
from . import names
from .answers import Answers, UnusableError
from .cells import as_text, is_plain
from .people import Rows
from .source import ROW


@dataclass(frozen=True)
class Matched:
    """`owners` has each row's place among the `people`, or null."""

    rows: Rows
    owners: pl.Series
    people: int
    how: str = ""

    def _by_person(self, frame: pl.DataFrame) -> pl.DataFrame:
        everyone = pl.DataFrame({"owner": pl.int_range(self.people, eager=True)})
        return everyone.join(frame, "owner", "left", maintain_order="left")

    @cached_property
    def _first_rows(self) -> pl.Series:
        rows = self.owners.to_frame("owner").with_row_index().unique("owner", keep="first")
        return self._by_person(rows)["index"]

    @property
    def found(self) -> pl.Series:
        return self._first_rows.is_not_null()

    def cells(self, column: str) -> pl.Series:
        return self.rows.frame[column].gather(self._first_rows)

    def answers(self, column: str, among: pl.Series) -> Answers:
        """A person's rows may repeat an answer or leave it blank, but must not differ."""
        rows, header = self.rows, self.rows.table.header
        if not is_plain(rows.frame[column]):
            raise UnusableError("it holds neither numbers nor labels")
        text = (
            as_text(rows.frame[column], rows.table.source).str.strip_chars().str.normalize("NFKC")
        )
        text = text.str.replace(r"^[$€£]? ?(-?[\d.,]+) ?[%€]?$", "$1")
        cells = pl.DataFrame({"owner": self.owners, "text": text, "row": rows.frame[ROW]})
        cells = cells.filter(cells["owner"].is_not_null() & (text != ""))
        codes = rows.marks.codes(column)
        blank = cells["text"].is_in([cell for cell in text.unique() if codes.is_missing(cell)])
        cells = pl.concat([cells.filter(~blank), cells.filter(blank)])
        given = cells[: (~blank).sum()].unique(["owner", "text"], maintain_order=True)
        if (again := ~given["owner"].is_first_distinct()).any():
            raise UnusableError(
                "one person has different values on several rows, such as row "
                f"{given['row'].filter(again)[0]}",
                Remedy("If each row has its own outcome, as in a diary", "repeated", True),
            )
        own = self._by_person(cells.unique("owner", keep="first"))
        labels, nominal = header.value_labels.get(column, {}), column in header.nominal
        text = own["text"].set(~among, None)
        return Answers(column, text, own["row"], rows.table.source, codes, labels, nominal)


def _loosely(name: str) -> str:
    """Programs write p01 as p01.txt, and 1 as 1.0."""
    return re.sub(r"\.(txt|docx)$|(?<=^\d{1})[.,]0+$|(?<=\d\d)[.,]0+$", "", name.casefold())


def _owners(theirs: Sequence[str], ours: Sequence[str]) -> pl.Series:
    distinct = all(len(set(map(_loosely, ids))) == len(set(ids)) for ids in (theirs, ours))
    key = _loosely if distinct else str
    places = {key(name): place for place, name in enumerate(ours)}
    return pl.Series([places.get(key(name)) for name in theirs], dtype=pl.Int64)


def match(rows: Rows, people: Rows, ids: list[str], named: bool) -> Matched:
    """Rows are paired by their order only if neither table has ids, or the user says so.

    The people's `ids` are `named` unless they only count the rows.
    """
    error, column = rows.table.source.error, rows.roles.id
    in_order = Remedy("To pair the rows in their order", "id_column", NO_ID)
    row_names = next(filter(names.is_unnamed, people.table.columns), None)
    if column and rows.ids != ids:
        if rows.marks.repeated:
            raise error("with an outcome on each row, its ids must be the texts', row for row.")
        if not named and row_names and names.is_unnamed(column):
            ids = as_text(people.frame[row_names], people.table.source).to_list()
        elif not named:
            raise error("it has ids, but the texts have none to match them to.", in_order)
        return Matched(rows, _owners(rows.ids, ids), len(ids), f"matched by '{column}'")
    if not column and named and rows.marks.outcomes_id_column != NO_ID:
        name_it = Remedy("To name it", "id_column")
        raise error("no id column was found.", name_it, in_order, among=rows.table.columns)
    if (count := len(rows.ids)) != len(ids):
        raise error(f"its {count} rows cannot be paired with {len(ids)} people by order.")
    how = f"matched by '{column}'" if column else "paired in the order of the rows"
    return Matched(rows, pl.int_range(count, eager=True), count, how)
