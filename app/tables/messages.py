"""Each person's messages, from a table or a folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from ..errors import as_argument
from . import names
from .cells import MISSING, as_numbers, as_text, is_total, read_ids
from .delimited import text_blocks
from .ids import describe_ids, find_id_column, numbered
from .readers import reading
from .source import Source
from .table import EMPTY, Table


@dataclass(frozen=True)
class Messages:
    ids: list[str]
    people: list[list[str]]
    id_column: str | None  # None if the ids are only row numbers
    layout: str  # how the file was understood, to tell the user
    columns: tuple[str, ...] = ()  # of texts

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
    return Messages(list(people), list(people.values()), "file", "ids from file and folder names")


def read_messages(table: Table) -> Messages:
    source, everything = table.source, table.whole()
    frame = everything.filter(~everything[EMPTY])
    columns, unused = [table.find(name) for name in source.columns], list[str]()
    if not columns:
        columns, unused = _text_columns(table, frame)
    if id_column := find_id_column(table, frame, columns):
        ids = read_ids(frame, id_column, source).to_list()
    else:  # an empty row is then a person too, or everyone after it would be renumbered
        frame, ids = everything, numbered(len(everything))
    people: dict[str, list[str]] = {}
    for name, *cells in zip(ids, *(_texts(frame[c], source) for c in columns), strict=True):
        people.setdefault(name, []).extend(message for cell in cells for message in cell)
    if is_total(ids[-1]) and not any(people[ids[-1]]):
        del people[ids[-1]]
    layout = f"texts from {quoted(columns)}{f', not {quoted(unused)}' if unused else ''}; "
    layout += describe_ids(id_column)
    if gaps := sum(person.count("NA") for person in people.values()):
        layout += f'; {gaps:,} texts are just "NA", and count as texts'
    result = Messages(list(people), list(people.values()), id_column, layout, tuple(columns))
    if not any(result.usable):
        raise source.error(f"there is no text in {quoted(columns)}.")
    return result


def quoted(columns: Sequence[str]) -> str:
    return ", ".join(repr(column[:40]) for column in columns)


def _texts(column: pl.Series, source: Source) -> list[list[str]]:
    """A cell of JSON or Parquet may hold a list of messages."""
    if column.dtype == pl.List(pl.String):
        return [[message or "" for message in cell or ()] for cell in column.to_list()]
    return [[message] for message in as_text(column, source)]


def is_prose(cells: pl.Series) -> bool:
    """Mostly different answers of several words, unlike codes or the labels of a scale."""
    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{5}"
    long = cells.str.contains(rf"\S\s+\S+\s+\S|{unspaced}")
    return long.sum() >= len(cells) / 3 > 0 and cells.n_unique() > len(cells) / 4


def _text_columns(table: Table, frame: pl.DataFrame) -> tuple[list[str], list[str]]:
    """The columns of texts, and others that the user might have expected among them."""
    cells = {}
    for column in frame.iter_columns():
        worded = column.dtype in (pl.String, pl.Categorical, pl.List(pl.String))
        if worded and column.name != table.source.id_column and not names.is_id(column.name):
            flat = column.explode() if column.dtype.is_nested() else column
            text = flat.cast(pl.String).str.strip_chars()
            cells[column.name] = text.filter(~text.str.to_lowercase().is_in(MISSING))
    prose = [column for column, filled in cells.items() if is_prose(filled)]
    plainly = [
        column
        for column, filled in cells.items()
        if names.is_plainly_text(column) and as_numbers(filled).has_nulls()
    ]
    if table.free_text:
        found = [column for column in prose if column in table.free_text]
    else:
        found = [c for c in cells if c in plainly or (c in prose and names.is_text(c))]
        if not found and len(prose) == 1 and any(map(names.is_id, table.columns)):
            found = prose
    unused = [
        column for column in cells if column in (*prose, *table.free_text) and column not in found
    ]
    sizes = {column: int(filled.str.len_chars().sum()) for column, filled in cells.items()}
    stems = {column: names.stem(column) for column in found}
    # "clean_text" may repeat "text", and "comments" beside long essays may be about the survey.
    clash = any(
        stems[a] != stems[b] and (stems[a] in stems[b] or 4 * sizes[a] < sizes[b])
        for a in found
        for b in found
    )
    passed_over = any(sizes[c] > 2 * sum(sizes[f] for f in found) for c in unused if c in prose)
    if found and not clash and not passed_over:
        return found, unused
    if not (likely := found + unused):
        if empty := [
            column for column in cells if names.is_plainly_text(column) and not sizes[column]
        ]:
            return empty, []
        raise table.source.error(
            "no column of texts or embeddings was found; name it with --text-column. "
            + table.listing()
        )
    flags = " ".join(f"--text-column {as_argument(column[:500])}" for column in likely[:8])
    raise table.source.error(
        "it is not clear which columns hold the texts. Under a header row, name those that do, "
        f"as in: {flags}"
    )
