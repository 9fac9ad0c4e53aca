"""A study in memory: people, their texts or embeddings, and their outcomes."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError, Remedy, quoted
from ..plan.model import Plan
from . import names
from .assigning import study_roles
from .cells import is_plain, is_total
from .clusters import cluster_labels, with_checked_clusters
from .covariates import check_groups
from .filling import filled_plan
from .matching import Matched, match
from .mixtures import check_no_ratings
from .outcomes import MIN_PEOPLE, Outcome
from .output import read_record
from .people import Rows
from .preparing import prepare
from .roles import Role
from .source import VECTOR
from .table import Table, join
from .variables import Variables

# The parts of a plan that reading does not look at.
_ANALYSES = (
    *("encoder", "layer", "precision", "domain", "method", "samples", "k", "release"),
    *("other_people", "seed", "draws", "explain", "disattenuate"),
    *("compare", "compare_draws", "compare_encoder", "vectors"),
)


class Study:
    """People and what is known of them, as `fewdims.read` gives it.

    `ids` has the people in order. `texts` has each one's messages, or else `embeddings` has a row
    for each. `outcomes`, `controls`, `by` and the other `columns` are in the same order. With an
    outcome on each row, all of these have one entry a row, and ids repeat.

    `notes` says how the data were understood, and who and what was left out. `shareable_notes` are
    those of them that hold no id.

    `asked` is the plan that it was read by, and `plan` is that plan with every guess filled in.
    """

    def __init__(
        self, table: Table, scores: Table | None, plan: Plan, pandas: bool = False
    ) -> None:
        self.table = table
        self.scores = scores
        self.asked = plan
        self.source = table.source
        self.pandas = pandas  # whether it came as a pandas frame, so that results go back as such
        self.notes: list[str] = []
        self.shareable_notes: list[str] = []
        plan.check_complete()
        check_groups(plan)

        prepared = prepare(table, scores, plan)
        kept = prepared.table
        kept_scores = prepared.scores
        plan = prepared.plan
        roles, score_roles = study_roles(kept, kept_scores, plan)
        rows = Rows(kept, roles, plan)
        check_no_ratings(rows)
        self._tables = [self._read_people(rows)]
        # Row numbers that `embed` wrote must not be matched to another file's ids of 1, 2, 3.
        only_counted = self.record.get("id_column", "") is None and not plan.id_column
        self.id_column = None if only_counted else roles.id
        if plan.repeated and len(rows.first) == len(rows.ids):
            raise plan.located(self._not_repeated(plan), "repeated")
        self._describe(rows)

        score_rows = None
        if kept_scores and score_roles:
            score_rows = Rows(kept_scores, score_roles, plan)
            self._tables.append(match(score_rows, rows, self.ids, bool(self.id_column)))
        variables = None
        if scores or plan.outcomes:
            among = self._check_matches(self._tables[-1])
            variables = Variables(self._tables, self.ids, among, plan)
            self._note(*variables.notes)
        self.outcomes: list[Outcome] = variables.outcomes if variables else []
        self.controls: list[Outcome] = variables.controls if variables else []
        self.by: Outcome | None = variables.by if variables else None
        filled = filled_plan(plan, rows, score_rows, variables, [table, scores or table])
        self.plan = with_checked_clusters(filled, self._tables)

    def __repr__(self) -> str:
        return " ".join(["<Study.", *self.notes]) + ">"

    def by_plan(self, plan: Plan) -> "Study":
        """The same tables under another plan. They are read again only if that changes them."""
        if plan == self.asked:
            return self
        analyses = {name: getattr(plan, name) for name in _ANALYSES}
        if replace(self.asked, **analyses) != plan:
            return Study(self.table, self.scores, plan, self.pandas)
        study = copy(self)
        study.asked = plan
        study.plan = replace(self.plan, **analyses)
        return study

    def _read_people(self, rows: Rows) -> Matched:
        if self.asked.repeated:
            self.ids = rows.ids
            owners = list(range(len(rows.ids)))
        else:
            self.ids = list(dict.fromkeys(rows.ids))
            places = {name: place for place, name in enumerate(self.ids)}
            owners = [places[name] for name in rows.ids]
        self.embeddings = None if rows.messages else rows.embeddings()
        self.questions: dict[str, list[list[str]]] = {
            question: [[] for _ in self.ids] for question in rows.messages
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
        """The columns that have no role, with each person's first answer in each."""
        columns = {}
        for table in self._tables:
            for column in table.rows.roles.having(Role.OTHER):
                columns[column] = table.cells(column)
        return pl.DataFrame(columns)

    @property
    def label_columns(self) -> list[str]:
        """The columns that could be clusters: all whose cells repeat, but ids, texts and items."""
        found = list(self.plan.cluster_columns)
        for table in self._tables:
            for column, role in table.rows.roles.of.items():
                cells = table.rows.frame[column]
                is_free = role not in (Role.ID, Role.TEXT, Role.ITEM) and is_plain(cells)
                if is_free and cells.n_unique() < len(cells):
                    found.append(column)
        return list(dict.fromkeys(found))

    def labels(self, name: str) -> pl.Series:
        """A column of either table as strings, one for each of the `ids`, with null for no answer.

        They are in lower case, and 1.0 is "1", so that equal labels mean one cluster.
        """
        return cluster_labels(self._tables, self.ids, name, self.plan)

    def _not_repeated(self, plan: Plan) -> InputError:
        misused = [name for name in plan.covariates if names.is_surely_id(name)]
        if misused:
            return self.source.error(
                f"'{misused[0]}' names the people, so it cannot be a control, a group or a "
                "cluster. A person's rows are always kept together, and accuracy within people is "
                "always given."
            )
        name_it = Remedy("To name the column of people", "id_column")
        return self.source.error("nobody in it has more than one row.", name_it)

    def _note(self, *notes: str) -> None:
        self.notes += notes
        self.shareable_notes += notes

    def _describe(self, rows: Rows) -> None:
        if not self.usable.any():
            raise self.source.error("nobody in it has any usable text.")
        people = len(set(self.ids))
        who = "1 person" if people == 1 else f"{people:,} people"
        if self.asked.repeated:
            who = f"{len(self.ids):,} rows of {who}"
        self.notes.append(f"Read {who} from {self.source} ({rows.layout}).")
        self.notes += rows.table.header.notes
        self._note(*_left_out(rows))
        empty = self.without_text
        if empty:
            self.notes.append(
                f"{len(empty):,} with no usable text, and so an empty row: {quoted(empty)}."
            )
            self.shareable_notes.append(f"Of {who}, {len(empty):,} had no usable text.")

    def _check_matches(self, table: Matched) -> pl.Series:
        """Who has both a text and a row in the table of outcomes."""
        rows = table.rows
        among = table.found & pl.Series(self.usable)
        matched = int(among.sum())
        if matched < MIN_PEOPLE:
            problem = (
                f"only {matched} of its ids belong to people with texts, and "
                f"{MIN_PEOPLE} are needed."
            )
            if table.how:
                problem += f" Its ids look like {rows.ids[:3]}, and the texts' like {self.ids[:3]}."
            raise rows.table.source.error(" ".join([problem, *table.notes]))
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
            self._note(*table.notes)
            if only_texts:
                self.notes.append(f"Only texts: {quoted(only_texts)}.")
            if only_scores:
                self.notes.append(f"Only outcomes: {quoted(only_scores)}.")
        return among


def _left_out(rows: Rows, where: str = "") -> list[str]:
    counts = ", ".join(f"{reason} ({count:,})" for reason, count in rows.left_out.items())
    return [f"Left out{where}: {counts}."] if counts else []


def stream_embeddings(blocks: Iterable[Table], plan: Plan) -> Iterator[NDArray[np.float32]]:
    """Each block's embeddings. The ids are checked at the end, from one dimension of each."""
    narrow = []
    for block in blocks:
        yield block.filled[VECTOR].to_numpy()
        first = pl.Series(VECTOR, block.frame[VECTOR].to_numpy()[:, :1].copy())
        narrow.append(replace(block, frame=block.frame.with_columns(first)))
    Study(join(narrow), None, plan)
