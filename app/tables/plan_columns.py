"""Checking that the tables have each column of a saved plan, so that an error can name its line."""

from collections.abc import Sequence

from ..choices import NO_ID
from ..errors import InputError, Remedy
from ..plan.model import NO_QUESTIONS, Plan
from .table import Table


def check_layout(plan: Plan, table: Table) -> None:
    """The columns of a table with one row a question."""
    stated = {"question_column": plan.question_column, "answer_column": plan.answer_column}
    for key, column in stated.items():
        try:
            if column and column != NO_QUESTIONS:
                table.find(column)
        except InputError as error:
            raise plan.located(error, key) from None


def check_columns(plan: Plan, table: Table, scores: Table | None, applied: Sequence[str]) -> None:
    """`applied` has the columns of `only` by which rows have been chosen already."""

    def require(column: str, tables: Sequence[Table], *keys: str) -> None:
        having = next((each for each in tables if each.has(column)), tables[0])
        try:
            having.find(column)
        except InputError as error:
            if scores is None and keys[0] == "outcomes":
                error.remedies += (Remedy("If the scores are in another table", "outcomes"),)
            raise plan.located(error, *keys, column) from None

    either = [scores, table] if scores else [table]
    if plan.id_column and plan.id_column != NO_ID:
        require(plan.id_column, [table], "id_column")
    if scores and scores is not table and plan.outcomes_id_column not in (None, NO_ID):
        require(str(plan.outcomes_id_column), [scores], "outcomes_id_column")
    for column in plan.text_columns:
        require(column, [table], "text_columns")
    for column in plan.only:
        if column not in applied:
            require(column, either[::-1], "only")
    for column in plan.outcome_columns:
        require(column, [scores or table], "outcomes")
    for scale in plan.scales:
        for item in scale.items:
            require(item, [scores or table], "outcomes", scale.name, "items")
    for control in plan.controls:
        require(control.name, either, "controls")
    if plan.by:
        require(plan.by, either, "by")
    for column in plan.categorical:
        require(column, either, "categorical")
    if plan.stated_cluster:
        require(plan.stated_cluster, either, "cluster")
    for outcome in plan.outcomes:
        if outcome.cluster in plan.cluster_columns:
            require(str(outcome.cluster), either, "outcomes", outcome.name, "cluster")
