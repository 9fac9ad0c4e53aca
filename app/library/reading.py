"""`fewdims.read`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ..choices import NO_ID
from ..tables.frames import is_pandas, to_pandas
from ..tables.marks import Marks
from ..tables.roles import Role, study_roles
from ..tables.source import Source
from ..tables.study import Study as Study
from ..tables.surveys import chosen_rows
from ..tables.table import Table as Table
from ..tables.table import read_table
from .keywords import Feedback, pick, takes

Data = Any  # a path, a pandas or polars frame, or a Study


@dataclass(frozen=True)
class Files:
    """How to open the data.

    outcomes : path or data frame, optional
        A table with one row a person, if the outcomes are not beside the texts.
    sheet, outcomes_sheet : str, optional
        The Excel sheet of the data, and of `outcomes`.
    encoding : str, optional
        Of text files, if not UTF-8 or Western European.
    """

    outcomes: Data = None
    sheet: str | None = None
    outcomes_sheet: str | None = None
    encoding: str | None = None


READING = (Files, Marks)


@dataclass(frozen=True)
class Labelled:
    """How to read texts that come one a row.

    text_column : str or list of str, optional
        The columns of texts.
    id_column : str, optional
        A column to carry into the result.
    missing, real : str or list of str, optional
        Codes for no answer, and texts that look like such codes but are real.
    label_column : str, optional
        The examples' column of labels, if it is not called label, class, code or the like.
    sheet : str, optional
        The Excel sheet.
    encoding : str, optional
        Of text files, if not UTF-8 or Western European.
    """

    text_column: Sequence[str] = ()
    id_column: str | None = None
    missing: Sequence[str] = ()
    real: Sequence[str] = ()
    label_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    @property
    def marks(self) -> Marks:
        return Marks(self.id_column, self.text_column, missing=self.missing, real=self.real)

    def open(self, data: Data, prefix: str = "") -> Table:
        settings = {"sheet": self.sheet, "encoding": self.encoding, "prefix": prefix}
        return open_table(data, *self.text_column, embeddings=not self.text_column, **settings)


def locate(data: Data, *named: str | None, **settings: Any) -> tuple[Source, Any]:
    """The source, and the data frame if it is one."""
    settings["named"] = tuple(name for name in named if name and name != NO_ID)
    if isinstance(data, Source):
        return data, None
    if isinstance(data, str | os.PathLike):
        return Source(Path(data).expanduser(), **settings), None
    label = f"the {(settings.get('prefix') or 'data_').replace('_', ' ')}frame"
    return Source(Path(os.devnull), label=label, **settings), "nothing" if data is None else data


def open_table(data: Data, *named: str | None, **settings: Any) -> Table:
    if isinstance(data, Study | Table):
        return data.table if isinstance(data, Study) else data
    return read_table(*locate(data, *named, **settings))


@takes(*READING)
def read(data: Data, **options: Any) -> Study:
    """Read people's texts or embeddings, and their outcomes, into a `Study`.

    Every function that takes `data` takes a Study too, and then opens no file again.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts with one row a message or one row a person, or embeddings with one row a person.
    """
    earlier = data if isinstance(data, Study) else None
    files, marks = pick(Files(), options), pick(earlier.marks if earlier else Marks(), options)
    if earlier and marks == earlier.marks and files.outcomes is None:
        return earlier
    texts, opening = marks.text_column, {"sheet": files.sheet, "encoding": files.encoding}
    table = open_table(data, marks.id_column, *texts, embeddings=not texts, **opening)
    scores = earlier.scores if earlier else None
    if files.outcomes is not None:
        source, _ = locate(files.outcomes)
        same = not source.label and source.path == table.source.path
        if files.outcomes is data or (same and files.outcomes_sheet in (None, files.sheet)):
            scores, marks = (
                table,
                replace(marks, id_column=marks.id_column or marks.outcomes_id_column),
            )
        else:
            opening |= {"sheet": files.outcomes_sheet, "prefix": "outcomes_"}
            named = (marks.outcomes_id_column, *marks.outcome)
            scores = open_table(files.outcomes, *named, embeddings=False, **opening)
    return Study(table, scores, marks, earlier.pandas if earlier else is_pandas(data))


def suggest_roles(table: Table, scores: Table | None) -> list[dict[str, str]]:
    """For each table, its id and text columns at a best guess, even where `read` would ask."""
    both = filter(None, study_roles(chosen_rows(table), scores, Marks()))
    return [{c: str(r) for c, r in roles.of.items() if r in (Role.ID, Role.TEXT)} for roles in both]


def read_aloud(data: Data, options: dict[str, Any]) -> Study:
    """`read`, given all of a function's options, and saying how the data were understood."""
    study = read.__wrapped__(data, **options)  # type: ignore[attr-defined]
    pick(Feedback(), options).say(*study.notes)
    return study  # type: ignore[no-any-return]


def paths(*data: Data) -> list[Path]:
    """The files behind some inputs, which no output may replace."""
    tables = [t for d in data for t in ((d.table, d.scores) if isinstance(d, Study) else [d])]
    return [t.source.path if isinstance(t, Table) else locate(t)[0].path for t in tables]


def as_given(frame: pl.DataFrame, pandas: bool) -> Any:
    return to_pandas(frame) if pandas else frame
