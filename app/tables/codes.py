"""Cells that say there is no answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..choices import NO_CODES
from . import names

USUAL_CODES = [-9999, -999, -998, -99, -98, -97, -88, -77, -66, -9, -8, -7]
USUAL_CODES += [77, 88, 97, 98, 99, 777, 888, 998, 999, 9999]
# What programs and surveys write in an empty cell. "No", "none" and "nothing" are answers.
_MARKER = re.compile(
    r"[-.?_/\s]*|n[./]?a\.?|nan|nat|null|\\n|<na>|na_\w+_|#(n/a|null!|value!|ref!|name\?|div/0!)"
    r"|[\[(<](deleted|removed|blank|empty|missing|null|no (answer|response))[\])>]"
    r"|\{\{.*\}\}|\$\{.*\}",
    re.IGNORECASE,
)
_DECLINED = re.compile(
    r"refused|declined|missing|skipped|unknown|not (applicable|answered|asked)|no (answer|response)"
    r"|(i )?(do ?n[o'’]t know|(would )?(prefer|rather) not( to)? (say|answer))",
    re.IGNORECASE,
)


def is_marker(cell: str) -> bool:
    return len(cell := cell.strip()) < 80 and bool(_MARKER.fullmatch(cell))


def is_declined(label: str) -> bool:
    """A choice on a questionnaire that gives no score."""
    return bool(_DECLINED.fullmatch(label.strip(" .")))


def _key(cell: str) -> str:
    """-99, -99.0 and -99,00 are one code."""
    return re.sub(r"(?<=\d)[.,]0+$", "", cell.strip().casefold().replace("−", "-"))


_CODES = frozenset(map(str, USUAL_CODES))


@dataclass(frozen=True)
class Codes:
    """What the user says is no answer, and what is a real one, in one column."""

    missing: frozenset[str] = frozenset()
    real: frozenset[str] = frozenset()

    @staticmethod
    def of(column: str, missing: Sequence[str], real: Sequence[str]) -> "Codes":
        """`9` is about every column, and `mood=9` about one."""

        def own(said: Sequence[str]) -> frozenset[str]:
            parts = [(code, *code.rpartition("=")[::2]) for code in said]
            return frozenset(
                _key(value if names.plain(name) == names.plain(column) else code)
                for code, name, value in parts
            )

        return Codes(own(missing), own(real))

    def is_declared(self, cell: str) -> bool:
        return (key := _key(cell)) in self.missing and key != NO_CODES

    def is_real(self, cell: str) -> bool:
        return _key(cell) in self.real

    def is_missing(self, cell: str) -> bool:
        return self.is_declared(cell) or (is_marker(cell) and not self.is_real(cell))

    def is_no_text(self, cell: str) -> bool:
        if len(cell) > 200:
            return not cell.strip()
        return self.is_missing(cell) or (_key(cell) in _CODES and not self.is_real(cell))

    def is_no_id(self, cell: str) -> bool:
        return (is_marker(cell) or (cell[0] == "-" and _key(cell) in _CODES)) and not self.is_real(
            cell
        )
