"""One column's answers, person by person, and the checks that its numbers mean what they say."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ..choices import NO_CODES
from ..errors import InputError, Remedy
from .cells import as_numbers, possible_codes
from .codes import USUAL_CODES, Codes
from .source import Source
from .suspects import find_suspects

_LARGEST = 1e100  # beyond this, sums of squares overflow, so such a cell is taken as a word
_SUSPECTS_SHOWN = 8
_HUNDREDS = 100  # plain numbers this large make it likely that a point marks thousands


class UnusableError(InputError):
    """A column that is neither scores nor classes. Its problem quotes no id, but a remedy may."""


@dataclass
class Answers:
    """`text` has null where there is no answer. `notes` says what was done to it."""

    name: str
    text: pl.Series
    rows: pl.Series
    source: Source
    codes: Codes
    meanings: Mapping[str, str] = field(default_factory=dict)  # of its numbers, in SPSS or Stata
    nominal: bool = False  # whether SPSS says that its numbers have no order
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        cells = possible_codes(self.text, numbers_too=bool(self.codes.missing or self.meanings))
        absent = [cell for cell in cells if self._is_no_answer(cell)]
        if not absent:
            return
        coded = self.text.is_in(absent).fill_null(False)
        counts = Counter(map(self.shown, self.text.filter(coded)))
        applied = ", ".join(f"{code} ({count:,})" for code, count in counts.items())
        self.notes.append(f"taken as no answer: {applied}")
        self.text = self.text.set(coded, None)

    def _is_no_answer(self, cell: str) -> bool:
        return self.codes.is_no_answer(cell, self.meanings.get(cell, cell))

    def shown(self, cell: str) -> str:
        return f"{cell} = {self.meanings[cell]}" if cell in self.meanings else cell

    def plain_numbers(self) -> pl.Series:
        """Null where a cell is not a number."""
        numbers = as_numbers(self.text).to_numpy()
        usable = np.where(np.abs(numbers) <= _LARGEST, numbers, np.nan)
        return pl.Series(self.text.name, usable, nan_to_null=True)

    def are_mostly_words(self, numbers: pl.Series) -> bool:
        return numbers.count() <= self.text.count() / 2

    def error(self, problem: str, where: pl.Series, *remedies: Remedy) -> InputError:
        """It names the row of the first cell `where` the problem is."""
        return self.source.error(problem, *remedies, row=self.rows.filter(where)[0])

    def check_words(self, numbers: pl.Series) -> None:
        if numbers.count() < self.text.count():
            odd = numbers.is_null() & self.text.is_not_null()
            value = self.text.filter(odd)[0][:40]
            raise self.error(
                f"'{self.name}' holds numbers, but also '{value}'. Correct it.",
                odd,
                Remedy("If it means no answer", "missing", [value]),
                Remedy("If these are classes", "categorical", [self.name]),
                Remedy("To pick other columns", "outcome"),
            )

    def check_suspects(self, numbers: pl.Series, classes: bool) -> None:
        """Refuse numbers that look like codes for no answer, or like slips."""
        if NO_CODES in self.codes.missing:
            return
        values = numbers.drop_nulls().to_numpy()
        if self.codes.real:
            real = [value for value in np.unique(values) if self.codes.is_real(f"{value:.15g}")]
            values = values[~np.isin(values, real)]
        among_words = self.are_mostly_words(numbers)
        if among_words:
            found = np.intersect1d(values, USUAL_CODES)
        else:
            found = find_suspects(values, classes)
        if not len(found):
            return
        rest = values[~np.isin(values, found)]
        usual = "holds labels" if among_words else f"runs from {rest.min():g} to {rest.max():g}"
        shown = [f"{value:.15g}" for value in found[:_SUSPECTS_SHOWN]]
        # A number such as 9 may be a real score in another column.
        codes = [
            code if code[0] == "-" and code != "-1" else f"{self.name}={code}" for code in shown
        ]
        raise self.error(
            f"'{self.name}' {usual}, but also holds {', '.join(shown)}. Correct any slip.",
            numbers.is_in(found.tolist()),
            Remedy("If that means no answer", "missing", codes),
            Remedy("If it is a real value", "real", codes),
        )

    def check_ticks(self, numbers: pl.Series) -> None:
        """Qualtrics writes 1,2 for two ticked boxes. Decimals would not always be in order."""
        lists = [cell.split(",") for cell in set(self.text.to_list()) if cell and "," in cell]
        if not lists or not all(re.fullmatch(r"\d(,\d\d?)+", ",".join(parts)) for parts in lists):
            return
        rising = all(sorted(set(parts), key=int) == parts for parts in lists)
        boxes = max(numbers.drop_nulls().to_numpy().max(initial=0), 9)
        decimals = all(parts[1:] == ["5"] or int(parts[-1]) > boxes for parts in lists)
        if rising and not decimals:
            raise UnusableError(f"values such as {','.join(min(lists))} look like ticked boxes")

    def check_marks(self, numbers: pl.Series) -> None:
        """1,250 is a thousand times 1.250 in one country, and a thousandth of it in another."""
        for mark in ",.":
            marked = self.text.str.contains(mark, literal=True).fill_null(False)
            if not marked.any():
                continue
            grouped = self.text.filter(marked).str.contains(rf"^-?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
            # Scores such as 3.125 are common, so a point is in doubt only beside plain hundreds.
            if grouped.all() and (
                mark == "," or (numbers.filter(~marked).abs() >= _HUNDREDS).any()
            ):
                raise self.error(
                    f"in '{self.name}', the '{mark}' of {self.text.filter(marked)[0]} could mark "
                    "decimals or thousands. Save the numbers with a decimal point and no "
                    "thousands mark.",
                    marked,
                )
