"""A study's outcomes, scales, controls and groups, from the columns that have those roles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl

from ..errors import InputError, Remedy
from .answers import Answers, UnusableError
from .cells import as_numbers
from .marks import Marks
from .matching import Matched
from .outcomes import MIN_CLASS, Outcome
from .roles import Role


class Variables:
    """Of the people `among` who have a text. `notes` holds no id, so a report can show it."""

    def __init__(
        self, tables: Sequence[Matched], ids: list[str], among: pl.Series, marks: Marks
    ) -> None:
        self._tables, self._ids, self._among, self._marks = tables, ids, among, marks
        self.notes: list[str] = []
        self._categorical = {self._find(name)[1] for name in marks.categorical}
        self.controls = list(map(self._covariate, marks.control))
        self.by = self._covariate(marks.by, categorical=True) if marks.by else None
        if self.controls:
            known = pl.Series(np.isfinite(sum(control.values for control in self.controls)).ravel())
            if lacking := (among & ~known).sum():
                self.notes.append(f"Left out for lack of a control: {lacking:,}.")
            self._among = among & known
        self.outcomes = [self._scale(name, items) for name, items in marks.scales.items()]
        remedies: list[Remedy] = []
        for column in tables[-1].rows.roles.having(Role.OUTCOME):
            try:
                self.outcomes.append(self._outcome(column))
            except UnusableError as reason:
                if marks.outcome:
                    with self._needed(column):
                        raise
                self.notes.append(f"'{column}' is left out: {reason.problem}.")
                remedies += reason.remedies
        if not self.outcomes:
            problem = " ".join(["no column can be evaluated.", *self.notes])
            raise tables[-1].rows.table.source.error(problem, *remedies[:1])
        if len({outcome.name for outcome in self.outcomes}) < len(self.outcomes):
            raise InputError("A scale has the name of another outcome. Give it a name of its own.")

    def _find(self, name: str) -> tuple[Matched, str]:
        table = next(
            (t for t in reversed(self._tables) if t.rows.table.has(name)), self._tables[-1]
        )
        return table, table.rows.table.find(name)

    def _answers(self, name: str) -> Answers:
        table, column = self._find(name)
        return table.answers(column, self._among)

    @contextmanager
    def _needed(self, name: str) -> Iterator[None]:
        try:
            yield
        except UnusableError as reason:
            problem = f"'{name}' cannot be evaluated: {reason.problem}."
            raise self._tables[-1].rows.table.source.error(problem, *reason.remedies) from None

    def _covariate(self, name: str, categorical: bool = False) -> Outcome:
        with self._needed(name):
            answers = self._answers(name)
            read = answers.read(categorical or answers.name in self._categorical)
        self.notes += [f"'{answers.name}', {note}." for note in answers.notes]
        return Outcome(answers.name, *read)

    def _outcome(self, column: str) -> Outcome:
        answers = self._answers(column)
        ids, numbers = as_numbers(pl.Series(self._ids)), as_numbers(answers.text)
        if self._tables[0].rows.roles.id and (ids == numbers).sum() == answers.text.count() > 0:
            raise UnusableError("it is a copy of the id")
        return self._described(Outcome(column, *answers.read(column in self._categorical)), answers)

    def _scale(self, name: str, items: list[str]) -> Outcome:
        """The items are read as one column, so that a label means one number in all of them."""
        with self._needed(name):
            each = [self._answers(item.removeprefix("-")) for item in items]
            text, rows = (pl.concat(getattr(a, part) for a in each) for part in ("text", "rows"))
            answers = replace(each[0], name=name, text=text, rows=rows, nominal=False)
            answers.codes = self._marks.codes(name)
            answers = replace(answers, notes=[f"{a.name}, {n}" for a in each for n in a.notes])
            values, classes = answers.read(categorical=False)
            if len(classes) > 2 or len(items) < 2:
                raise UnusableError("a scale needs two or more items that are numbers")
            if classes and not (numbers := as_numbers(pl.Series(classes))).has_nulls():
                values = np.where(
                    np.isnan(values), np.nan, np.where(values, numbers[-1], numbers[0])
                )
            scores = values.reshape(len(items), -1).copy()
            low, high = np.nanmin(scores), np.nanmax(scores)
            turned = np.array([item.startswith("-") for item in items])
            scores[turned] = low + high - scores[turned]
            outcome = Outcome(name, scores.sum(0)).usable()
        complete = scores[:, np.isfinite(outcome.values)]
        alpha = len(items) / (len(items) - 1) * (1 - complete.var(1).sum() / complete.sum(0).var())
        answers.notes.insert(0, f"the sum of {len(items)} items, with Cronbach's alpha {alpha:.2f}")
        if turned.any():
            answers.notes.insert(1, f"{turned.sum()} reversed on the range {low:g} to {high:g}")
        for item, own in zip(items, complete, strict=True):
            if (own - own.mean()) @ (complete.sum(0) - own) < 0:
                answers.notes.append(f"{item} runs against the other items, so check its sign")
        return self._described(replace(outcome, alpha=float(alpha)), answers)

    def _described(self, read: Outcome, answers: Answers) -> Outcome:
        outcome = read.usable()
        parts = [f"{outcome.people:,} {'rows' if self._marks.repeated else 'people'}"]
        if outcome.classes:
            counts = zip(outcome.classes, outcome.counts, strict=True)
            parts[0] += f" ({', '.join(f'{name}: {count:,}' for name, count in counts)})"
        if unanswered := self._among.sum() - read.people:
            parts.append(f"{unanswered:,} left out for no answer")
        if rare := read.people - outcome.people:
            parts.append(f"{rare:,} left out for a class of under {MIN_CLASS}")
        self.notes.append(f"'{outcome.name}': {'; '.join([*parts, *answers.notes])}.")
        return outcome
