"""The search for the column that names the people: the first of `RULES` that applies decides.

A wrong guess would merge, split or mismatch people, so what is not sure is asked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ..choices import NO_ID
from ..errors import InputError, Remedy, quoted
from . import names, shapes
from .cells import as_numbers, as_text, is_plain, label_keys
from .table import Table

_LEAST_SHARE_SHARED = 0.25  # of the ids. Fewer with two sites or sexes are moves or slips.
_MOST_CONDITIONS = 10  # more folders than this are people, since few studies have more conditions
_FILES_OF_A_GROUP = 3  # with fewer files in the average folder, it is no group of people


@dataclass(frozen=True)
class Finding:
    """With no `column`, each row is a person. With a `doubt`, it is only a suggestion."""

    column: str | None
    doubt: InputError | None = None


@dataclass(frozen=True)
class Search:
    """`free` has the columns with no role yet.

    Any column of a table of outcomes may be an outcome, so there the search goes `by_name` alone.
    `partner` is the id column of the table that this one is to be matched to.
    """

    table: Table
    free: list[str]
    by_name: bool = False
    partner: str | None = None

    def called(self, column: str) -> str:
        """Old Qualtrics exports call the id V1, and say what it is in their second row."""
        return "ResponseID" if self._wording.get(column) == "ResponseID" else column

    @cached_property
    def _wording(self) -> dict[str, str]:
        return dict(zip(self.table.header.cells, self.table.header.wording, strict=False))

    @cached_property
    def cells(self) -> dict[str, pl.Series]:
        """Of each column that could be the id."""
        found = {}
        for name in self.free:
            column = self.table.filled[name]
            if not (is_plain(column) or names.is_id(name)) or shapes.is_counter(column):
                continue
            if name in self.table.header.bookkeeping:
                continue
            if self.by_name and not (names.is_id(self.called(name)) or _hints_at_id(name)):
                continue
            text = as_text(column, self.table.source).str.strip_chars()
            if (text != "").any():
                found[name] = text
        return found

    @cached_property
    def answers(self) -> dict[str, pl.Series]:
        """The same, without blanks and the markers that stand for them."""
        return {column: shapes.answers(cells) for column, cells in self.cells.items()}

    def never_repeats(self, column: str) -> bool:
        return self.answers[column].is_unique().all()

    @cached_property
    def usually_named(self) -> list[str]:
        """The columns with a usual name for an id, the surest first, if they can name people."""
        named = [column for column in self.cells if names.is_id(self.called(column))]
        named.sort(key=lambda column: names.id_rank(self.called(column)))
        people = [c for c in named if len(self.answers[c]) and not self._names_nobody(c, named)]
        return people or named

    def _names_nobody(self, column: str, named: list[str]) -> bool:
        """It never changes, or it names the speakers of each conversation."""
        cells = self.cells[column]
        if cells.n_unique() == 1 and (names.is_speaker(column) or shapes.is_constant(cells)):
            return True
        return any(shapes.takes_turns(cells, self.cells[other]) for other in named)

    @cached_property
    def suspects(self) -> list[str]:
        """The columns whose name hints at an id, or whose cells look like ids, likeliest first."""
        table = self.table
        uncounted = (
            column
            for column in table.header.cells
            if column not in table.columns or not self._is_counter(column)
        )
        leading = next(uncounted, None)
        found = []
        for column in self.cells:
            answers = self.answers[column]
            if shapes.is_constant(answers) or self._is_counter(column):
                continue
            looks_like_ids = _hints_at_id(column) or shapes.could_be_ids(answers, column == leading)
            if looks_like_ids or self._groups_rows(column):
                found.append(column)
        return sorted(found, key=self._unlikeliness)

    def _is_counter(self, column: str) -> bool:
        cells = self.table.filled[column]
        is_number = is_plain(cells) and as_numbers(cells).count() > len(cells) / 2
        return shapes.is_counter(cells) or (names.is_counting(column) and is_number)

    def _groups_rows(self, column: str) -> bool:
        if names.is_grouping(column) or names.is_occasion(column):
            return False
        others = (self.table.filled[name] for name in self.table.columns if name != column)
        return shapes.groups_rows(self.cells[column], filter(is_plain, others))

    def _unlikeliness(self, column: str) -> tuple[bool, bool]:
        """Numbers that count up and start again are more often trials than people."""
        restarts = not self.never_repeats(column) and shapes.counts_rows(self.cells[column])
        return restarts, not names.ends_in_id(column)

    def ask_about(self, column: str) -> Finding:
        """Any whose name mentions a person's id is offered first."""
        offered = dict.fromkeys([*filter(names.mentions_id, self.suspects), column])
        doubt = self.table.source.error(
            "no id column has a usual name.",
            *(Remedy(f"If '{name}' names the people", "id_column", name) for name in offered),
            Remedy("If each row is a person", "id_column", NO_ID),
        )
        return Finding(None, doubt)


def _hints_at_id(column: str) -> bool:
    return names.ends_in_id(column) or names.mentions_id(column) or names.is_unnamed(column)


def named_as_in_the_other_table(search: Search) -> Finding | None:
    for column in search.free:
        if search.partner and names.plain(column) == names.plain(search.partner):
            return Finding(column)
    return None


