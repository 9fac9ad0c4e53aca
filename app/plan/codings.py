"""The keywords `labels` and `range`, which state a coding without a plan's file."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError

Labels = str | Iterable[str] | Mapping[str, str | Sequence[str] | Mapping[str, float]]
Ranges = str | Iterable[str] | Mapping[str, str | Sequence[float]]


def split(entries: str) -> list[str]:
    """An entry that has a comma stands in quotation marks, as in a CSV."""
    return next(csv.reader([entries.replace("\n", " ")], skipinitialspace=True), [])


def numbered_labels(
    name: str, given: str | Sequence[str] | Mapping[str, float]
) -> dict[str, float]:
    """Labels count from 1 in their order, unless each has its number, as in "never=0"."""
    pairs: Sequence[tuple[str, float | None]]
    if isinstance(given, Mapping):
        pairs = [(str(label), _number(number)) for label, number in given.items()]
    else:
        entries = split(given) if isinstance(given, str) else given
        pairs = [_label_and_number(str(entry)) for entry in entries]
        if all(number is None for _, number in pairs):
            pairs = [(label, place) for place, (label, _) in enumerate(pairs, 1)]
    labels = {}
    for label, number in pairs:
        if number is None:
            raise InputError(f"Give a number for every label of {name!r}, or for none of them.")
        labels[label.strip()] = float(number)
    if "..." in labels:  # an error's example was pasted as it stood
        raise InputError(
            f"Write out the labels of {name!r} themselves, lowest first, as in "
            f"{name}=never,sometimes,often."
        )
    different = {label.casefold() for label in labels}
    if len(different) < len(pairs) or len(set(labels.values())) < 2 or "" in labels:
        raise InputError(
            f"{name!r} needs two or more different labels, each given once, as in "
            f"{name}=never,sometimes,often."
        )
    return labels


def lowest_and_highest(name: str, given: str | Sequence[float]) -> tuple[float, float]:
    entries = given.split(",") if isinstance(given, str) else given
    ends = list(map(_number, entries)) if isinstance(entries, Iterable) else []
    if len(ends) == 2:
        low, high = ends
        if low is not None and high is not None and low < high:
            return low, high
    raise InputError(
        f"The range of {name!r} must be its lowest and then its highest answer, as in {name}=1,5."
    )


def _label_and_number(entry: str) -> tuple[str, float | None]:
    label, _, after = entry.rpartition("=")
    number = _number(after)
    if label and number is not None:
        return label, number
    return entry, None


def _number(value: str | float) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None
