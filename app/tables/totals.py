"""Totals into which a code for no answer was summed, as -87 is -99 and 12."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..choices import NO_CODES
from ..errors import Remedy
from .answers import Answers
from .cells import as_numbers, as_text, is_plain
from .codes import USUAL_CODES, Codes
from .people import Rows

Values = NDArray[np.float64]

_FEWEST_SOUND = 5  # fewer totals have no range to compare with
_SHOWN = 3


class TotalsCheck:
    """Of the columns of one table."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def check(self, answers: Answers) -> None:
        if NO_CODES in answers.codes.missing:
            return
        totals = answers.plain_numbers().to_numpy()
        spoiled = self._beside_coded_items(totals, answers) | _near_a_code(totals, answers.codes)
        if np.isin(totals[spoiled], USUAL_CODES).all():  # bare codes have a check of their own
            return
        cells = answers.text.filter(pl.Series(spoiled)).unique(maintain_order=True)
        values = [cell for cell in cells if not answers.codes.is_real(cell)]
        if not values:
            return
        plan = self._rows.plan
        codes = [f"{answers.name}={value}" for value in values]
        raise answers.error(
            f"'{answers.name}' has totals such as {', '.join(values[:_SHOWN])}, into which a code "
            "for no answer seems to have been summed. Compute them again, or give the items as a "
            "scale.",
            answers.text.is_in(values).fill_null(False),
            Remedy("To leave those totals out", "missing", [*plan.missing, *codes]),
            Remedy("If they are real scores", "real", [*plan.real, *codes]),
        )

    @cached_property
    def _coded(self) -> dict[str, pl.DataFrame]:
        """For each column that holds codes, the numbers of those rows, and their codes."""
        rows = self._rows
        found = {}
        for column in rows.table.columns:
            cells = rows.frame[column]
            if column == rows.roles.id or not is_plain(cells):
                continue
            codes = Codes.of(column, rows.plan)
            candidates = [*map(str, USUAL_CODES), *codes.missing]
            wanted = [code for code in candidates if not codes.is_real(code)]
            text = as_text(cells, rows.table.source).str.strip_suffix(".0")
            is_code = text.is_in(wanted)
            if is_code.any():
                coded = {
                    "row": rows.numbers.filter(is_code),
                    "code": as_numbers(text.filter(is_code)),
                }
                found[column] = pl.DataFrame(coded).drop_nulls()
        return found

    def _beside_coded_items(self, totals: Values, answers: Answers) -> NDArray[np.bool_]:
        """Where a row has codes, and its total is off by about that much."""
        nowhere = np.zeros(len(totals), dtype=bool)
        if not _has_outliers(totals):
            return nowhere
        others = [coded for column, coded in self._coded.items() if column != answers.name]
        if not others:
            return nowhere
        sums = pl.concat(others).group_by("row").sum()
        by_row = answers.rows.replace_strict(sums["row"], sums["code"], default=0.0)
        shift = by_row.cast(pl.Float64).fill_null(0).to_numpy()
        sound = totals[(shift == 0) & np.isfinite(totals)]
        if len(sound) < _FEWEST_SOUND:
            return nowhere
        low = sound.min()
        high = sound.max()
        turned_negative = (shift < 0) & (totals < 0) & (low >= 0)  # as a mean of items does too
        beyond = np.maximum(low - totals, totals - high)
        is_far = beyond > np.abs(shift) / 2
        is_mended = np.abs(totals - shift - (low + high) / 2) <= high - low
        spoiled = turned_negative | ((shift != 0) & is_far & is_mended)
        return np.asarray(spoiled)


def _has_outliers(totals: Values) -> bool:
    """Whether it is worth looking through the other columns."""
    distinct = np.unique(totals[np.isfinite(totals)])
    if len(distinct) < 2:
        return False
    return bool(distinct[0] < 0 or np.diff(distinct).max() > min(map(abs, USUAL_CODES)))


def _near_a_code(totals: Values, codes: Codes) -> NDArray[np.bool_]:
    """Without the items: every negative total is no more than a stated code plus a sound total."""
    stated = as_numbers(pl.Series(sorted(codes.missing), dtype=pl.String)).drop_nulls()
    sound = totals[totals >= 0]
    is_negative = totals < 0
    if len(sound) >= _FEWEST_SOUND and is_negative.any():
        highest = totals[is_negative].max()
        for code in stated.filter(stated < 0):
            if highest <= min(code + sound.max(), code / 2):
                return is_negative
    return np.zeros(len(totals), dtype=bool)
