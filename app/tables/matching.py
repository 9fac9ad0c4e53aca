"""Matching the rows of a table to a study's people."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from ..choices import NO_ID
from ..errors import Remedy
from . import names
from .answers import Answers, UnusableError
from .cells import as_text, is_plain, label_keys, possible_codes
from .codes import Codes
from .people import Rows
from .repeats import ways_on_from_repeats
from .source import ROW

_WITH_UNIT = r"^[$€£]? ?(-?[\d.,]+) ?[%€]?$"  # such as $12 or 40%
_WHOLE_WITH_ZEROS = r"^(-?\d+)[.,]0+$"  # such as 1.0


@dataclass(frozen=True)
class Matched:
    """`owners` has each row's place among the `people`, or null."""

    rows: Rows
    owners: pl.Series
    people: int
    how: str = ""
    notes: tuple[str, ...] = ()  # on the matching, with no id in them
    beside_texts: bool = True  # whether its rows are those of the texts, one for one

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
        """Each person's first cell that holds an answer, or else their first."""
        cells = self.rows.frame[column]
        if self._one_row_each or not is_plain(cells):
            return cells.gather(self._first_rows)
        answering = self._first_labelled_rows(self._row_labels(column))
        return cells.gather(answering.fill_null(self._first_rows))

    def labels(self, column: str) -> pl.Series:
        """Each person's first answer as a label, or null."""
        labels = self._row_labels(column)
        return labels.gather(self._first_labelled_rows(labels))

    def row_that_differs(self, column: str) -> int | None:
        """The number of the first row whose label is not that of its person's earlier rows."""
        rows = self.rows
        cells = pl.DataFrame(
            {
                "id": rows.ids,
                "owner": self.owners,
                "label": self._row_labels(column),
                "row": rows.frame[ROW],
            }
        )
        distinct = cells.drop_nulls().unique(["id", "label"], keep="first", maintain_order=True)
        again = distinct["row"].filter(~distinct["id"].is_first_distinct())
        return again[0] if len(again) else None

    def _row_labels(self, column: str) -> pl.Series:
        """In lower case, with 1 for 1.0, and with null for no answer."""
        table = self.rows.table
        text = as_text(self.rows.frame[column], table.source).str.strip_chars()
        codes = Codes.of(column, self.rows.plan)
        meanings = table.header.value_labels.get(column, {})
        absent = [""]
        for cell in possible_codes(text, numbers_too=bool(codes.missing or meanings)):
            if codes.is_no_answer(cell, meanings.get(cell, cell)):
                absent.append(cell)
        labels = label_keys(text.set(text.is_in(absent), None))
        return labels.str.replace(_WHOLE_WITH_ZEROS, "$1")

    def _first_labelled_rows(self, labels: pl.Series) -> pl.Series:
        rows = self.owners.to_frame("owner").with_row_index().filter(labels.is_not_null())
        return self._by_person(rows.unique("owner", keep="first"))["index"]

    def answers(self, column: str, among: pl.Series) -> Answers:
        """A person's rows may repeat an answer or leave it blank, but must not differ."""
        rows = self.rows
        table = rows.table
        if not is_plain(rows.frame[column]):
            raise UnusableError("it holds neither numbers nor labels")
        text = as_text(rows.frame[column], table.source).str.strip_chars().str.normalize("NFKC")
        text = text.str.replace(_WITH_UNIT, "$1")
        codes = Codes.of(column, rows.plan)
        chosen = self._first_rows if self._one_row_each else self._answering_rows(text, codes)
        text = text.gather(chosen)
        return Answers(
            name=column,
            text=text.set(~among | (text == "").fill_null(False), None).alias("text"),
            rows=rows.frame[ROW].gather(chosen),
            source=table.source,
            codes=codes,
            meanings=table.header.value_labels.get(column, {}),
            nominal=column in table.header.nominal,
        )

    @cached_property
    def _one_row_each(self) -> bool:
        return self.owners.drop_nulls().is_unique().all()

    def _answering_rows(self, text: pl.Series, codes: Codes) -> pl.Series:
        """For each person, the row with their answer, or else with their code for no answer."""
        columns = {"owner": self.owners, "text": text, "row": self.rows.frame[ROW]}
        cells = pl.DataFrame(columns).with_row_index()
        cells = cells.filter(cells["owner"].is_not_null() & (text != ""))
        possible = possible_codes(text, numbers_too=bool(codes.missing))
        is_code = cells["text"].is_in([cell for cell in possible if codes.is_missing(cell)])
        given = cells.filter(~is_code)
        self._check_one_answer_each(given)
        chosen = pl.concat([given, cells.filter(is_code)]).unique("owner", keep="first")
        return self._by_person(chosen)["index"]

    def _check_one_answer_each(self, cells: pl.DataFrame) -> None:
        distinct = cells.unique(["owner", "text"], maintain_order=True)
        again = ~distinct["owner"].is_first_distinct()
        if again.any():
            raise UnusableError(
                "one person has different values on several rows, such as row "
                f"{distinct['row'].filter(again)[0]}",
                *ways_on_from_repeats(self.rows, self.beside_texts),
            )


