"""One column's answers, person by person, as numbers or classes."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..choices import NO_CODES
from ..errors import InputError, Remedy
from .cells import as_numbers, label_keys
from .codes import USUAL_CODES, Codes, is_declined
from .likert import in_order
from .source import Source
from .suspects import find_suspects

MAX_CLASSES = 50
_NUMBERED = r"^(-?\d+)\s*[-–=:.()]\s*(\p{L}.*?)\)?$"  # such as "1 - Not at all"


class UnusableError(InputError):
    """A column that is neither scores nor classes. Its problem quotes no id."""


@dataclass
class Answers:
    """`text` has null where there is no answer. `notes` says what was done to it."""

    name: str
    text: pl.Series
    rows: pl.Series
    source: Source
    codes: Codes
    labels: Mapping[str, str] = field(default_factory=dict)  # of its numbers, in SPSS or Stata
    nominal: bool = False
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        meanings = {cell: self.labels.get(cell, cell) for cell in self.text.drop_nulls().unique()}
        absent = [
            cell
            for cell, meaning in meanings.items()
            if not self.codes.is_real(cell)
            and (
                self.codes.is_declared(cell)
                or self.codes.is_missing(meaning)
                or is_declined(meaning)
            )
        ]
        coded = self.text.is_in(absent).fill_null(False)
        if counts := Counter(map(self._shown, self.text.filter(coded))):
            applied = ", ".join(f"{code} ({count:,})" for code, count in counts.items())
            self.notes.append(f"taken as no answer: {applied}")
        self.text = self.text.set(coded, None)

    def _shown(self, cell: str) -> str:
        return f"{cell} = {self.labels[cell]}" if cell in self.labels else cell

    def read(self, categorical: bool) -> tuple[NDArray[np.float64], tuple[str, ...]]:
        """The numbers or, with the names of classes, their positions. NaN is no answer."""
        text, numbers = self.text, as_numbers(self.text)
        numbers = numbers.set((numbers.abs() > 1e100).fill_null(False), None).fill_nan(None)
        if not categorical:
            self._check_ticks(numbers)
            if (ordered := self._ordered(numbers)) is not None:
                numbers = ordered
            elif self.nominal and set(text.drop_nulls()) <= set(self.labels):
                categorical = True
        if categorical or numbers.count() <= text.count() / 2:
            self._check_suspects(numbers, classes=True)
        else:
            self._check_words(numbers)
            self._check_marks(numbers)
            self._check_suspects(numbers, classes=False)
            if numbers.drop_nulls().n_unique() > 2:
                return numbers.to_numpy(), ()
        keys = numbers if numbers.count() == text.count() else label_keys(text)  # 1 is 1.0
        distinct = keys.drop_nulls().unique().sort()
        if len(distinct) > min(MAX_CLASSES, max(text.count() / 2, 2)):
            raise UnusableError(f"it has {len(distinct)} different labels, too many for classes")
        classes = tuple(self._shown(text.filter(keys == key)[0]) for key in distinct)
        return (keys.rank("dense") - 1).cast(pl.Float64).to_numpy(), classes

    def _ordered(self, numbers: pl.Series) -> pl.Series | None:
        """The numbers behind the labels of a rating scale."""
        given, words = (self.text.str.extract(_NUMBERED, part) for part in (1, 2))
        if given.count() and numbers.count():
            return numbers.fill_null(given.cast(pl.Float64))
        keys = label_keys(words.fill_null(self.text.replace(dict(self.labels))))
        if not (order := in_order(keys.drop_nulls().unique().to_list())):
            return None
        if (own := numbers.fill_null(given.cast(pl.Float64))).count() == self.text.count():
            return own
        self.notes.append(f"scored 1 to {len(order)}, in the order {', '.join(order)}")
        return keys.replace_strict(order, range(1, len(order) + 1), return_dtype=pl.Float64)

    def _error(self, problem: str, where: pl.Series, *remedies: Remedy) -> InputError:
        return self.source.error(problem, *remedies, row=self.rows.filter(where)[0])

    def _check_words(self, numbers: pl.Series) -> None:
        if (odd := numbers.is_null() & self.text.is_not_null()).any():
            value = self.text.filter(odd)[0][:40]
            raise self._error(
                f"'{self.name}' holds numbers, but also '{value}'. Correct it.",
                odd,
                Remedy("If it means no answer", "missing", [value]),
                Remedy("If these are classes", "categorical", [self.name]),
                Remedy("To pick other columns", "outcome"),
            )

    def _check_suspects(self, numbers: pl.Series, classes: bool) -> None:
        if NO_CODES in self.codes.missing:
            return
        values = numbers.drop_nulls().to_numpy()
        real = [value for value in np.unique(values) if self.codes.is_real(f"{value:.15g}")]
        values = values[~np.isin(values, real)]
        among_words = numbers.count() <= self.text.count() / 2
        found = (
            np.intersect1d(values, USUAL_CODES) if among_words else find_suspects(values, classes)
        )
        if not len(found):
            return
        rest, shown = values[~np.isin(values, found)], [f"{value:.15g}" for value in found[:8]]
        usual = f"runs from {rest.min():g} to {rest.max():g}" if not among_words else "holds labels"
        # A number such as 9 may be a real score in another column.
        codes = [
            code if code[0] == "-" and code != "-1" else f"{self.name}={code}" for code in shown
        ]
        raise self._error(
            f"'{self.name}' {usual}, but also holds {', '.join(shown)}. Correct any slip.",
            numbers.is_in(found.tolist()),
            Remedy("If that means no answer", "missing", codes),
            Remedy("If it is a real value", "real", codes),
        )

    def _check_ticks(self, numbers: pl.Series) -> None:
        """Qualtrics writes 1,2 for two ticked boxes. Decimals would not always be in order."""
        lists = [cell.split(",") for cell in self.text.drop_nulls().unique() if "," in cell]
        if not all(re.fullmatch(r"\d(,\d\d?)+", ",".join(parts)) for parts in lists):
            return
        rising = all(sorted(set(parts), key=int) == parts for parts in lists)
        boxes = max(numbers.drop_nulls().to_numpy().max(initial=0), 9)
        decimals = all(parts[1:] == ["5"] or int(parts[-1]) > boxes for parts in lists)
        if rising and not decimals:
            raise UnusableError(f"values such as {','.join(min(lists))} look like ticked boxes")

    def _check_marks(self, numbers: pl.Series) -> None:
        """1,250 is a thousand times 1.250 in one country, and a thousandth of it in another."""
        for mark in ",.":
            marked = self.text.str.contains(mark, literal=True).fill_null(False)
            grouped = self.text.filter(marked).str.contains(rf"^-?[1-9]\d{{0,2}}[{mark}]\d{{3}}$")
            # Scores such as 3.125 are common, so a point is in doubt only beside plain hundreds.
            doubt = mark == "," or (numbers.filter(~marked).abs() >= 100).any()
            if marked.any() and grouped.all() and doubt:
                raise self._error(
                    f"in '{self.name}', the '{mark}' of {self.text.filter(marked)[0]} could mark "
                    "decimals or thousands. Save the numbers with a decimal point and no "
                    "thousands mark.",
                    marked,
                )
