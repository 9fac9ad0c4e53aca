"""Each person's messages, from a table or a folder."""

from dataclasses import dataclass, replace

import polars as pl

from . import names
from .cells import as_numbers, as_text, is_total, read_ids
from .delimited import text_blocks
from .source import Source
from .table import NO_ID, Table, reading


@dataclass(frozen=True)
class Messages:
    ids: list[str]
    people: list[list[str]]
    layout: str  # how the file was understood, to tell the user

    @property
    def usable(self) -> list[bool]:
        return [any(message.strip() for message in person) for person in self.people]


def read_folder(source: Source) -> Messages:
    """`anna.txt` is one person, and so is a folder `anna` of such files."""
    people: dict[str, list[str]] = {}
    for path in sorted(source.path.rglob("*")):
        parts = path.relative_to(source.path).parts
        hidden = any(part.startswith(".") for part in parts)
        if path.suffix.lower() == ".txt" and path.is_file() and not hidden:
            member = replace(source, path=path, label=None)
            with reading(member), path.open("rb") as file:
                text = "".join(text_blocks(file, member))
            people.setdefault(parts[0] if len(parts) > 1 else path.stem, []).append(text)
    if not people:
        raise source.error("this folder holds no .txt files.")
    return Messages(list(people), list(people.values()), "ids from the file and folder names")


def read_messages(table: Table) -> Messages:
    source, frame, id_column = table.source, table.whole(), table.id_column()
    columns = [table.find(name) for name in source.columns] or _text_columns(table, frame)
    if id_column:
        ids = read_ids(frame, id_column, source).to_list()
    else:
        _check_rows_are_people(table, frame, columns)
        ids = [str(number) for number in range(1, len(frame) + 1)]
    people: dict[str, list[str]] = {}
    texts = [as_text(frame[column], source) for column in columns]
    for name, *messages in zip(ids, *texts, strict=True):
        people.setdefault(name, []).extend(messages)
    if is_total(ids[-1]) and not any(people[ids[-1]]):
        del people[ids[-1]]
    origin = f"ids from '{id_column}'" if id_column else "no id column, so each row is a person"
    result = Messages(
        list(people), list(people.values()), f"texts from {', '.join(map(repr, columns))}; {origin}"
    )
    if not any(result.usable):
        raise source.error(f"there is no text in {', '.join(map(repr, columns))}.")
    return result


def _text_columns(table: Table, frame: pl.DataFrame) -> list[str]:
    cells = {
        column: frame[column].cast(pl.String).str.strip_chars().replace("", None).drop_nulls()
        for column in table.columns
        if column != table.id_column() and frame[column].dtype in (pl.String, pl.Categorical)
    }
    worded = [column for column, filled in cells.items() if as_numbers(filled).has_nulls()]
    prose = [column for column in worded if cells[column].str.contains(r"\S\s+\S+\s+\S").any()]
    if typed := [column for column in worded if column in table.free_text]:
        return typed
    found = list(filter(names.is_text, worded))
    if len(found) > 1:  # "post_flair" beside "post" is not a text
        found = [c for c in found if c in prose or _stem(c) in names.TEXT_WORDS] or found
    if not found and table.id_column() and len(worded) == len(prose) == 1:
        found = prose
    # "text" beside "clean_text" may be one text twice; "text_1" beside "text_2" is not.
    stems = set(map(_stem, found))
    if found and not any(a != b and a in b for a in stems for b in stems):
        return found
    if not (likely := found or prose):
        if empty := [c for c in table.columns if names.is_text(c) and not len(cells.get(c, ()))]:
            return empty
        raise table.source.error(f"no column of texts or embeddings was found. {table.listing()}")
    flags = " ".join(f'--text-column "{column[:40]}"' for column in likely[:8])
    raise table.source.error(
        f"it is not clear which columns hold the texts. Under a header row, name those that do, "
        f"as in: {flags}"
    )


def _stem(column: str) -> str:
    return names.plain(column).rstrip("0123456789")


def _check_rows_are_people(table: Table, frame: pl.DataFrame, texts: list[str]) -> None:
    """An id column by an unusual name would turn each message into a person."""
    if table.source.id_column == NO_ID:
        return
    for column in table.columns:
        if column in texts or frame[column].dtype.is_nested():
            continue
        named = column.casefold().endswith(("_id", " id", "-id")) or column.endswith(("ID", "Id"))
        leads = column == table.columns[0] and not column.startswith("column ")
        if (named or leads) and frame[column].is_not_null().any():
            raise table.source.error(
                f"no id column has a usual name. If '{column}' names the people, pass "
                f'--id-column "{column}". If each row is a person, pass --id-column {NO_ID}.'
            )
