"""What a plan says of a column by name, in place of the coding in that column's own block."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ..errors import InputError, Remedy
from ..plan.model import Coding, Plan
from . import names
from .ratings import are_standard

Said = TypeVar("Said")


def stated_coding(name: str, coding: Coding, plan: Plan, is_categorical: bool) -> Coding:
    labels = _about(name, plan.labels)
    limits = _about(name, plan.range)
    if is_categorical:
        if labels or limits:
            raise InputError(
                f"'{name}' cannot be classes, and also have numbered labels or a range.",
                Remedy("To score it as a number", "categorical", ...),
            )
        return coding if coding.kind == "classes" else Coding(kind="classes")
    if labels:
        return Coding(kind="number", labels=labels, range=limits)
    if not limits:
        return coding
    if coding.kind == "classes" or are_standard(coding.labels):
        return Coding(range=limits)  # the range may call for another of the standard scales
    return replace(coding, range=limits, range_guessed=False)


def check_all_used(plan: Plan, read: Sequence[str]) -> None:
    """`read` names the outcomes and the controls."""
    for key, said in (("labels", plan.labels), ("range", plan.range)):
        for name in said:
            if names.plain(name) not in map(names.plain, read):
                problem = f"{name!r} is not an outcome, a scale or a control, so it takes no {key}."
                raise plan.located(InputError(problem, candidates=read), key, name)


def _about(name: str, said: Mapping[str, Said]) -> Said | None:
    alike = (value for key, value in said.items() if names.plain(key) == names.plain(name))
    return said.get(name) or next(alike, None)
