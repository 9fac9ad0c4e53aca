"""A study's tables as its plan sees them: with the rows that count, and a column a question."""

from dataclasses import dataclass

from ..plan.model import Plan
from .plan_columns import check_columns, check_layout
from .questions import with_question_columns, with_score_columns
from .selection import kept_rows
from .table import Table


@dataclass(frozen=True)
class Prepared:
    """`scores` is `table` itself if one file holds both. `plan` says how they were laid out."""

    table: Table
    scores: Table | None
    plan: Plan


def prepare(table: Table, scores: Table | None, plan: Plan) -> Prepared:
    """The plan's `only` applies to each table that has the column, which may be a question."""
    if plan.file:
        check_layout(plan, table)
    apart = None if scores is table else scores
    applied = [name for name in plan.only if table.has(name) or (apart and apart.has(name))]
    kept = kept_rows(table, _about(table, plan))
    kept, plan = with_question_columns(kept, plan, apart.columns if apart else ())
    if apart:
        apart = with_score_columns(kept_rows(apart, _about(apart, plan)), plan, kept.columns)
    if plan.file:
        check_columns(plan, kept, apart or (scores and kept), applied)
    for name in plan.only:
        if name in applied:
            continue
        if apart and apart.has(name):
            apart = kept_rows(apart, {name: plan.only[name]})
        else:
            kept = kept_rows(kept, {name: plan.only[name]})
    return Prepared(kept, apart or (scores and kept), plan)


def _about(table: Table, plan: Plan) -> dict[str, tuple[str, ...]]:
    return {name: values for name, values in plan.only.items() if table.has(name)}
