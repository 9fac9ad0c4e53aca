"""A study's outcomes, scales, controls and groups, from the columns that have those roles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl

from ..errors import InputError, Remedy
from ..plan.model import Coding, Plan, PlannedControl, PlannedOutcome
from .answers import Answers, UnusableError
from .cells import as_numbers
from .codes import Codes
from .coding import Coded, MisfitError, code
from .covariates import code_control, code_groups
from .matching import Matched
from .outcomes import MIN_CLASS, Outcome
from .overriding import check_all_used, stated_coding
from .ratings import check_not_ratings
from .roles import Role
from .scales import sum_items
from .totals import TotalsCheck


class Variables:
    """Of the people `among` who have a text. `notes` holds no id, so a report can show it.

    `planned_outcomes` and `planned_controls` say how each was read, with every guess filled in.
    """

    def __init__(
        self, tables: Sequence[Matched], ids: list[str], among: pl.Series, plan: Plan
    ) -> None:
        self._tables = tables
        self._ids = ids
        self._ids_as_numbers = as_numbers(pl.Series(ids))
        self._among = among
        self._plan = plan
        self._source = tables[-1].rows.table.source
        self._categorical = {self._column(name) for name in plan.categorical}
        self._totals = [TotalsCheck(table.rows) for table in tables]
        self.notes: list[str] = []
        self.controls: list[Outcome] = []
        self.planned_controls: list[PlannedControl] = []
        self.outcomes: list[Outcome] = []
        self.planned_outcomes: list[PlannedOutcome] = []

        for control in plan.controls:
            self._add_control(control)
        self.by = self._groups(plan.by) if plan.by else None
        self._leave_out_those_without_controls()
        if plan.outcomes:
            self._add_planned_outcomes()
        else:
            self._add_usable_columns()
        if len({outcome.name for outcome in self.outcomes}) < len(self.outcomes):
            raise InputError("A scale has the name of another outcome. Give it a name of its own.")
        check_all_used(plan, [each.name for each in (*self.outcomes, *self.controls)])
        self._add_constructs()

    def _table_with(self, name: str) -> Matched:
        """The table of outcomes comes first."""
        having = (table for table in reversed(self._tables) if table.rows.table.has(name))
        return next(having, self._tables[-1])

    def _column(self, name: str) -> str:
        return self._table_with(name).rows.table.find(name)

    def _answers(self, name: str) -> Answers:
        return self._table_with(name).answers(self._column(name), self._among)

    def _check_total(self, answers: Answers, stated: Coding) -> None:
        if stated.kind != "classes":
            table = self._table_with(answers.name)
            place = 0 if table is self._tables[0] else -1
            self._totals[place].check(answers)

    def _stated(self, name: str, coding: Coding) -> Coding:
        return stated_coding(name, coding, self._plan, name in self._categorical)

    @contextmanager
    def _needed(self, block: str, name: str) -> Iterator[None]:
        """What was asked for by name must be usable. `block` is its place in the plan."""
        try:
            yield
        except UnusableError as reason:
            problem = f"'{name}' cannot be evaluated: {reason.problem}."
            error = self._source.error(problem, *reason.remedies)
            raise self._plan.located(error, block, name) from None
        except MisfitError as error:
            located = self._plan.located(error, block, name, error.key)
            if located is error:  # the plan lists no labels at all
                located = self._plan.located(error, block, name)
            raise located from None

    def _add_control(self, planned: PlannedControl) -> None:
        with self._needed("controls", planned.name):
            answers = self._answers(planned.name)
            stated = self._stated(answers.name, planned.coding)
            self._check_total(answers, stated)
            coded = code_control(answers, stated)
        self.controls.append(self._covariate(answers, coded))
        form = None if coded.coding.classes else planned.form
        self.planned_controls.append(
            PlannedControl(name=answers.name, coding=coded.coding, form=form)
        )

    def _groups(self, name: str) -> Outcome:
        with self._needed("by", name):
            answers = self._answers(name)
            return self._covariate(answers, code_groups(answers, self._ids))

    def _covariate(self, answers: Answers, coded: Coded) -> Outcome:
        self.notes += [f"'{answers.name}', {note}." for note in answers.notes]
        return Outcome(answers.name, coded.values, coded.coding.classes)

    def _leave_out_those_without_controls(self) -> None:
        complete = self._among
        for control in self.controls:
            complete = complete & pl.Series(np.isfinite(control.values))
        lacking = (self._among & ~complete).sum()
        if lacking:
            self.notes.append(f"Left out for lack of a control: {lacking:,}.")
        self._among = complete

    def _add_planned_outcomes(self) -> None:
        columns = set()
        for planned in self._plan.outcomes:
            with self._needed("outcomes", planned.name):
                if planned.items:
                    self._add_scale(planned)
                elif self._column(planned.name) not in columns:
                    columns.add(self._column(planned.name))
                    self._add_column(planned)

    def _add_usable_columns(self) -> None:
        remedies: list[Remedy] = []
        for column in self._tables[-1].rows.roles.having(Role.OUTCOME):
            try:
                self._add_column(PlannedOutcome(name=column))
            except UnusableError as reason:
                note = f"'{column}' is left out: {reason.problem}"
                if "labels" in reason.settings:
                    note += f" (to give it, set labels to {column}=LOWEST,...,HIGHEST)"
                self.notes.append(f"{note}.")
                remedies += reason.remedies
        if not self.outcomes:
            problem = " ".join(["no column can be evaluated.", *self.notes])
            raise self._source.error(problem, *remedies[:1])

    def _add_column(self, planned: PlannedOutcome) -> None:
        answers = self._answers(planned.name)
        if self._is_copy_of_id(answers):
            raise UnusableError("it is a copy of the id")
        stated = self._stated(answers.name, planned.coding)
        self._check_total(answers, stated)
        coded = code(answers, stated)
        if stated.kind != "classes":
            check_not_ratings(answers, coded.coding.classes)
        self._add(Outcome(answers.name, coded.values, coded.coding.classes), answers.notes)
        self.planned_outcomes.append(replace(planned, name=answers.name, coding=coded.coding))

    def _is_copy_of_id(self, answers: Answers) -> bool:
        if not self._tables[0].rows.roles.id or not answers.text.count():
            return False
        if not self._ids_as_numbers.count():
            return False
        same = self._ids_as_numbers == as_numbers(answers.text)
        return same.sum() == answers.text.count()

    def _add_scale(self, planned: PlannedOutcome) -> None:
        items = [self._answers(item) for item in planned.items]
        stated = stated_coding(planned.name, planned.coding, self._plan, is_categorical=False)
        scale = sum_items(
            replace(planned, coding=stated), items, Codes.of(planned.name, self._plan)
        )
        self._add(scale.outcome, scale.notes)
        filled = replace(
            planned,
            items=tuple(map(self._column, planned.items)),
            reversed=tuple(map(self._column, planned.reversed)),
            coding=scale.coding,
        )
        self.planned_outcomes.append(filled)

    def _add(self, as_read: Outcome, notes: Sequence[str]) -> None:
        outcome = as_read.usable()
        size = f"{outcome.people:,} {'rows' if self._plan.repeated else 'people'}"
        if outcome.classes:
            counts = zip(outcome.classes, outcome.counts, strict=True)
            size += f" ({', '.join(f'{name}: {count:,}' for name, count in counts)})"
        parts = [size]
        unanswered = self._among.sum() - as_read.people
        if unanswered:
            parts.append(f"{unanswered:,} left out for no answer")
        rare = as_read.people - outcome.people
        if rare:
            parts.append(f"{rare:,} left out for a class of under {MIN_CLASS}")
        self.notes.append(f"'{outcome.name}': {'; '.join([*parts, *notes])}.")
        self.outcomes.append(outcome)

    def _add_constructs(self) -> None:
        names = [outcome.name for outcome in self.outcomes]
        positions = {name.casefold(): position for position, name in enumerate(names)}
        for name, construct in self._plan.like.items():
            if name.casefold() not in positions:
                error = InputError(f"{name!r} is not among the outcomes.", candidates=names)
                raise self._plan.located(error, "like", name)
            position = positions[name.casefold()]
            planned = self.planned_outcomes[position]
            self.planned_outcomes[position] = replace(planned, like=construct)
        for planned, outcome in zip(self.planned_outcomes, self.outcomes, strict=True):
            if planned.like and len(outcome.classes) > 2:
                error = InputError(
                    f"{planned.name!r} has more than two classes, so it cannot be like one "
                    "construct."
                )
                raise self._plan.located(error, "outcomes", planned.name, "like")