def folders_of_documents(search: Search) -> Finding | None:
    """Each folder is a person. But a few, each with many files of its own, may be conditions."""
    table = search.table
    if not table.header.documents:
        return None
    folders = table.frame["folder"].n_unique()
    files = table.frame.unique(["folder", "file"])["file"]  # a file may have several rows
    are_large = len(files) >= _FILES_OF_A_GROUP * folders
    if folders > _MOST_CONDITIONS or not are_large or not files.is_unique().all():
        return Finding("folder")
    doubt = table.source.error(
        f"it is not clear whether each of its {folders} folders is a person or a group of people.",
        Remedy("If each folder is a person", "id_column", "folder"),
        Remedy("If each file is a person", "id_column", "file"),
    )
    return Finding("folder", doubt)


def vague_names_that_disagree(search: Search) -> Finding | None:
    """A bare "id" may number the messages, and "subject" or a name may not be the person."""
    named = search.usually_named
    # Among one table for each person, even a response's id may only number their entries.
    has_files = "filename" in map(names.plain, named)
    vague = names.id_rank("responseid" if has_files else "id")
    are_vague = all(names.id_rank(search.called(column)) >= vague for column in named)
    counts_of_people = {search.cells[column].n_unique() for column in named}
    if not are_vague or len(counts_of_people) < 2:
        return None
    problem = f"any of {quoted(named)} could name the people."
    return Finding(named[0], search.table.source.error(problem, Remedy("To choose", "id_column")))


def a_usual_name_that_people_share(search: Search) -> Finding | None:
    """Each site may have a subject 1, and each interview has a speaker called Interviewer."""
    finding = the_surest_usual_name(search)
    if not finding or not finding.column or search.never_repeats(finding.column):
        return None
    column = finding.column
    ids = search.cells[column]
    table = search.table
    keep_it = Remedy(f"If all rows with the same '{column}' are one person's", "id_column", column)
    if names.is_speaker(column):
        for other in search.suspects:
            if not search.never_repeats(other) and shapes.takes_turns(ids, search.cells[other]):
                problem = f"the few speakers in '{column}' take turns within each '{other}'."
                use_other = Remedy(f"If '{other}' names the people", "id_column", other)
                return Finding(other, table.source.error(problem, use_other, keep_it))
    for other in filter(names.is_lasting, table.columns):
        if other == column or not is_plain(table.filled[other]):
            continue
        places = label_keys(as_text(table.filled[other], table.source).str.strip_chars())
        is_known = places.is_in(shapes.answers(places).unique().implode())
        counts = shapes.values_within(places.filter(is_known), ids.filter(is_known))
        if (counts > 1).sum() > _LEAST_SHARE_SHARED * ids.n_unique():
            return _ask_who_is_who(search, column, places, keep_it)
    return None


def _ask_who_is_who(search: Search, column: str, places: pl.Series, keep_it: Remedy) -> Finding:
    """Another column serves if it tells apart just those whom the id and the place do."""
    pairs = pl.DataFrame({"id": search.cells[column], "place": places})
    people = pairs.n_unique()
    problem = f"the same '{column}' occurs with more than one '{places.name}', so it may be shared."
    error = search.table.source.error
    for other in (*search.usually_named, *search.suspects):
        cells = search.cells[other]
        if cells.n_unique() == people == pairs.with_columns(other=cells).n_unique():
            use_other = Remedy(f"If '{other}' names the people", "id_column", other)
            return Finding(other, error(problem, use_other, keep_it))
    if people == len(pairs):
        by_row = Remedy("If each row is a person", "id_column", NO_ID)
        return Finding(None, error(problem, by_row, keep_it))
    problem += " If it is, give each person an id of their own."
    return Finding(column, error(problem, keep_it))


def the_surest_usual_name(search: Search) -> Finding | None:
    """Where that column has gaps, another serves if it is sure to name the same people."""
    if not search.usually_named:
        return None
    surest = search.usually_named[0]
    for column in search.usually_named:
        one_row_each = search.never_repeats(surest) and search.never_repeats(column)
        same_people = column == surest or one_row_each or names.plain(column) == "responseid"
        has_no_gaps = len(search.answers[column]) == len(search.table.filled)
        if same_people and has_no_gaps:
            return Finding(column)
    return Finding(surest)


def a_suspect_that_repeats(search: Search) -> Finding | None:
    """Its rows would be one person if it is the id, and several if not."""
    for column in search.suspects:
        if not search.never_repeats(column):
            return search.ask_about(column)
    return None


def codes_or_row_names(search: Search) -> Finding | None:
    """Nothing repeats, so each row is a person whichever column names them."""
    for column in sorted(search.suspects, key=names.is_unnamed):
        cells = search.cells[column]
        cannot_be_scores = names.is_unnamed(column) or as_numbers(cells).has_nulls()
        if cannot_be_scores and cells.is_unique().all() and "" not in cells:
            return Finding(column)
    return None


def any_other_suspect(search: Search) -> Finding | None:
    """Whole numbers that never repeat may be ids, or scores."""
    return search.ask_about(search.suspects[0]) if search.suspects else None


RULES: list[Callable[[Search], Finding | None]] = [
    named_as_in_the_other_table,
    folders_of_documents,
    vague_names_that_disagree,
    a_usual_name_that_people_share,
    the_surest_usual_name,
    a_suspect_that_repeats,
    codes_or_row_names,
    any_other_suspect,
]


def find_id(search: Search) -> Finding:
    for rule in RULES:
        finding = rule(search)
        if finding:
            return finding
    return Finding(None)
