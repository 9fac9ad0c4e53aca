"""The text of a TOML file as a plan. Each error names its line."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from ..errors import InputError
from . import keys
from .lines import Key, PlanFile
from .model import Coding, Plan, PlannedControl, PlannedOutcome

_SETTINGS = {key: entry for group in keys.SETTINGS for key, entry in group.items()}
_BLOCKS = {"outcomes": (keys.BLOCKS, ""), "controls": (keys.BLOCKS, "")}


def parse(file: PlanFile) -> Plan:
    document = _document(file)
    _check_keys(file, document, _SETTINGS | _BLOCKS)
    plan = Plan(file=file)
    for key, value in document.items():
        if key in _SETTINGS:
            with _at(file, key):
                plan = replace(plan, **{key: _frozen(value)})
    outcomes = []
    for position, block in enumerate(document.get("outcomes", [])):
        fields = _variable(file, block, keys.OUTCOME, "outcomes", position)
        with _at(file, "outcomes", position, "reversed" if "reversed" in block else "name"):
            outcomes.append(PlannedOutcome(**fields))
    controls = []
    for position, block in enumerate(document.get("controls", [])):
        fields = _variable(file, block, keys.CONTROL, "controls", position)
        with _at(file, "controls", position, "form"):
            controls.append(PlannedControl(**fields))
    return replace(plan, outcomes=tuple(outcomes), controls=tuple(controls))


def _document(file: PlanFile) -> dict[str, Any]:
    try:
        return tomllib.loads(file.text)
    except (ValueError, RecursionError) as error:
        reason, _, position = str(error).partition(" (at ")
        numbered = re.match(r"line (\d+)", position)
        line = numbered[1] if numbered else file.text.rstrip().count("\n") + 1
        raise InputError(
            f"{file.name}, line {line}: this is not valid TOML ({reason}). Check its quotation "
            "marks, commas and brackets."
        ) from None


@contextmanager
def _at(file: PlanFile, *where: Key) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise file.located(error, *where) from None


def _check_keys(
    file: PlanFile,
    table: Mapping[str, Any],
    known: Mapping[str, tuple[keys.Type, str]],
    *where: Key,
) -> None:
    for key, value in table.items():
        with _at(file, *where, key):
            if key not in known and key in _SETTINGS:
                raise InputError(f"'{key}' belongs above the first [[outcomes]] or [[controls]].")
            if key not in known:
                likely = get_close_matches(key, known)
                raise InputError(f"there is no key '{key}'.", candidates=likely or known)
            wanted, _ = known[key]
            if not wanted.fits(value):
                raise InputError(f"'{key}' must be {wanted.words}.")


def _variable(
    file: PlanFile,
    block: Mapping[str, Any],
    own_keys: Mapping[str, tuple[keys.Type, str]],
    *where: Key,
) -> dict[str, Any]:
    """The fields of an outcome or a control."""
    _check_keys(file, block, {**own_keys, **keys.CODING}, *where)
    if "name" not in block:
        raise file.located(InputError("this block needs a name."), *where)
    coding = Coding()
    if "classes" in block:
        coding = Coding(kind="classes")
    for key in keys.CODING:
        if key in block:
            with _at(file, *where, key):
                coding = replace(coding, **{key: _frozen(block[key])})
    fields = {key: _frozen(block[key]) for key in own_keys if key in block}
    return fields | {"coding": coding}


def _frozen(value: Any) -> Any:
    """With tuples for lists, as a plan has them."""
    if isinstance(value, dict):
        return {key: _frozen(own) for key, own in value.items()}
    return tuple(value) if isinstance(value, list) else value
