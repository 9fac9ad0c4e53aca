"""Cells that say there is no answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..choices import NO_CODES
from ..plan.model import Plan
from . import names

USUAL_CODES = [-9999, -999, -998, -99, -98, -97, -88, -77, -66, -9, -8, -7]
USUAL_CODES += [77, 88, 97, 98, 99, 777, 888, 998, 999, 9999]
# What programs and surveys write in an empty cell. "No", "none" and "nothing" are answers.
_MARKER = re.compile(
    r"[-.?_/\s]*|n[./]?a\.?|nan|nat|null|\\n|<na>|na_\w+_|#(n/a|null!|value!|ref!|name\?|div/0!)"
    r"|[\[(<](deleted|removed|blank|empty|missing|null|no (answer|response))[\])>]"
    r"|consent_revoked|data_expired"  # Prolific writes these over a person's demographics
    r"|\{\{.*\}\}|\$\{.*\}",
    re.IGNORECASE,
)
_DECLINED = re.compile(
    r"refused|declined|missing|skipped|unknown|not (applicable|answered|asked)|no (answer|response)"
    r"|(i )?(do ?n[o'’]t know|(would )?(prefer|rather) not( to)? (say|answer))",
    re.IGNORECASE,
)
_LONGEST_MARKER = 80  # characters. A longer cell in braces is somebody's text.
_LONGEST_CODE = 200  # characters. Longer texts are not compared with the codes, which saves time.


def is_marker(cell: str) -> bool:
    cell = cell.strip()
    return len(cell) < _LONGEST_MARKER and bool(_MARKER.fullmatch(cell))


def is_declined(label: str) -> bool:
    """A choice on a questionnaire that gives no score."""
    return bool(_DECLINED.fullmatch(label.strip(" .")))


def _key(cell: str) -> str:
    """-99, -99.0 and -99,00 are one code."""
    return re.sub(r"(?<=\d)[.,]0+$", "", cell.strip().casefold().replace("−", "-"))


_CODES = frozenset(map(str, USUAL_CODES))


def _about(column: str, codes: Sequence[str]) -> frozenset[str]:
    """`9` is about every column, and `mood=9` about one."""
    keys = set()
    for code in codes:
        name, _, value = code.rpartition("=")
        keys.add(_key(value if names.plain(name) == names.plain(column) else code))
    return frozenset(keys)


@dataclass(frozen=True)
class Codes:
    """What the user says is no answer, and what is a real one, in one column."""

    missing: frozenset[str] = frozenset()
    real: frozenset[str] = frozenset()

    @staticmethod
    def of(column: str, plan: Plan) -> "Codes":
        return Codes(_about(column, plan.missing), _about(column, plan.real))

    def is_declared(self, cell: str) -> bool:
        key = _key(cell)
        return key in self.missing and key != NO_CODES

    def is_real(self, cell: str) -> bool:
        return _key(cell) in self.real

    def is_missing(self, cell: str) -> bool:
        return self.is_declared(cell) or (is_marker(cell) and not self.is_real(cell))

    def is_no_answer(self, cell: str, meaning: str) -> bool:
        """`meaning` is the label that SPSS or Stata gives the cell, or else the cell again."""
        if self.is_real(cell):
            return False
        return self.is_declared(cell) or self.is_missing(meaning) or is_declined(meaning)

    def is_no_text(self, cell: str) -> bool:
        if len(cell) > _LONGEST_CODE:
            return not cell.strip()
        return self.is_missing(cell) or (_key(cell) in _CODES and not self.is_real(cell))

    def is_no_id(self, cell: str) -> bool:
        """A positive code, such as 99, may well be somebody's id."""
        is_negative_code = cell.startswith("-") and _key(cell) in _CODES
        return (is_marker(cell) or is_negative_code) and not self.is_real(cell)
