"""Finding the line of a plan's file that an error is about."""

import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError

# A key of a table; or in a list a position, a value, or the name of one of its tables.
Key = str | int


@dataclass(frozen=True)
class PlanFile:
    name: str
    text: str

    def line(self, *keys: Key) -> int | None:
        """Where the statement begins that `keys` lead to, such as "outcomes", "phq9", "range".

        tomllib keeps no positions, so this looks for the shortest beginning of the file that has
        the statement.
        """
        lines = self.text.split("\n")

        def has_it(count: int) -> bool:
            return _holds(_parse_beginning(lines, count), keys)

        count = bisect_left(range(len(lines) + 1), True, key=has_it)
        return count if count <= len(lines) else None

    def located(self, error: InputError, *keys: Key) -> InputError:
        """What the file does not say came from a keyword, so that error stays as it is."""
        line = self.line(*keys)
        if line is None:
            return error
        problem = f"{self.name}, line {line}: {error.problem}"
        return InputError(problem, *error.remedies, candidates=error.candidates)


def _parse_beginning(lines: Sequence[str], count: int) -> dict[str, Any]:
    """The first `count` lines, and the rest of a statement that they end within."""
    for end in range(count, len(lines) + 1):
        try:
            return tomllib.loads("\n".join(lines[:end]) + "\n")
        except tomllib.TOMLDecodeError:
            continue
    return {}


def _holds(value: object, keys: Sequence[Key]) -> bool:
    if not keys:
        return True
    key = keys[0]
    if isinstance(value, dict):
        return key in value and _holds(value[key], keys[1:])
    if not isinstance(value, list):
        return value == key
    if isinstance(key, int):
        return key < len(value) and _holds(value[key], keys[1:])
    named = [entry for entry in value if isinstance(entry, dict) and entry.get("name") == key]
    return key in value or any(_holds(entry, keys[1:]) for entry in named)
