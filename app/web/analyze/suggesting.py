"""Fitting a plan to the files that are there now. This runs in a worker."""

from contextlib import suppress
from dataclasses import replace

from ...choices import NO_ID
from ...errors import InputError
from ...library.reading import Table, read, suggest_roles
from ...plan.model import Coding, Plan, PlannedOutcome
from . import marks

_MOST_SUGGESTED = 5  # outcomes. A table with more also holds items, or things to control for.
_MOST_SEARCHED = 20  # columns. In a wider table, the outcomes are a few among many.


def fitted_to(plan: Plan, table: Table, scores: Table | None) -> tuple[Plan, Plan, list[str]]:
    """The plan in the tables' own spelling, that without the columns they lack, and those.

    An id or a text that they lack is left unsaid, so that it is looked for again.
    """
    absent = []

    def spelt(name: str, *tables: Table | None) -> str | None:
        for each in filter(None, tables):
            with suppress(InputError):
                return each.find(name)
        absent.append(name)
        return None

    def spelt_id(name: str | None, within: Table | None) -> str | None:
        if within is None:
            return None
        return name if name in (None, NO_ID) else spelt(str(name), within)

    plan = replace(
        plan,
        id_column=spelt_id(plan.id_column, table),
        outcomes_id_column=spelt_id(plan.outcomes_id_column, scores),
        text_columns=tuple(filter(None, (spelt(name, table) for name in plan.text_columns))),
    )
    absent.clear()
    plan = marks.with_outcome_columns(plan, lambda name: spelt(name, scores or table) or name)
    plan = marks.with_covariate_columns(plan, lambda name: spelt(name, scores, table) or name)
    present = marks.with_outcome_columns(plan, marks.without(absent))
    present = marks.with_covariate_columns(present, marks.without(absent))
    return plan, present, list(dict.fromkeys(absent))


def with_roles(plan: Plan, table: Table, scores: Table | None) -> Plan:
    """With a best guess at the ids and the texts, where the plan has none."""
    lacks_texts = not (plan.text_columns or table.holds_embeddings)
    lacks_id = plan.id_column is None or (scores and plan.outcomes_id_column is None)
    if not (lacks_texts or lacks_id):
        return plan
    found = suggest_roles(table, scores)
    ids = [next((name for name in roles if roles[name] == marks.ID), None) for roles in found]
    texts = tuple(name for name, role in found[0].items() if role == marks.TEXT)
    if plan.id_column is None:
        plan = replace(plan, id_column=ids[0], text_columns=plan.text_columns or texts)
    if scores and plan.outcomes_id_column is None:
        plan = replace(plan, outcomes_id_column=ids[-1])
    return plan


def few_outcomes(plan: Plan, table: Table, scores: Table) -> tuple[PlannedOutcome, ...]:
    """All of a table's outcomes if it has few, and otherwise none."""
    if len(scores.columns) > _MOST_SEARCHED:
        return ()
    try:
        found = read(table, outcomes=scores, plan=plan).plan.outcomes
    except InputError:
        return ()
    if len(found) > _MOST_SUGGESTED:
        return ()
    return tuple(
        replace(each, coding=Coding(kind="classes") if each.coding.classes else Coding())
        for each in found
    )
