"""From one row a question to one column a question."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import polars as pl

from ..errors import quoted
from ..plan.model import Plan
from . import names, shapes
from .cells import as_text, is_plain
from .source import EMPTY, ROW
from .table import Table

_MOST_TIMES_AS_OFTEN = 2  # as any text. A question asked more often is a task's trial.
_MOST_CELLS_AN_ANSWER = 50  # a table with more gaps than that is no questionnaire
_MOST_OCCASIONS_AN_ANSWER = 0.75  # an occasion has two answers or more, unless some were skipped
_MOST_COLUMNS_OF_AN_OCCASION = 3  # such as the wave, the day and the beep
_MOST_COLUMNS_COMBINED = 6  # more would take long to try in every combination


def spread_questions(
    table: Table, cells: pl.DataFrame, plan: Plan
) -> tuple[Table, dict[str, pl.Series]]:
    """The new table, and the answers in each of its columns that is an open question.

    `cells` has each answer's row, id and question. A person gets one row, or one for each time
    that they were asked the same questions.
    """
    cells = _apart_by_speaker(table, cells)
    cells = cells.with_columns(time=pl.int_range(pl.len()).over("id", "question"))
    parts = cells.partition_by("question", as_dict=True, maintain_order=True)
    questions = {str(name): part for (name,), part in parts.items()}
    answers = {name: shapes.answers(part["answer"]) for name, part in questions.items()}
    written = [name for name, own in answers.items() if len(own) and not shapes.is_closed(own)]
    kept = _without_trials(questions, written, plan)
    cells = cells.filter(pl.col("question").is_in(kept))
    if plan.repeated:
        cells = _by_occasion(table, cells, plan)
    cells = cells.with_columns(place=pl.col("row").min().over("id", "time").rank("dense") - 1)

    frame = _shared_columns(table, cells, plan)
    if len(frame) * len(kept) > _MOST_CELLS_AN_ANSWER * len(cells):
        raise table.source.error(
            f"it has one row a question, but few people share any of its {len(kept):,} questions. "
            "Save the texts in a file of their own."
        )
    columns = {}
    for (question,), part in cells.partition_by("question", as_dict=True).items():
        name = _column_name(str(question), table.columns)
        empty = pl.repeat("", len(frame), eager=True).alias(name)
        columns[question] = empty.scatter(part["place"], part["answer"])
    frame = frame.hstack([columns[name] for name in kept])
    if plan.repeated:
        covariates = set(map(names.plain, plan.covariates))
        asked_once = [name for name in kept if questions[name]["time"].n_unique() == 1]
        background = [columns[name].name for name in asked_once if names.plain(name) in covariates]
        frame = _with_background(frame, background, str(plan.id_column))

    note = f"Each question that is answered in '{plan.answer_column}' is read as a column."
    closed = [name for name in questions if name not in written]
    if closed:
        note += f" These hold numbers, choices or nothing, and not texts: {quoted(closed)}."
    header = replace(table.header, notes=(*table.header.notes, note))
    open_answers = {columns[name].name: answers[name] for name in written}
    return replace(table, header=header, frame=frame), open_answers


def _apart_by_speaker(table: Table, cells: pl.DataFrame) -> pl.DataFrame:
    """Two partners under one id get a row each, so that it can still be asked whose to use."""
    for column in filter(names.is_speaker, table.columns):
        if is_plain(table.filled[column]):
            speakers = as_text(table.filled[column], table.source).gather(cells["row"])
            cells = cells.with_columns(id=cells["id"] + "\0" + speakers)
    return cells


def _without_trials(
    questions: dict[str, pl.DataFrame], written: Sequence[str], plan: Plan
) -> list[str]:
    """Hundreds of key presses a person are no variable, and would each need a row."""
    times = {name: part["time"].n_unique() for name, part in questions.items()}
    most = _MOST_TIMES_AS_OFTEN * max(
        (times[name] for name in written), default=min(times.values())
    )
    asked_for = set(map(names.plain, plan.columns))
    return [name for name in questions if times[name] <= most or names.plain(name) in asked_for]


def _column_name(question: str, taken: Sequence[str]) -> str:
    is_pattern = question.startswith("^") and question.endswith("$")  # to polars
    return f"{question} (question)" if question in taken or is_pattern else question


def _by_occasion(table: Table, cells: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """After a skipped question, order alone would pair one day's text with the next's rating."""
    columns = _possible_occasions(table, cells, plan)
    for size in range(1, _MOST_COLUMNS_OF_AN_OCCASION + 1):
        tried = columns if size == 1 else columns[:_MOST_COLUMNS_COMBINED]
        dated = [
            cells.with_columns(time=pl.concat_str(together, separator="\0"))
            for together in combinations(tried, size)
        ]
        fitting = list(filter(_are_occasions, dated))
        if fitting:
            return min(fitting, key=lambda each: each.n_unique(["id", "time"]))
    if not _is_regular(cells):
        raise table.source.error(
            "some questions were skipped, and no column shows which answers belong to one "
            "occasion. Add a column such as the day."
        )
    return cells


def _possible_occasions(table: Table, cells: pl.DataFrame, plan: Plan) -> list[pl.Series]:
    """Each answer's cell in the other columns, those with names such as "day" and "beep" first."""
    used = (plan.id_column, plan.question_column, plan.answer_column)
    free = [name for name in table.columns if name not in used and is_plain(table.filled[name])]
    free.sort(key=names.is_occasion, reverse=True)
    return [as_text(table.filled[name], table.source).gather(cells["row"]) for name in free]


def _are_occasions(cells: pl.DataFrame) -> bool:
    """Whether each time has several questions, and none of them twice."""
    is_once_each = cells.n_unique(["id", "time", "question"]) == len(cells)
    return is_once_each and cells.n_unique(["id", "time"]) <= _MOST_OCCASIONS_AN_ANSWER * len(cells)


def _is_regular(cells: pl.DataFrame) -> bool:
    """Whether each person answered all of their questions equally often, in everybody's order."""
    counts = cells.group_by("id", "question").len()
    if (counts.group_by("id").n_unique()["len"] > 1).any():
        return False
    openers = cells.unique(["id", "time"], keep="first", maintain_order=True)
    return openers["question"].n_unique() == 1


def _with_background(frame: pl.DataFrame, columns: Sequence[str], id_column: str) -> pl.DataFrame:
    """A control that was asked only once, such as age, holds on all of that person's rows."""
    for name in columns:
        given = pl.col(name).filter(pl.col(name) != "")
        frame = frame.with_columns(given.first().over(id_column).fill_null(""))
    return frame


def _shared_columns(table: Table, cells: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """A row for each place, with the columns on which its answers agree, such as the age."""
    origins = cells.select("place", "row").unique().sort("place", "row")
    rows = table.filled[origins["row"]]
    is_first = origins["place"].is_first_distinct()
    frame = rows.select(ROW, EMPTY, str(plan.id_column)).filter(is_first)
    for column in table.columns:
        is_used = column in (plan.id_column, plan.question_column, plan.answer_column)
        if is_used or not is_plain(rows[column]):
            continue
        text = as_text(rows[column], table.source)
        given = pl.DataFrame({"place": origins["place"], "cell": text}).filter(text != "").unique()
        if given["place"].is_unique().all():
            empty = pl.repeat("", len(frame), eager=True).alias(column)
            frame = frame.with_columns(empty.scatter(given["place"], given["cell"]))
    return frame
