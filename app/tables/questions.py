"""Recognising a table with one row a question, where a column holds sentences and ratings alike.

Each question becomes a column of its own, so that only the open ones are texts, and any other can
be an outcome, a control or an item. A cell such as {"mood": 3, "why": "..."} holds two questions.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ..choices import NO_ID
from ..errors import Remedy, quoted
from ..plan.model import NO_QUESTIONS, Plan
from . import names, shapes
from .cells import as_numbers, as_text, is_plain, label_keys
from .id_search import Search, find_id
from .likert import scales_holding
from .spreading import spread_questions
from .table import Table

_SAMPLED_ROWS = 2000  # enough to show which column holds the sentences
_LEAST_SHARE_OF_CLOSED = 0.02  # one rating among fifty open questions
_LEAST_SHARE_OF_OBJECTS = 0.5  # of the sentences. Fewer are people who quote some JSON.
_FEWEST_ASKED = 5  # fewer answers do not show whether a question is closed
_LEAST_SHARE_ASKED = 0.25  # of the people. A value that fewer have is no question of the study.
_LEAST_SHARE_OF_COMMON = 0.9  # of the answers. With fewer, the values are recipients or the like.
_FEWEST_STEPS = 3  # of a rating. "No" and "none" are what people write on a day with no event.
_OBJECT = r'(?s)^\{\s*".*\}$'


def with_question_columns(
    table: Table, plan: Plan, elsewhere: Sequence[str] = ()
) -> tuple[Table, Plan]:
    """The table with a column for each question, and the plan that says so and names the texts.

    Any other table comes back as it is. `elsewhere` has the columns of the table of outcomes.
    """
    if table.holds_embeddings or plan.question_column == NO_QUESTIONS:
        return table, plan
    lacking = _lacking(plan.columns, [*table.columns, *elsewhere])
    answer_column = _answer_column(table, plan)
    found = _find_questions(table, plan, answer_column, lacking) if answer_column else None
    if not found:
        return table, plan
    cells, plan = found
    spread, open_answers = spread_questions(table, cells, plan)
    if all(map(table.has, plan.text_columns)):  # then no question is named
        variables = set(map(names.plain, lacking))
        free = {
            name: own for name, own in open_answers.items() if names.plain(name) not in variables
        }
        plan = replace(plan, text_columns=_open_texts(table, free))
    return spread, plan


def with_score_columns(scores: Table, plan: Plan, elsewhere: Sequence[str]) -> Table:
    """A table of outcomes has one row a question if the plan names cells, and not columns."""
    lacking = _lacking(plan.variables, [*scores.columns, *elsewhere])
    lacking += _lacking([*plan.outcome_columns, *plan.items], scores.columns)
    answers = [name for name in scores.columns if names.is_answer(name)]
    if not lacking or len(answers) != 1 or not is_plain(scores.filled[answers[0]]):
        return scores
    own = replace(plan, id_column=plan.outcomes_id_column, question_column=None, answer_column=None)
    found = _find_questions(scores, own, answers[0], lacking)
    return spread_questions(scores, *found)[0] if found else scores


def _lacking(wanted: Sequence[str], columns: Sequence[str]) -> list[str]:
    present = set(map(names.plain, columns))
    return [name for name in wanted if names.plain(name) not in present]


def _find_questions(
    table: Table, plan: Plan, answer_column: str, lacking: Sequence[str]
) -> tuple[pl.DataFrame, Plan] | None:
    """Each answer with its row, id and question, and the plan with the columns that give them."""
    text = as_text(table.filled[answer_column], table.source).str.strip_chars()
    has_objects = _has_objects(text)
    may_be_mixed = shapes.are_choices(text).sum() >= _LEAST_SHARE_OF_CLOSED * len(text)
    is_stated = plan.answer_column or plan.question_column
    if not (is_stated or lacking or has_objects or may_be_mixed):
        return None
    id_column = _id_column(table, plan, answer_column, lacking)
    if not id_column:
        return None
    ids = as_text(table.filled[id_column], table.source).str.strip_chars()
    if ids.is_unique().all() and not (is_stated or has_objects):
        return None

    cells = pl.DataFrame({"id": ids, "key": "", "answer": text}).with_row_index("row")
    if has_objects:
        cells = _unpacked(cells)
    if is_stated:
        question_column = plan.question_column and table.find(plan.question_column)
    else:
        taken = set(map(names.plain, (id_column, answer_column, *plan.variables)))
        free = [column for column in table.columns if names.plain(column) not in taken]
        question_column = _question_column(table, cells, free, lacking)
    if not (question_column or has_objects):
        return None
    plan = replace(
        plan, id_column=id_column, question_column=question_column, answer_column=answer_column
    )
    return _with_questions(table, cells, question_column, answer_column), plan


def _answer_column(table: Table, plan: Plan) -> str | None:
    """Unless it is named, the column with the most different sentences."""
    if plan.answer_column:
        return table.find(plan.answer_column)
    named = [table.find(name) for name in plan.text_columns if table.has(name)]
    if len(named) > 1 or table.header.free_text:
        return None
    sample = table.filled.sample(min(_SAMPLED_ROWS, len(table.filled)), seed=0)
    sentences = {}
    for name in named or table.columns:
        if sample[name].dtype in (pl.String, pl.Categorical) and not names.is_id(name):
            distinct = sample[name].cast(pl.String).drop_nulls().unique()
            sentences[name] = (names.is_plainly_text(name), shapes.are_phrases(distinct).sum())
    worded = [name for name, (called_text, count) in sentences.items() if called_text or count]
    return max(worded, key=sentences.__getitem__, default=None)


def _id_column(table: Table, plan: Plan, answer_column: str, lacking: Sequence[str]) -> str | None:
    if plan.id_column:
        is_there = plan.id_column != NO_ID and table.has(plan.id_column)
        return table.find(plan.id_column) if is_there else None
    taken = {names.plain(name) for name in (answer_column, *plan.variables)}
    finding = find_id(Search(table, [c for c in table.columns if names.plain(c) not in taken]))
    if finding.doubt and lacking:  # they may be questions, which only a sure id can show
        raise finding.doubt
    return None if finding.doubt else finding.column


def _has_objects(text: pl.Series) -> bool:
    objects = text.filter(text.str.starts_with("{"))
    count = objects.str.contains(_OBJECT).sum()
    return bool(count) and count >= _LEAST_SHARE_OF_OBJECTS * int(shapes.are_phrases(text).sum())


def _unpacked(cells: pl.DataFrame) -> pl.DataFrame:
    """With a row for each key of a JSON object."""
    rows = []
    for row, person, _, cell in cells.iter_rows():
        for key, answer in _answers_in(cell):
            rows.append((row, person, key, answer))
    return pl.DataFrame(rows, cells.schema, orient="row")


def _answers_in(cell: str) -> list[tuple[str, str]]:
    if not cell.startswith("{"):
        return [("", cell)]
    try:
        found = _flattened("", json.loads(cell, strict=False))
    except (ValueError, RecursionError):
        return [("", cell)]
    return [(_encodable(key), _encodable(answer)) for key, answer in found]


def _flattened(key: str, value: object) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        parts = [_flattened(f"{key} {inner}".strip(), own) for inner, own in value.items()]
        return [answer for part in parts for answer in part]
    if isinstance(value, list):  # the boxes that were ticked
        return [(key, ", ".join(answer for own in value for _, answer in _flattened(key, own)))]
    return [(key, "" if value is None else str(value).strip())]


def _encodable(text: str) -> str:
    """JSON may hold half of an emoji."""
    return text.encode(errors="replace").decode()


def _question_column(
    table: Table, cells: pl.DataFrame, free: Sequence[str], lacking: Sequence[str]
) -> str | None:
    """The column that has what the plan asks for, or else that best tells ratings from texts.

    Of those that do equally well, it is the one with short names, and not numbers or wordings.
    """
    cells = cells.filter(cells["answer"] != "")
    people = cells["id"].n_unique()
    keys = cells["key"].unique().to_list()
    wanted = set(map(names.plain, _lacking(lacking, keys)))
    closed_by_key = 0
    if any(keys):
        closed_by_key = _closed_answers(cells.with_columns(value=pl.lit("")), _FEWEST_ASKED, True)
    merits = {}
    for column in free:
        if not is_plain(table.filled[column]) or names.is_speaker(column):
            continue
        values = as_text(table.filled[column], table.source).str.strip_chars().gather(cells["row"])
        distinct = values.unique()
        fewest = min(_FEWEST_ASKED, people) if names.is_question(column) else _FEWEST_ASKED
        if len(distinct) > len(values) / min(fewest, 2):
            continue
        if not shapes.varies_within_most(values, cells["id"]):
            continue
        has_wanted = bool(wanted & set(map(names.plain, distinct)))
        are_questions = has_wanted or any(keys) or names.is_question(column)
        closed = _closed_answers(cells.with_columns(value=values), fewest, are_questions)
        are_speakers = len(distinct) <= shapes.MOST_SPEAKERS and any(
            map(names.is_interviewer, distinct)
        )
        if has_wanted or (closed > closed_by_key and not are_speakers):
            is_worded = not distinct.str.contains(r"^\d*$").all()
            brevity = -distinct.str.len_chars().to_numpy().mean()
            merits[column] = (has_wanted, closed, is_worded, brevity)
    return max(merits, key=merits.__getitem__, default=None)


def _closed_answers(cells: pl.DataFrame, fewest: int, are_questions: bool) -> int:
    """How many answers belong to closed questions, if there is an open one as well.

    Unless the values surely `are_questions`, they may be days or recipients, some of which get
    short texts. Then nearly all must be common to many people, and only ratings are closed.
    """
    least = max(fewest, _LEAST_SHARE_ASKED * cells["id"].n_unique())
    asked_widely = cells.filter(pl.col("id").n_unique().over("key", "value") >= least)
    if not are_questions and len(asked_widely) < _LEAST_SHARE_OF_COMMON * len(cells):
        return 0
    closed = 0
    for question in asked_widely.partition_by("key", "value"):
        answers = shapes.answers(question["answer"])
        if shapes.is_closed(answers) and (are_questions or _are_ratings(answers)):
            closed += len(question)
    return closed if closed < len(cells) else 0


def _are_ratings(answers: pl.Series) -> bool:
    if as_numbers(answers).count() > len(answers) / 2:
        return True
    labels = label_keys(answers).unique().to_list()
    return len(labels) >= _FEWEST_STEPS and bool(scales_holding(labels))


def _with_questions(
    table: Table, cells: pl.DataFrame, question_column: str | None, answer_column: str
) -> pl.DataFrame:
    """A key names its question, but pages that use the same key, such as Q0, are told apart."""
    value = pl.lit("")
    if question_column:
        values = as_text(table.filled[question_column], table.source).str.strip_chars()
        value = pl.lit(values.gather(cells["row"]))
    cells = cells.with_columns(value=value)
    key = pl.col("key")
    is_own_key = (key != "") & (pl.col("value").n_unique().over("key") == 1)
    in_full = pl.concat_str("value", "key", separator=" ").str.strip_chars()
    unnamed = f"other {answer_column}"
    question = pl.when(is_own_key).then(key).otherwise(in_full).replace("", unnamed)
    cells = cells.select("row", "id", "answer", question=question)
    first_spelling = pl.col("question").first().over(pl.col("question").str.to_lowercase())
    return cells.with_columns(first_spelling)


def _open_texts(table: Table, answers: dict[str, pl.Series]) -> tuple[str, ...]:
    """Typed words may be an e-mail address, and repeated sentences the options of an inventory."""
    prose = [
        name
        for name, own in answers.items()
        if shapes.are_sentences(own) and not shapes.are_options(own)
    ]
    if prose and len(prose) < len(answers):
        others = [name for name in answers if name not in prose]
        raise table.source.error(
            "it has one row a question, and it is not clear which questions hold the texts.",
            Remedy("For those answered in people's own sentences", "text_column", prose),
            Remedy(f"For {quoted(others)} as well", "text_column", list(answers)),
        )
    return tuple(answers)
