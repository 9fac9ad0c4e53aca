"""What each column is. This is the only place that guesses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

from ..choices import NO_ID
from ..errors import InputError, Remedy, quoted
from . import names, shapes
from .cells import as_numbers, as_text, is_plain
from .marks import Marks
from .survey_tools import survey_records
from .table import Table

_LABEL_NAMES = ("label", "class", "category", "code", "theme", "intent", "topic")
_SPEAKER_NAMES = {"speaker", "role", "who", "sender", "talker"}


class Role(StrEnum):
    ID = "id"
    TEXT = "text"
    OUTCOME = "outcome"
    ITEM = "item"  # of a scale
    COVARIATE = "control or group"
    LABEL = "label"  # of an example for classify
    OTHER = "other"


@dataclass
class Roles:
    """With a `doubt`, they are only a suggestion, and nothing may be read by them."""

    of: dict[str, Role]
    unused_texts: list[str] = field(default_factory=list)
    doubt: InputError | None = None

    def having(self, role: Role) -> list[str]:
        return [column for column, own in self.of.items() if own == role]

    @property
    def id(self) -> str | None:
        return next(iter(self.having(Role.ID)), None)

    def give(self, role: Role, columns: Sequence[str], doubt: InputError | None = None) -> None:
        for column in columns:
            self.of.pop(column)  # so that they keep the order in which they were named
            self.of[column] = role
        self.doubt = self.doubt or doubt

    def sure(self) -> "Roles":
        if self.doubt:
            raise self.doubt
        return self


def assign_roles(
    table: Table,
    said: Mapping[Role, Sequence[str]],
    find: Collection[Role],
    like: str | None = None,
) -> Roles:
    """Give each column one role: what the user `said`, and then those to `find`.

    `like` is the id column of the table that this one is to be matched to.
    """
    roles = Roles(dict.fromkeys(table.columns, Role.OTHER))
    for role, columns in said.items():
        for column in (table.find(name) for name in columns if (role, name) != (Role.ID, NO_ID)):
            if roles.of[column] not in (Role.OTHER, role):
                raise table.source.error(
                    f"'{column}' cannot be both {roles.of[column]} and {role}."
                )
            roles.give(role, [column])
    wanted = {role for role in find if not said.get(role)}
    if Role.TEXT in wanted and not table.holds_embeddings:
        _find_texts(table, roles)
    if Role.ID in wanted and (roles.having(Role.TEXT) or not roles.doubt):
        _find_id(table, roles, Role.TEXT not in find, like)
    if Role.OUTCOME in wanted:
        records, free = survey_records(table.columns), roles.having(Role.OTHER)
        naming = (names.is_id, names.ends_in_id, names.is_unnamed)
        free = [c for c in free if c not in records and not any(test(c) for test in naming)]
        roles.give(Role.OUTCOME, free)
    return roles


def _find_texts(table: Table, roles: Roles) -> None:
    cells, marked = {}, table.header.free_text
    for column in map(table.filled.get_column, roles.having(Role.OTHER)):
        worded = column.dtype in (pl.String, pl.Categorical, pl.List(pl.String))
        if worded and not names.is_id(column.name):
            flat = column.explode() if column.dtype.is_nested() else column
            text = flat.cast(pl.String).str.strip_chars()
            cells[column.name] = shapes.answers(text.drop_nulls())
    prose = [column for column, filled in cells.items() if shapes.is_prose(filled)]
    plainly = [c for c in cells if names.is_plainly_text(c) and as_numbers(cells[c]).has_nulls()]
    if marked:
        found = [column for column in prose if column in marked]
    else:
        found = [c for c in cells if c in plainly or (c in prose and names.is_text(c))]
        if not found and len(prose) == 1:
            found = prose
    unused = [column for column in cells if column in (*prose, *marked) and column not in found]
    sizes = {column: int(filled.str.len_chars().sum()) for column, filled in cells.items()}
    stems = {column: names.stem(column) for column in found}
    # "clean_text" may repeat "text", and "comments" beside long essays may be about the survey.
    clash = any(
        stems[a] != stems[b] and (stems[a] in stems[b] or 4 * sizes[a] < sizes[b])
        for a in found
        for b in found
    )
    passed_over = any(sizes[c] > 2 * sum(sizes[f] for f in found) for c in unused if c in prose)
    empty = [column for column in cells if names.is_plainly_text(column) and not sizes[column]]
    if found and not clash and not passed_over:
        roles.give(Role.TEXT, found)
        roles.unused_texts = unused
    elif likely := found + unused:
        remedy = Remedy("If these do", "text_column", likely[:8])
        doubt = table.source.error("it is not clear which columns hold the texts.", remedy)
        roles.give(Role.TEXT, likely, doubt)
    else:
        doubt = table.source.error(
            "no column of texts or embeddings was found.",
            Remedy("To name one", "text_column"),
            among=table.columns,
        )
        roles.give(Role.TEXT, empty, None if empty else doubt)


def _find_id(table: Table, roles: Roles, by_name: bool, like: str | None) -> None:
    """A wrong guess would merge, split or mismatch people, so what is not sure is asked.

    Any column of a table of outcomes may be an outcome, so there it goes `by_name` alone.
    """
    frame, error, free = table.filled, table.source.error, roles.having(Role.OTHER)
    if same := [column for column in free if like and names.plain(column) == names.plain(like)]:
        return roles.give(Role.ID, same[:1])
    if table.header.documents:
        return roles.give(Role.ID, ["folder"], _doubt_about_folders(table))
    # Old Qualtrics exports call the id V1, and say what it is in their second row.
    wording = dict(zip(table.header.cells, table.header.wording, strict=False))
    called = {c: wording[c] if wording.get(c) == "ResponseID" else c for c in free}
    cells = {
        c: as_text(frame[c], table.source).str.strip_chars()
        for c in free
        if (is_plain(frame[c]) or names.is_id(c)) and not shapes.is_counter(frame[c])
        if not by_name or names.is_id(called[c]) or names.ends_in_id(c) or names.is_unnamed(c)
    }
    given = {column: shapes.answers(values) for column, values in cells.items()}
    cells = {column: values for column, values in cells.items() if (values != "").any()}
    unique = {column for column in cells if given[column].is_unique().all()}
    known = sorted(
        (c for c in cells if names.is_id(called[c])), key=lambda c: names.id_rank(called[c])
    )
    turns = [c for c in known if any(shapes.takes_turns(cells[c], cells[other]) for other in known)]
    turns += [c for c in known if names.plain(c) in _SPEAKER_NAMES and cells[c].n_unique() == 1]
    known = [c for c in known if c not in turns and len(given[c])] or known
    if known:
        # A bare "id" may number the messages, and "subject" or a name may not be the person.
        doubtful = all(names.id_rank(called[column]) >= names.id_rank("id") for column in known)
        if doubtful and len({cells[column].n_unique() for column in known}) > 1:
            problem = f"any of {quoted(known)} could name the people."
            return roles.give(Role.ID, known[:1], error(problem, Remedy("To choose", "id_column")))
        # Where the likeliest has gaps, another serves if it is sure to name the same people.
        alike = [c for c in known if {c, known[0]} <= unique or names.plain(c) == "responseid"]
        whole = (c for c in [known[0], *alike] if len(given[c]) == len(frame))
        return roles.give(Role.ID, [next(whole, known[0])])
    first = [
        c for c in table.header.cells if c not in table.columns or not shapes.is_counter(frame[c])
    ]
    hinted = [c for c in cells if names.is_unnamed(c) or names.ends_in_id(c)]
    suspects = [c for c in cells if c in hinted or shapes.could_be_ids(given[c], c in first[:1])]
    # If nothing repeats, each row is a person whichever column names them.
    doubts = [column for column in suspects if column not in unique]
    sure = [c for c in suspects if names.is_unnamed(c) or as_numbers(cells[c]).has_nulls()]
    sure = [c for c in sure if cells[c].is_unique().all() and "" not in cells[c]]
    if not doubts and (sure or not suspects):
        return roles.give(Role.ID, sorted(sure, key=names.is_unnamed)[:1])
    column = (doubts or suspects)[0]
    doubt = error(
        "no id column has a usual name.",
        Remedy(f"If '{column}' names the people", "id_column", column),
        Remedy("If each row is a person", "id_column", NO_ID),
    )
    return roles.give(Role.ID, [], doubt)


def _doubt_about_folders(table: Table) -> InputError | None:
    """A few folders, each with many files of its own, may be conditions."""
    folders, files = table.frame["folder"].n_unique(), table.frame["file"]
    if folders > 10 or len(files) < 3 * folders or not files.is_unique().all():
        return None
    return table.source.error(
        f"it is not clear whether each of its {folders} folders is a person or a group of people.",
        Remedy("If each folder is a person", "id_column", "folder"),
        Remedy("If each file is a person", "id_column", "file"),
    )


def _check_turns(table: Table, roles: Roles, only: Sequence[str]) -> None:
    """An interviewer's words are not the person's."""
    chosen = {names.plain(said.partition("=")[0]) for said in only}
    for column in roles.having(Role.OTHER):
        if (
            roles.id
            and names.plain(column) in _SPEAKER_NAMES - chosen
            and is_plain(table.filled[column])
        ):
            speakers, ids = (as_text(table.filled[c], table.source) for c in (column, roles.id))
            if shapes.takes_turns(speakers, ids):
                remedies = [
                    Remedy(f"For those of {name!r}", "only", [f"{column}={name}"])
                    for name in speakers.unique(maintain_order=True)
                ]
                problem = f"each person has turns by several of '{column}'. Say whose to use."
                roles.doubt = roles.doubt or table.source.error(problem, *remedies)


def study_roles(table: Table, scores: Table | None, marks: Marks) -> tuple[Roles, Roles | None]:
    """`scores` is the table of outcomes. It may be `table` itself."""
    said: dict[Role, Sequence[str]] = {
        Role.ID: _listed(marks.id_column),
        Role.TEXT: marks.text_column,
    }
    others = {Role.OUTCOME: marks.outcome, Role.ITEM: marks.items, Role.COVARIATE: marks.covariates}
    every = [Role.OUTCOME] if scores and not marks.scale else []
    if scores is None or scores is table:
        roles, theirs = assign_roles(table, said | others, [Role.ID, Role.TEXT, *every]), None
    else:
        # A control may stand beside the texts, and an outcome is never embedded as well.
        said[Role.COVARIATE] = [name for name in marks.covariates if not scores.has(name)]
        copies = [name for name in marks.outcome if table.has(name)]
        roles = assign_roles(table, said | {Role.OUTCOME: copies}, [Role.ID, Role.TEXT])
        others[Role.COVARIATE] = list(filter(scores.has, marks.covariates))
        others[Role.ID] = _listed(marks.outcomes_id_column)
        theirs = assign_roles(scores, others, [Role.ID, *every], roles.id)
    _check_turns(table, roles, marks.only)
    return roles, theirs


def row_roles(
    table: Table, marks: Marks, label: str | None, needed: bool
) -> tuple[Roles, str | None]:
    """For texts that count one a row. Their id column, if one is sure, is only carried along."""
    named = [
        c for c in table.columns if names.plain(c) in _LABEL_NAMES and c not in marks.text_column
    ]
    labels = [label] if label and (needed or table.has(label)) else named * (len(named) == 1)
    if needed and not labels:
        problem = "it is not clear which column holds the labels."
        raise table.source.error(problem, Remedy("To name it", "label_column"), among=table.columns)
    said = {Role.ID: _listed(marks.id_column), Role.TEXT: marks.text_column, Role.LABEL: labels}
    roles = assign_roles(table, said, [Role.TEXT]).sure()
    if not marks.id_column:
        _find_id(table, roles, by_name=False, like=None)
    id_column, roles.doubt = roles.id, None
    roles.give(Role.OTHER, _listed(id_column))
    return roles, id_column


def _listed(column: str | None) -> list[str]:
    return [column] if column else []
