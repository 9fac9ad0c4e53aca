"""A study in memory: people, their texts or embeddings, and their outcomes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import Remedy, quoted
from .cells import is_total
from .marks import Marks
from .matching import Matched, match
from .outcomes import MIN_PEOPLE, Outcome
from .output import read_record
from .people import Rows
from .roles import Role, study_roles
from .source import VECTOR
from .surveys import chosen_rows
from .table import Table, join
from .variables import Variables


class Study:
    """People and what is known of them, as `fewdims.read` gives it.

    `ids` has the people in order. `texts` has each one's messages, or else `embeddings` has a row
    for each. `outcomes`, `controls`, `by` and the other `columns` are in the same order. With an
    outcome on each row, all of these have one entry a row, and ids repeat.

    `notes` says how the data were understood, and who and what was left out. `shareable_notes` are
    those of them that hold no id.
    """

    def __init__(
        self, table: Table, scores: Table | None, marks: Marks, pandas: bool = False
    ) -> None:
        self.table, self.scores, self.marks, self.source = table, scores, marks, table.source
        self.pandas = pandas  # whether it came as a pandas frame, so that results go back as such
        kept = chosen_rows(table, marks.only)
        kept_scores = kept if scores is table else chosen_rows(scores) if scores else None
        roles, their_roles = study_roles(kept, kept_scores, marks)
        own = self._read_people(rows := Rows(kept, roles, marks))
        # Row numbers that `embed` wrote must not be matched to another file's ids of 1, 2, 3.
        counted = self.record.get("id_column", "") is None and not marks.id_column
        self.id_column = None if counted else roles.id
        if marks.repeated and len(rows.first) == len(rows.ids):
            name_it = Remedy("To name the column of people", "id_column")
            raise self.source.error("nobody in it has more than one row.", name_it)
        self.shareable_notes: list[str] = []
        self.notes = self._described(rows)
        self._tables = [own]
        if kept_scores and their_roles:
            theirs = Rows(kept_scores, their_roles, marks)
            self._tables.append(match(theirs, rows, self.ids, bool(self.id_column)))
        self.outcomes: list[Outcome] = []
        self.controls: list[Outcome] = []
        self.by: Outcome | None = None
        if scores or marks.outcome or marks.scale:
            among = self._check_matches(self._tables[-1])
            variables = Variables(self._tables, self.ids, among, marks)
            self.outcomes, self.controls, self.by = (
                variables.outcomes,
                variables.controls,
                variables.by,
            )
            self._note(*variables.notes)

    def __repr__(self) -> str:
        return " ".join(["<Study.", *self.notes]) + ">"

    def _read_people(self, rows: Rows) -> Matched:
        self.ids = rows.ids if self.marks.repeated else list(dict.fromkeys(rows.ids))
        places = {name: place for place, name in enumerate(self.ids)}
        owners = (
            list(range(len(rows.ids))) if self.marks.repeated else [places[n] for n in rows.ids]
        )
        self.embeddings = None if rows.messages else rows.embeddings()
        self.questions: dict[str, list[list[str]]] = {
            q: [[] for _ in self.ids] for q in rows.messages
        }
        texts: list[list[str]] = [[] for _ in self.ids]
        for row, owner in enumerate(owners):
            for question, messages in rows.messages.items():
                self.questions[question][owner] += messages[row]
                texts[owner] += messages[row]
        if is_total(self.ids[-1]) and not any(texts[-1]):
            self.ids = self.ids[:-1]
            for people in (texts, *self.questions.values()):
                people.pop()
        self.texts = texts if rows.messages else None
        self.source.check_people(len(self.ids))
        return Matched(rows, pl.Series(owners), len(self.ids))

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
        having = [np.isfinite(outcome.values) for outcome in self.outcomes] or [self.usable]
        return max(len(set(compress(self.ids, own))) for own in having)

    @property
    def without_text(self) -> list[str]:
        return list(compress(self.ids, ~self.usable))

    @property
    def columns(self) -> pl.DataFrame:
        """The columns that have no role, from each person's first row."""
        others = ((t, column) for t in self._tables for column in t.rows.roles.having(Role.OTHER))
        return pl.DataFrame({column: table.cells(column) for table, column in others})

    def _note(self, *notes: str) -> None:
        self.notes += notes
        self.shareable_notes += notes

    def _described(self, rows: Rows) -> list[str]:
        if not self.usable.any():
            raise self.source.error("nobody in it has any usable text.")
        who = "1 person" if (people := len(set(self.ids))) == 1 else f"{people:,} people"
        who = f"{len(self.ids):,} rows of {who}" if self.marks.repeated else who
        self.notes = [f"Read {who} from {self.source} ({rows.layout}).", *rows.table.header.notes]
        self._note(*_left_out(rows))
        if empty := self.without_text:
            self.notes.append(
                f"{len(empty):,} with no usable text, and so an empty row: {quoted(empty)}."
            )
            self.shareable_notes.append(f"Of {who}, {len(empty):,} had no usable text.")
        return self.notes

    def _check_matches(self, table: Matched) -> pl.Series:
        among, rows = table.found & pl.Series(self.usable), table.rows
        if (matched := int(among.sum())) < MIN_PEOPLE:
            problem = (
                f"only {matched} of its ids belong to people with texts, and "
                f"{MIN_PEOPLE} are needed."
            )
            examples = f" Its ids look like {rows.ids[:3]}, and the texts' like {self.ids[:3]}."
            raise rows.table.source.error(problem + examples * bool(table.how))
        if table.how:
            only_texts = list(compress(self.ids, self.usable & ~among.to_numpy()))
            has_text = among.gather(table.owners).fill_null(False)
            only_scores = list(dict.fromkeys(compress(rows.ids, ~has_text)))
            self.notes += rows.table.header.notes
            self._note(
                *_left_out(rows, " of the outcomes"),
                f"{matched:,} people have both texts and a row of outcomes ({table.how}); "
                f"{len(only_texts):,} have only texts and {len(only_scores):,} only outcomes.",
            )
            unmatched = {"texts": only_texts, "outcomes": only_scores}
            self.notes += [f"Only {what}: {quoted(ids)}." for what, ids in unmatched.items() if ids]
        return among


def _left_out(rows: Rows, where: str = "") -> list[str]:
    counts = ", ".join(f"{reason} ({count:,})" for reason, count in rows.left_out.items())
    return [f"Left out{where}: {counts}."] if counts else []


def stream_embeddings(blocks: Iterable[Table], marks: Marks) -> Iterator[NDArray[np.float32]]:
    """Each block's embeddings. The ids are checked at the end, from one dimension of each."""
    narrow = []
    for block in blocks:
        yield block.filled[VECTOR].to_numpy()
        first = pl.Series(VECTOR, block.frame[VECTOR].to_numpy()[:, :1].copy())
        narrow.append(replace(block, frame=block.frame.with_columns(first)))
    Study(join(narrow), None, marks)
