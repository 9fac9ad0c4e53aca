"""Tables that are alike, one under another, as PsychoPy and jsPsych write one for each person."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

import polars as pl

from . import names
from .cells import as_text, is_plain
from .header import Header, Parts, distinct_columns
from .source import CELL_BYTES, ROW, Source

_LEAST_SHARE_ALIKE = 1 / 2  # of the narrower table's columns; somebody who gave up has fewer
_MOST_ROLES = 5  # with no more values than this, a column in every file may only say who speaks
_MOST_NOTES = 3  # a folder's files tend to share one encoding


def stack(
    source: Source, members: Sequence[Source], read: Callable[[Source], Parts]
) -> tuple[Header, pl.DataFrame, pl.Series]:
    """The header and rows of all the `members`, and the position of each row's member."""
    headers = []
    frames: list[pl.DataFrame] = []
    wording: dict[str, str] = {}
    owners: list[int] = []
    size = 0
    for position, member in enumerate(members):
        header, frame = _read_member(member, read)
        if frames and not _are_alike(frames[0].columns, frame.columns):
            raise source.error(
                f"'{members[0].path.name}' and '{member.path.name}' have different columns, so "
                "they are not one table. Give only the file with the table, or a folder in which "
                "all the tables are alike."
            )
        headers.append(header)
        frames.append(frame)
        wording = wording | dict.fromkeys(frame.columns, "") | _wording(header)
        owners += [position] * len(frame)
        size += int(frame.estimated_size())
        source.check_size(max(size, len(owners) * len(wording) * CELL_BYTES))
    stacked = pl.concat(frames, how="diagonal_relaxed")
    header = _joint_header(source, headers, [wording[name] for name in stacked.columns])
    return header, stacked, pl.Series(owners, dtype=pl.Int64)


def _wording(header: Header) -> dict[str, str]:
    return dict(zip(header.cells, header.wording, strict=False))


def _joint_header(source: Source, headers: Sequence[Header], wording: list[str]) -> Header:
    first = headers[0]
    if any(header.value_labels != first.value_labels for header in headers):
        raise source.error("its tables label their values differently. Merge them into one first.")
    notes = [note for header in headers for note in header.notes]
    return replace(first, wording=wording if any(wording) else (), notes=notes[:_MOST_NOTES])


def _read_member(member: Source, read: Callable[[Source], Parts]) -> tuple[Header, pl.DataFrame]:
    header, *blocks = read(member)
    header = cast(Header, header)
    frame = pl.concat(cast(list[pl.DataFrame], blocks), how="vertical_relaxed").drop(ROW)
    if not any(header.cells):
        raise member.error("it is empty. Take it out of the folder.")
    frame.columns = distinct_columns(header.cells, member)
    columns = []
    for cell, column in zip(header.cells, frame.iter_columns(), strict=True):
        cells = as_text(column, member) if is_plain(column) else column
        # PsychoPy ends each line with a comma.
        if cell or not is_plain(column) or (cells != "").any():
            columns.append(_on_every_row(cells) if names.is_id(cell) else cells)
    kept = pl.DataFrame(columns)
    if kept.is_empty():  # a person with no rows is still a person
        kept = kept.clear(1)
    return replace(header, cells=frame.columns), kept


def _on_every_row(ids: pl.Series) -> pl.Series:
    """An experiment may write its one participant's id on some rows only."""
    if ids.dtype != pl.String:
        return ids
    given = ids.filter(ids.str.strip_chars() != "").unique()
    return pl.Series(ids.name, [given[0]] * len(ids)) if len(given) == 1 else ids


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return len(set(one) & set(other)) > _LEAST_SHARE_ALIKE * min(len(one), len(other))


def names_people(frame: pl.DataFrame, owners: pl.Series) -> bool:
    """Whether a column may say who is who. One that is the same in every file does not."""
    for name in filter(names.is_id, frame.columns):
        if frame[name].dtype != pl.String:
            continue
        given = pl.DataFrame({"id": frame[name], "owner": owners}).filter(pl.col("id") != "")
        given = given.unique()
        one_each = given["owner"].is_unique().all()
        if given["id"].n_unique() > (1 if one_each else _MOST_ROLES):
            return True
    return False
