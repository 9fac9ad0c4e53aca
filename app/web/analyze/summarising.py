"""What will be analysed: each outcome's people, range, coding and alpha. This runs in a worker."""

import numpy as np

from ...library.layout import Outcome, labels_in
from ...library.reading import Study, Table
from ...plan.model import PlannedControl, PlannedOutcome
from ...reports.rendering import decimal
from ..wording import for_the_page
from .request import Summary

_SHOWN_CLASSES = 8  # a control may have hundreds
# The parts of an outcome's note that its summary gives in its own way.
_GIVEN_ELSEWHERE = ("the sum of ", "scored ")
_AGAINST = "runs against the other items"


def unread(planned: PlannedOutcome | PlannedControl, table: Table) -> Summary:
    """Of one that could not be read. Its labels are listed, since their order may mend that."""
    is_control = isinstance(planned, PlannedControl)
    return Summary(planned.name, is_control, planned.coding, _labels(planned, table))


def summarise(planned: PlannedOutcome | PlannedControl, study: Study, table: Table) -> Summary:
    """`planned` is in the study's filled plan, and `table` has its columns."""
    is_control = isinstance(planned, PlannedControl)
    read = study.controls if is_control else study.outcomes
    outcome = next(each for each in read if each.name == planned.name)
    labels: dict[str, float | None] = dict(planned.coding.labels)
    if planned.coding.classes:
        labels = _labels(planned, table)
    return Summary(
        name=planned.name,
        is_control=is_control,
        coding=planned.coding,
        labels=labels,
        facts=_facts(outcome, "rows" if study.plan.repeated else "people"),
        against=outcome.against,
        remarks=_remarks(outcome.name, study),
    )


def other_notes(study: Study) -> list[str]:
    """Those that are in no summary."""
    own = tuple(_opening(outcome.name) for outcome in study.outcomes)
    return [for_the_page(note) for note in study.notes if not note.startswith(own)]


def _opening(name: str) -> str:
    return f"'{name}': "


def _labels(planned: PlannedOutcome | PlannedControl, table: Table) -> dict[str, float | None]:
    items = planned.items if isinstance(planned, PlannedOutcome) else ()
    labels: dict[str, float | None] = dict(planned.coding.labels)
    stated = {label.casefold() for label in labels}
    for label in labels_in(table, items or [planned.name]):
        if label.casefold() not in stated:
            labels[label] = None
    return labels


def _facts(outcome: Outcome, unit: str) -> tuple[str, ...]:
    facts = [f"{outcome.people:,} {unit}"]
    if len(outcome.classes) > _SHOWN_CLASSES:
        facts.append(f"{len(outcome.classes):,} classes")
    elif outcome.classes:
        counts = zip(outcome.classes, outcome.counts, strict=True)
        facts += [f"{name}: {count:,}" for name, count in counts]
    elif outcome.people:
        facts.append(f"from {np.nanmin(outcome.values):g} to {np.nanmax(outcome.values):g}")
        facts.append(f"mean {np.nanmean(outcome.values):.2f}")
    if outcome.alpha is not None:
        facts.append(f"Cronbach’s alpha {decimal(outcome.alpha)}")
    return tuple(facts)


def _remarks(name: str, study: Study) -> str:
    note = next((note for note in study.notes if note.startswith(_opening(name))), "")
    _, *parts = for_the_page(note).removeprefix(_opening(name)).removesuffix(".").split("; ")
    kept = [part for part in parts if not part.startswith(_GIVEN_ELSEWHERE)]
    return "; ".join(part for part in kept if _AGAINST not in part)
