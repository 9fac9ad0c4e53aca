"""A plan as the text of a TOML file, with comments for its reader."""

import json
from collections.abc import Mapping
from numbers import Real
from typing import Any

from . import keys
from .model import Plan, PlannedControl, PlannedOutcome

_HEADING = """\
# The plan of a fewdims study. It holds no ids or texts, so it can be shared or pre-registered.
# To run it: fewdims evaluate TEXTS --plan plan.toml -o FOLDER
# Add --outcomes FILE if the scores are in a file of their own."""


def write(plan: Plan) -> str:
    paragraphs = [_HEADING]
    for group in keys.SETTINGS:
        paragraphs.append("\n".join(_statements(plan, group)))
    for outcome in plan.outcomes:
        paragraphs.append(_block("outcomes", "something to predict", outcome, keys.OUTCOME))
    for control in plan.controls:
        paragraphs.append(_block("controls", "language should add to this", control, keys.CONTROL))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _block(
    title: str,
    comment: str,
    variable: PlannedOutcome | PlannedControl,
    own_keys: Mapping[str, tuple[keys.Type, str]],
) -> str:
    coding_keys = dict(keys.CODING)
    _, about_labels = coding_keys.pop("labels")
    if not variable.coding.range_guessed:
        del coding_keys["range_guessed"]
    lines = [f"[[{title}]]  # {comment}"]
    lines += _statements(variable, own_keys)
    lines += _statements(variable.coding, coding_keys)
    if variable.coding.labels:
        lines.append(f"[{title}.labels]  # {about_labels}")
        for label, number in variable.coding.labels.items():
            lines.append(f"{_value(label)} = {_value(number)}")
    return "\n".join(lines)


def _statements(part: object, known: Mapping[str, tuple[keys.Type, str]]) -> list[str]:
    lines = []
    for key, (_, comment) in known.items():
        value = getattr(part, key)
        is_empty = isinstance(value, tuple | list | Mapping) and not value
        if value is None or is_empty:
            continue
        statement = f"{key} = {_value(value)}"
        lines.append(f"{statement}  # {comment}" if comment else statement)
    return lines


def _value(value: Any) -> str:
    if isinstance(value, str):
        # JSON's escapes are TOML's too, but TOML also forbids a bare DEL.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Mapping):
        pairs = [f"{_value(key)} = {_value(own)}" for key, own in value.items()]
        return "{ " + ", ".join(pairs) + " }"
    return "[" + ", ".join(map(_value, value)) + "]"