def _loosely(name: str) -> str:
    """Programs write p01 as p01.txt, and 1 as 1.0."""
    return re.sub(r"\.(txt|docx)$|(?<=^\d{1})[.,]0+$|(?<=\d\d)[.,]0+$", "", name.casefold())


def _without_zeros(name: str) -> str:
    """A spreadsheet writes 060 as 60."""
    return re.sub(r"^0+(?=\d+$)", "", _loosely(name))


def _by_id(rows: Rows, ids: Sequence[str]) -> Matched:
    """Ids are compared as loosely as they can be while all those of each table still differ.

    060 is 60 only if other ids are the same in both, which shows that they follow one numbering.
    """
    both = [set(rows.ids), set(ids)]
    ways = (_without_zeros, _loosely) if both[0] & both[1] else (_loosely,)
    keys = {name: name for name in both[0] | both[1]}
    for looser in ways:
        loose = {name: looser(name) for name in keys}
        if all(len({loose[name] for name in own}) == len(own) for own in both):
            keys = loose
            break
    places = {keys[name]: place for place, name in enumerate(ids)}
    owners = pl.Series([places.get(keys[name]) for name in rows.ids], dtype=pl.Int64)
    how = f"matched by '{rows.roles.id}'"
    return Matched(rows, owners, len(ids), how, _about_zeros(both[0], both[1], keys))


def _about_zeros(ours: set[str], theirs: set[str], keys: Mapping[str, str]) -> tuple[str, ...]:
    alone = theirs - ours
    written = set(map(_loosely, alone))
    unpadded = set(map(_without_zeros, alone))
    differing = [
        name
        for name in ours - theirs
        if _without_zeros(name) in unpadded and _loosely(name) not in written
    ]
    if not differing:
        return ()
    count = f"Ids that differ between the files only in their leading zeros ({len(differing):,})"
    if keys[differing[0]] in {keys[name] for name in alone}:
        return (f"{count} were matched.",)
    return (
        f"{count} were not matched. If they are the same people's, write them alike in both "
        "files. A spreadsheet keeps the zeros if the column is imported as text.",
    )


def match(rows: Rows, people: Rows, ids: list[str], named: bool) -> Matched:
    """Rows are paired by their order only if neither table has ids, or the user says so.

    The people's `ids` are `named` unless they only count the rows.
    """
    error = rows.table.source.error
    column = rows.roles.id
    in_order = Remedy("To pair the rows in their order", "id_column", NO_ID)
    row_names = next(filter(names.is_unnamed, people.table.columns), None)
    if column and rows.ids != ids:
        if rows.plan.repeated:
            raise error("with an outcome on each row, its ids must be the texts', row for row.")
        if not named and row_names and names.is_unnamed(column):
            ids = as_text(people.frame[row_names], people.table.source).to_list()
        elif not named:
            raise error("it has ids, but the texts have none to match them to.", in_order)
        return replace(_by_id(rows, ids), beside_texts=rows.ids == people.ids)
    if not column and named and rows.plan.outcomes_id_column != NO_ID:
        name_it = Remedy("To name it", "id_column")
        raise error("no id column was found.", name_it, in_order, among=rows.table.columns)
    count = len(rows.ids)
    if count != len(ids):
        raise error(f"its {count} rows cannot be paired with {len(ids)} people by order.")
    how = f"matched by '{column}'" if column else "paired in the order of the rows"
    return Matched(rows, pl.int_range(count, eager=True), count, how)
