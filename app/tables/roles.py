"""What each column is. This is the only place that guesses."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

from ..choices import NO_ID
from ..errors import InputError, Remedy, quoted
from . import names
from .cells import MISSING, as_numbers, as_text, is_plain
from .table import Table

_LABEL_NAMES = ("label", "class", "category", "code", "theme", "intent", "topic")


class Role(StrEnum):
    ID = "id"
    TEXT = "text"
    OUTCOME = "outcome"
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
    if Role.LABEL in wanted:
        _find_label(table, roles)
    if Role.TEXT in wanted and not table.holds_embeddings:
        _find_texts(table, roles)
    if Role.ID in wanted and (roles.having(Role.TEXT) or not roles.doubt):
        _find_id(table, roles, Role.TEXT not in find, like)
    if Role.OUTCOME in wanted:
        records, free = names.survey_records(table.columns), roles.having(Role.OTHER)
        free = [c for c in free if not (c in records or names.is_id(c) or names.is_unnamed(c))]
        roles.give(Role.OUTCOME, free)
    return roles


def _find_label(table: Table, roles: Roles) -> None:
    found = [column for column in roles.having(Role.OTHER) if names.plain(column) in _LABEL_NAMES]
    doubt = table.source.error(
        "it is not clear which column holds the labels.",
        Remedy("To name it", "label_column"),
        among=table.columns,
    )
    roles.give(Role.LABEL, found[:1], None if len(found) == 1 else doubt)


def _is_prose(cells: pl.Series) -> bool:
    """Mostly different answers of several words, unlike codes or the labels of a scale."""
    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{5}"
    long = cells.str.contains(rf"\S\s+\S+\s+\S|{unspaced}")
    return long.sum() >= len(cells) / 3 > 0 and cells.n_unique() > len(cells) / 4


def _find_texts(table: Table, roles: Roles) -> None:
    cells, marked = {}, table.header.free_text
    for column in map(table.filled.get_column, roles.having(Role.OTHER)):
        worded = column.dtype in (pl.String, pl.Categorical, pl.List(pl.String))
        if worded and not names.is_id(column.name):
            flat = column.explode() if column.dtype.is_nested() else column
            text = flat.cast(pl.String).str.strip_chars()
            cells[column.name] = text.filter(~text.str.to_lowercase().is_in(MISSING))
    prose = [column for column, filled in cells.items() if _is_prose(filled)]
    plainly = [c for c in cells if names.is_plainly_text(c) and as_numbers(cells[c]).has_nulls()]
    if marked:
        found = [column for column in prose if column in marked]
    else:
        found = [c for c in cells if c in plainly or (c in prose and names.is_text(c))]
        if not found and len(prose) == 1 and any(map(names.is_id, table.columns)):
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


def _is_counter(column: pl.Series) -> bool:
    """The row numbers that pandas and R write in an unnamed column."""
    if not names.is_unnamed(column.name) or (numbers := as_numbers(column)).has_nulls():
        return False
    return numbers[0] in (0, 1) and (numbers.diff()[1:] == 1).all()


def _find_id(table: Table, roles: Roles, by_name: bool, like: str | None) -> None:
    """A wrong guess would merge, split or mismatch people.

    Any column of a table of outcomes may be an outcome, so there it goes `by_name` alone.
    """
    frame, source, free = table.filled, table.source, roles.having(Role.OTHER)
    if same := [column for column in free if like and names.plain(column) == names.plain(like)]:
        return roles.give(Role.ID, same[:1])
    cells = {
        c: as_text(frame[c], source).str.strip_chars()
        for c in free
        if (is_plain(frame[c]) or names.is_id(c)) and not _is_counter(frame[c])
        if not by_name or names.is_id(c) or names.ends_in_id(c) or names.is_unnamed(c)
    }
    cells = {column: values for column, values in cells.items() if (values != "").any()}
    unique = {c for c, values in cells.items() if values.filter(values != "").is_unique().all()}
    if known := sorted(filter(names.is_id, cells), key=names.id_rank):
        # A bare "id" may number the messages, and "subject" or a name may not be the person.
        doubtful = all(names.id_rank(column) >= names.id_rank("id") for column in known)
        if doubtful and len({cells[column].n_unique() for column in known}) > 1:
            problem = f"any of {quoted(known)} could name the people."
            doubt = source.error(problem, Remedy("To choose", "id_column"))
            return roles.give(Role.ID, known[:1], doubt)
        alike = [column for column in known if {column, known[0]} <= unique]
        return roles.give(Role.ID, [next((c for c in alike if (cells[c] != "").all()), known[0])])
    suspects = [column for column in cells if names.is_unnamed(column) or names.ends_in_id(column)]
    first = [c for c in table.header.cells if c not in table.columns or not _is_counter(frame[c])]
    if not (suspects := suspects or [column for column in first[:1] if column in cells]):
        return None
    coded = names.is_unnamed(suspects[0]) or as_numbers(cells[suspects[0]]).has_nulls()
    if len(cells) == 1 and suspects[0] in unique and coded:
        return roles.give(Role.ID, suspects[:1])
    doubt = source.error(
        "no id column has a usual name.",
        Remedy(f"If '{suspects[0]}' names the people", "id_column", suspects[0]),
        Remedy("If each row is a person", "id_column", NO_ID),
    )
    return roles.give(Role.ID, [], doubt)
