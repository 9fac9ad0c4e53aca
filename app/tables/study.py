"""A study in memory: people, their texts or embeddings, and their outcomes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..choices import NO_ID
from ..errors import Remedy, quoted
from .outcomes import MIN_PEOPLE, Outcome, read_outcomes
from .output import read_record
from .people import Rows
from .roles import Role, Roles, assign_roles
from .source import VECTOR
from .table import Table, join


@dataclass(frozen=True)
class Marks:
    """What the user has said about the columns.

    id_column : str, optional
        The column that names people, or "none" if each row is a person.
    text_column : str or list of str, optional
        The columns of texts.
    outcome : str or list of str, optional
        The columns to predict. With `outcomes`, all of its usable columns by default.
    outcomes_id_column : str, optional
        The id column of `outcomes`, or "none" to pair the rows in their order.
    categorical : str or list of str, optional
        Outcomes whose numbers are classes.
    missing : str, number or list of them, optional
        Codes for no answer, such as -99.
    """

    id_column: str | None = None
    text_column: Sequence[str] = ()
    outcome: Sequence[str] = ()
    outcomes_id_column: str | None = None
    categorical: Sequence[str] = ()
    missing: Sequence[str] = ()


def study_roles(table: Table, scores: Table | None, marks: Marks) -> tuple[Roles, Roles | None]:
    """`scores` is the table of outcomes. It may be `table` itself."""
    said = {Role.ID: _listed(marks.id_column), Role.TEXT: marks.text_column}
    if scores is None or scores is table:
        find = [Role.ID, Role.TEXT, *[Role.OUTCOME] * (scores is table)]
        return assign_roles(table, said | {Role.OUTCOME: marks.outcome}, find), None
    roles = assign_roles(table, said, [Role.ID, Role.TEXT])
    said = {Role.ID: _listed(marks.outcomes_id_column), Role.OUTCOME: marks.outcome}
    return roles, assign_roles(scores, said, [Role.ID, Role.OUTCOME], roles.id)


def stream_embeddings(blocks: Iterable[Table], marks: Marks) -> Iterator[NDArray[np.float32]]:
    """Each block's embeddings. The ids are checked at the end, from one dimension of each."""
    narrow = []
    for block in blocks:
        yield block.filled[VECTOR].to_numpy()
        first = pl.Series(VECTOR, block.frame[VECTOR].to_numpy()[:, :1].copy())
        narrow.append(replace(block, frame=block.frame.with_columns(first)))
    Study(join(narrow), None, marks)


def _listed(column: str | None) -> list[str]:
    return [column] if column else []


@dataclass(eq=False, repr=False)
class Study:
    """People and what is known of them, as `fewdims.read` gives it.

    `ids` has the people in order. `texts` has each one's messages, or else `embeddings` has a row
    for each. `outcomes` and `columns` are in the same order. `notes` says how the data were
    understood, and who and what was left out.
    """

    table: Table
    scores: Table | None
    marks: Marks
    pandas: bool = False  # whether it came as a pandas frame, so that results go back as such
    texts: list[list[str]] | None = None
    embeddings: NDArray[np.float32] | None = None
    outcomes: list[Outcome] = field(default_factory=list)

    def __post_init__(self) -> None:
        roles, theirs = study_roles(self.table, self.scores, self.marks)
        rows, self.source = Rows.of(self.table, roles), self.table.source
        if roles.having(Role.TEXT):
            people = rows.texts()
            self.ids, self.texts = list(people), list(people.values())
        else:
            self.ids, self.embeddings = rows.ids, rows.embeddings()
        self.source.check_people(len(self.ids))
        # Row numbers that `embed` wrote must not be matched to another file's ids of 1, 2, 3.
        counted = self.record.get("id_column", "") is None and not self.marks.id_column
        self.id_column = None if counted else roles.id
        self.notes = self._described(rows.layout)
        self._matched = [(rows, pl.Series([rows.first[name] for name in self.ids]))]
        if self.scores and theirs:
            self._matched.append(self._match(Rows.of(self.scores, theirs)))
        rows, places = self._matched[-1]
        self.outcome_notes: list[str] = []
        if self.scores or self.marks.outcome:
            places = places.set(pl.Series(~self.usable), None)
            self.outcome_notes.append(self._counted(rows, places))
            said = (bool(self.marks.outcome), self.marks.categorical, self.marks.missing)
            self.outcomes = read_outcomes(rows, places, *said, self.outcome_notes)
        self.notes += self.outcome_notes

    def __repr__(self) -> str:
        return " ".join(["<Study.", *self.notes]) + ">"

    @cached_property
    def record(self) -> dict[str, Any]:
        """What the file beside a table of embeddings says of them."""
        return read_record(self.source.path) if self.texts is None else {}

    @cached_property
    def usable(self) -> NDArray[np.bool_]:
        """Who has a text or an embedding."""
        if self.embeddings is not None:
            return np.asarray(~np.isnan(self.embeddings[:, 0]))
        return np.array([any(map(str.strip, person)) for person in self.texts or ()])

    @property
    def labelled(self) -> int:
        """The people with the commonest outcome or, if there is none, with a text."""
        return max((outcome.people for outcome in self.outcomes), default=int(self.usable.sum()))

    @property
    def without_text(self) -> list[str]:
        return [name for name, used in zip(self.ids, self.usable, strict=True) if not used]

    @property
    def columns(self) -> pl.DataFrame:
        """The columns that have no role, from each person's first row."""
        return pl.DataFrame(
            {
                column: rows.frame[column].gather(places)
                for rows, places in self._matched
                for column in rows.roles.having(Role.OTHER)
            }
        )

    def _described(self, layout: str) -> list[str]:
        if not self.usable.any():
            raise self.source.error("nobody in it has any usable text.")
        who = "1 person" if len(self.ids) == 1 else f"{len(self.ids):,} people"
        notes = [f"Read {who} from {self.source} ({layout})."]
        if empty := self.without_text:
            notes.append(
                f"{len(empty):,} with no usable text, and so an empty row: {quoted(empty)}."
            )
        return notes

    def _match(self, rows: Rows) -> tuple[Rows, pl.Series]:
        """Rows are paired by their order only if neither file has ids, or the user says so."""
        error = rows.table.source.error
        in_order = Remedy("To pair the rows in their order", "id_column", NO_ID)
        if rows.roles.id:
            if not self.id_column and rows.ids != self.ids:
                raise error("it has ids, but the texts have none to match them to.", in_order)
            return rows, pl.Series([rows.first.get(name) for name in self.ids], dtype=pl.Int64)
        if self.id_column and self.marks.outcomes_id_column != NO_ID:
            name_it = Remedy("To name it", "id_column")
            raise error("no id column was found.", name_it, in_order, among=rows.table.columns)
        if (count := len(rows.ids)) != len(self.ids):
            raise error(f"its {count} rows cannot be paired with {len(self.ids)} people by order.")
        return rows, pl.Series(range(count))

    def _counted(self, rows: Rows, places: pl.Series) -> str:
        if (matched := places.count()) < MIN_PEOPLE:
            raise rows.table.source.error(
                f"only {matched} of its ids belong to people with texts, and {MIN_PEOPLE} are "
                f"needed. Its ids look like {rows.ids[:3]}, and the texts' like {self.ids[:3]}."
            )
        how = (
            f"matched by '{rows.roles.id}'" if rows.roles.id else "paired in the order of the rows"
        )
        return (
            f"{matched:,} people have both texts and a row of outcomes ({how}); "
            f"{self.usable.sum() - matched:,} have only texts and {len(rows.first) - matched:,} "
            "only outcomes."
        )
