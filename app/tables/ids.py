"""Which column names the people. A wrong guess would merge, split or mismatch them."""

from collections.abc import Collection

import polars as pl

from ..errors import as_argument
from . import names
from .cells import as_numbers, as_text, is_plain
from .source import NO_ID
from .table import Table


def is_counter(frame: pl.DataFrame, column: str) -> bool:
    """The row numbers that pandas and R write in an unnamed column."""
    if not names.is_unnamed(column):
        return False
    numbers = as_numbers(frame[column])
    return not numbers.has_nulls() and numbers[0] in (0, 1) and (numbers.diff()[1:] == 1).all()


def find_id_column(table: Table, frame: pl.DataFrame, content: Collection[str]) -> str | None:
    """None if each row is a person with no id. `content` is the columns that cannot be ids."""
    if given := table.source.id_column:
        return None if given == NO_ID else table.find(given)
    cells = {
        column: as_text(frame[column], table.source).str.strip_chars()
        for column in table.columns
        if column not in content
        and (is_plain(frame[column]) or names.is_id(column))
        and not is_counter(frame, column)
    }
    cells = {column: values for column, values in cells.items() if (values != "").any()}
    unique = {
        column for column, values in cells.items() if values.filter(values != "").is_unique().all()
    }
    if known := sorted(filter(names.is_id, cells), key=names.id_rank):
        # A bare "id" may number the messages, and "subject" or a name may not be the person.
        doubtful = [column for column in known if names.id_rank(column) >= names.id_rank("id")]
        if doubtful == known and len({cells[column].n_unique() for column in known}) > 1:
            raise table.source.error(
                f"any of {known} could name the people. Choose with {table.source.id_option}."
            )
        alike = [column for column in known if {column, known[0]} <= unique]
        return next((column for column in alike if (cells[column] != "").all()), known[0])
    suspects = [column for column in cells if names.is_unnamed(column) or names.ends_in_id(column)]
    leading = [column for column in table.columns if column in cells or column in content][:1]
    suspects += [column for column in leading if column in cells and column not in suspects]
    if not suspects:
        return None
    first = suspects[0]
    coded = names.is_unnamed(first) or as_numbers(cells[first]).has_nulls()
    if len(cells) == 1 and first in unique and coded:
        return first
    option = table.source.id_option
    raise table.source.error(
        f"no id column has a usual name. If '{first}' names the people, pass "
        f"{option} {as_argument(first)}. If each row is a person, pass {option} {NO_ID}."
    )


def describe_ids(column: str | None) -> str:
    return f"ids from '{column}'" if column else "no ids, so each row is a person, numbered from 1"


def numbered(count: int, start: int = 0) -> list[str]:
    return [str(number) for number in range(start + 1, start + count + 1)]
