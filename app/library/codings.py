"""Reading new people's outcomes as the predictor's own people's were read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from ..evaluation.predictor import Predicted
from ..plan.model import Coding, Plan, PlannedOutcome
from ..tables import names
from ..tables.study import Study
from ..tables.table import Table
from .datatypes import Data
from .reading import open_table

HasColumn = Callable[[str], bool]


def with_stored_codings(
    plan: Plan, stored: Sequence[Predicted], data: Data, outcomes: Data | None
) -> tuple[Plan, list[str]]:
    """The plan with the predictor's codings, and notes on any scale that it defines otherwise.

    If there is a table of outcomes and the plan names none, it gets all that the predictor knows.
    """

    @cache
    def scores() -> Table | None:
        if outcomes is None:
            return data.scores if isinstance(data, Study) else None
        return open_table(
            outcomes,
            plan.outcomes_id_column,
            embeddings=False,
            prefix="outcomes_",
            sheet=plan.outcomes_sheet,
            encoding=plan.encoding,
        )

    @cache
    def people() -> Table:
        return open_table(
            data,
            plan.id_column,
            *plan.text_columns,
            embeddings=not plan.text_columns,
            sheet=plan.sheet,
            encoding=plan.encoding,
        )

    def has_column(name: str) -> bool:
        table = scores()
        return (table is not None and table.has(name)) or people().has(name)

    by_name = {names.plain(known.name): known for known in stored}
    planned = []
    notes = []
    for asked in plan.outcomes or _outcomes_in(scores(), stored):
        known = by_name.get(names.plain(asked.name))
        planned.append(_as_stored(asked, known, has_column) if known else asked)
        if known and known.items and asked.items and _keying(asked) != _keying(known):
            notes.append(
                f"'{asked.name}' has other items or reversals here than in the predictor, so the "
                "two totals may not be comparable."
            )
    return replace(plan, outcomes=tuple(planned)), notes


def _outcomes_in(table: Table | None, stored: Sequence[Predicted]) -> list[PlannedOutcome]:
    """Those of the predictor's outcomes that the table has, as a column or as a scale's items."""
    if table is None:
        return []
    present = [known for known in stored if _has_items(known, table.has) or table.has(known.name)]
    if not present:
        wanted = ", ".join(known.name for known in stored)
        raise table.source.error(f"it has none of the predictor's outcomes, which are {wanted}.")
    return [PlannedOutcome(name=known.name) for known in present]


def _has_items(known: Predicted, has_column: HasColumn) -> bool:
    return bool(known.items) and all(map(has_column, known.items))


def _as_stored(asked: PlannedOutcome, known: Predicted, has_column: HasColumn) -> PlannedOutcome:
    """A coding that the user's own plan spells out stands, as the new answers may need it."""
    if asked.coding.labels or asked.coding.range or asked.coding.classes:
        return asked
    if known.items and not asked.items:
        if not _has_items(known, has_column) and has_column(known.name):
            return asked  # a column of totals, to which the items' coding does not apply
        asked = replace(asked, items=known.items, reversed=known.reversed)
    if asked.items and not known.items:
        return asked  # the predictor learnt from totals, and knows nothing of the items
    if known.coding.kind:
        return replace(asked, coding=known.coding)
    if known.classes:  # estimators and earlier files store no coding
        return replace(asked, coding=Coding(kind="classes"))
    return asked


def _keying(scale: PlannedOutcome | Predicted) -> set[tuple[str, bool]]:
    return {(names.plain(item), item in scale.reversed) for item in scale.items}
