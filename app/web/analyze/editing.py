"""Each field that a visitor changed is an edit of the plan. The rest of the plan stays."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from ...choices import NO_CLUSTERS, NO_ID
from ...errors import InputError
from ...plan.keywords import with_reading
from ...plan.model import Coding, Plan, PlannedControl, PlannedOutcome
from ...rule import parse_count
from . import marks
from .fields import DEFAULT_METHOD, ENCODINGS, SWITCHES, Column, Form
from .marks import key
from .request import OUTCOMES, PEOPLE, AnalysisRequest

# A code may be words, such as "no answer", so a space or bare comma ends one only before a number.
_BETWEEN_CODES = re.compile(r"\s*;\s*|,\s+|[,\s]+(?=-?\d+(?:[,;\s]|$))")
_UNNAMED_SCALE = "scale"

Planned = TypeVar("Planned", PlannedOutcome, PlannedControl)


class Edits:
    """`values` has every field of the form: as it was sent or, if it was not, as it was shown."""

    def __init__(self, form: Form, sent: Mapping[str, str]) -> None:
        self._form = form
        self._summaries = {summary.name: summary for summary in form.preview.summaries}
        self.values = {name: sent.get(name, shown) for name, shown in form.values.items()}
        for column in form.columns:
            if self.values[column.field] not in column.choices:  # it came from an older page
                self.values[column.field] = column.mark

    def applied(self, constructs: Collection[str]) -> AnalysisRequest:
        plan = self._with_marks(self._form.plan)
        plan = self._with_reversals(plan)
        plan = self._with_model(self._with_settings(plan))
        plan = self._with_sources(plan)
        outcomes = []
        matches = {}
        for outcome in plan.outcomes:
            outcomes.append(self._described(self._coded(outcome), constructs))
            match = self.values.get(key("match", outcome.name))
            if match in self._form.preview.predicted:
                matches[outcomes[-1].name] = str(match)
        if len({outcome.name for outcome in outcomes}) < len(outcomes):
            raise InputError("A scale has the name of another outcome. Give it a name of its own.")
        controls = tuple(map(self._coded, plan.controls))
        return replace(
            self._form.preview.request,
            plan=replace(plan, outcomes=tuple(outcomes), controls=controls),
            same_order=bool(self.values["by_order"]),
            matches=matches,
        )

    def _changed(self, *fields: str) -> bool:
        shown = self._form.values
        return any(self.values[name].strip() != shown[name].strip() for name in fields)

    def _only_one(self, mark: str, purpose: str, file: str | None = None) -> str | None:
        columns = (each for each in self._form.columns if file in (None, each.file))
        marked = [column.name for column in columns if self.values[column.field] == mark]
        if len(marked) > 1:
            raise InputError(
                f"Only one column can {purpose}, and both '{marked[0]}' and '{marked[1]}' are "
                "marked so."
            )
        return marked[0] if marked else None

    def _with_marks(self, plan: Plan) -> Plan:
        self._only_one(marks.GROUP, "give the groups to compare")
        self._only_one(marks.CLUSTER, "give the clusters")
        changed = [column for column in self._form.columns if self._changed(column.field)]
        plan = self._with_items_joined(plan, changed)
        texts = {column.name for column in changed if column.file == PEOPLE}
        covariates = {column.name for column in changed if column.for_covariates}
        plan = marks.with_covariate_columns(plan, marks.without(covariates))
        plan = replace(plan, text_columns=tuple(filter(marks.without(texts), plan.text_columns)))
        for column in changed:
            plan = marks.with_mark(plan, column.name, self.values[column.field])
        return self._with_new_scales(plan)

    def _with_items_joined(self, plan: Plan, changed: list[Column]) -> Plan:
        """Changed columns leave their outcomes, and those marked as a scale's items join it."""
        joining: dict[str, list[str]] = {}
        for column in changed:
            joining.setdefault(self.values[column.field], []).append(column.name)
        leaving = {column.name for column in changed if column.for_scores}
        for row in self._form.blocks:
            if row.is_scale and not self.values[row.field]:
                leaving |= self._form.items.intersection(row.block.items)
        remaining = marks.with_outcome_columns(plan, marks.without(leaving)).outcomes
        by_name = {outcome.name: outcome for outcome in remaining}
        outcomes = []
        for before in plan.outcomes:
            outcome = by_name.get(before.name)
            joined = tuple(joining.get(marks.item_of(before.name), ()))
            if joined:
                outcome = outcome or replace(before, items=(), reversed=())
                outcome = replace(outcome, items=outcome.items + joined)
            if outcome:
                outcomes.append(outcome)
        return replace(plan, outcomes=tuple(outcomes))

    def _with_new_scales(self, plan: Plan) -> Plan:
        """Items of different blocks never fall into one new scale, as they would be summed."""

        def having(mark: str, columns: Collection[Column]) -> list[str]:
            return [column.name for column in columns if self.values[column.field] == mark]

        for row in self._form.blocks:
            whole = having(marks.AS_BLOCK, row.columns) if self.values[row.field] else []
            for items in filter(None, [whole, having(marks.NEW_SCALE, row.columns)]):
                plan = marks.with_scale(plan, row.block.name, items)
        loose = [row for row in self._form.rows[self._form.scores_file] if isinstance(row, Column)]
        items = having(marks.NEW_SCALE, loose)
        return marks.with_scale(plan, _UNNAMED_SCALE, items) if items else plan

    def _with_reversals(self, plan: Plan) -> Plan:
        items = set(plan.items)
        said = {}
        for column in self._form.columns:
            if column.for_scores and self._changed(column.reversed_field, column.field):
                said[column.name] = bool(self.values[column.reversed_field])
                if said[column.name] and column.name not in items | self._form.items:
                    raise InputError(
                        f"'{column.name}' is ticked as reversed, but is in no scale. Make it an "
                        "item of one, or untick it."
                    )
        outcomes = []
        for outcome in plan.outcomes:
            turned = [item for item in outcome.items if said.get(item, item in outcome.reversed)]
            outcomes.append(replace(outcome, reversed=tuple(turned)))
        return replace(plan, outcomes=tuple(outcomes))

    def _with_settings(self, plan: Plan) -> Plan:
        """A list that was left alone is not split again, since a plan's values may hold commas."""

        def listed(name: str) -> list[str] | None:
            if not self._changed(name):
                return None
            return list(filter(None, _BETWEEN_CODES.split(self.values[name])))

        plan = with_reading(
            plan, missing=listed("missing"), real=listed("real"), only=listed("only")
        )
        repeated, explain, other_people = (bool(self.values[name]) for name in SWITCHES)
        plan = replace(plan, repeated=repeated, explain=explain, other_people=other_people)
        cluster = plan.stated_cluster
        if self.values["no_clusters"]:
            if cluster:
                raise InputError(
                    f"'{cluster}' is marked as clusters, but “There are no clusters” is ticked."
                )
            cluster = NO_CLUSTERS
        if cluster == self._form.plan.cluster:
            return plan
        return with_reading(replace(plan, cluster=None), cluster=cluster)

    def _with_model(self, plan: Plan) -> Plan:
        values = self.values
        if self._changed("domain", "method"):
            is_unsaid = not values["domain"] and values["method"] == DEFAULT_METHOD
            method = None if is_unsaid else values["method"]
            plan = replace(plan, domain=values["domain"] or None, method=method, release=None)
        samples = parse_count(values["samples"]) if values["samples"] else None
        k = parse_count(values["k"], "The number of dimensions") if values["k"] else None
        return replace(plan, samples=samples, k=k)

    def _with_sources(self, plan: Plan) -> Plan:
        """The ids are as they were marked, unless their table is about to be read anew."""
        files = self._form.preview.files
        if self._changed("encoding") and self.values["encoding"] in ENCODINGS:
            return replace(plan, encoding=self.values["encoding"] or None)
        if self._changed("sheet"):
            plan = replace(plan, sheet=self._sheet("sheet", PEOPLE), id_column=None)
        elif files[PEOPLE].columns:
            plan = replace(plan, id_column=self._id(PEOPLE))
        if self._changed("outcomes_sheet"):
            workbook = OUTCOMES if self._form.preview.request.outcomes else PEOPLE
            sheet = self._sheet("outcomes_sheet", workbook)
            plan = replace(plan, outcomes_sheet=sheet, outcomes_id_column=None)
        elif OUTCOMES in files and files[OUTCOMES].columns:
            plan = replace(plan, outcomes_id_column=self._id(OUTCOMES))
        return plan

    def _id(self, file: str) -> str:
        return self._only_one(marks.ID, "name the people", file) or NO_ID

    def _sheet(self, field: str, file: str) -> str | None:
        sheets = {key("sheet", sheet): sheet for sheet in self._form.preview.files[file].sheets}
        return sheets.get(self.values[field])

    def _described(self, outcome: PlannedOutcome, constructs: Collection[str]) -> PlannedOutcome:
        like = self.values.get(key("like", outcome.name))
        if like and like not in constructs:  # a path would name a file of the server
            raise InputError("There is no such construct.", candidates=constructs)
        name = self.values.get(key("name", outcome.name)) if outcome.items else None
        return replace(outcome, name=name or outcome.name, like=like or None)

    def _coded(self, planned: Planned) -> Planned:
        name = planned.name
        coding = planned.coding
        if name not in self._summaries or coding.kind == "classes":
            return planned
        fields = {label: key("label", name, label) for label in self._summaries[name].labels}
        if self._changed(*fields.values()):
            typed = {label: self.values[field] for label, field in fields.items()}
            labels = {label: _number(text, name) for label, text in typed.items() if text}
            in_order = dict(sorted(labels.items(), key=lambda pair: pair[1]))
            coding = Coding(kind="number", labels=in_order) if labels else Coding()
        ends = (key("low", name), key("high", name))
        # A range that only spanned the old numbers goes with them.
        shown = self._summaries[name].coding
        numbers = shown.labels.values()
        is_own_range = not numbers or shown.range != (min(numbers), max(numbers))
        if self._changed(*ends) or (is_own_range and self._changed(*fields.values())):
            limits = _limits(self.values[ends[0]], self.values[ends[1]], name)
            coding = replace(coding, range=limits, range_guessed=False)
        return replace(planned, coding=coding)


def _limits(low: str, high: str, name: str) -> tuple[float, float] | None:
    if not (low or high):
        return None
    if not (low and high) or _number(low, name) >= _number(high, name):
        raise InputError(f"Give '{name}' a lowest answer and a higher highest one, or neither.")
    return _number(low, name), _number(high, name)


def _number(typed: str, name: str) -> float:
    try:
        number = float(typed.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"The answers of '{name}' need numbers, and '{typed[:40]}' is not one.")
    return number
