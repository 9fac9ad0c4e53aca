"""The blocks of a questionnaire: columns such as Q6_1 to Q6_20, which are items of one question."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from .cells import as_numbers, as_text, is_plain, label_keys
from .table import Table

_ITEM_NAMES = (
    re.compile(r"(?P<stem>.+?) ?\[(?P<part>[^\[\]]+)\]"),  # LimeSurvey's and Google's grids
    re.compile(r"(?P<stem>.*?[^\W_])[\W_]*(?<!\d)(?P<part>\d+_?[rR]?)"),  # Q6_1, phq1, bfi_2r
)
_LETTER = re.compile(r"[^\W\d_]")
_LONGEST_NAME = 500  # characters. The patterns would be slow on a longer one.
_FEWEST_ITEMS = 3  # two columns, such as age_1 and age_2, are more often two waves
_MOST_LABELS = 15  # the steps from 0 to 10, and a few ways not to answer. More are people's words.
_SEARCHED_ROWS = 500  # enough to see how a column is answered


@dataclass(frozen=True)
class Block:
    """`wording` is what the items share, and `items` has the rest of it for each column."""

    name: str
    wording: str
    items: dict[str, str]


def find_blocks(table: Table, columns: Sequence[str]) -> list[Block]:
    """Items have one stem to their names, and have answers in common."""
    by_stem: dict[str, list[str]] = {}
    for column in columns:
        stem = _stem(column)
        if stem:
            by_stem.setdefault(stem, []).append(column)
    wording = dict(zip(table.header.cells, table.header.wording, strict=False))
    head = table.filled.head(_SEARCHED_ROWS)
    blocks = []
    for stem, named_alike in by_stem.items():
        items = _answered_alike({name: _answers(head[name]) for name in named_alike})
        if len(items) >= _FEWEST_ITEMS:
            shared, parts = split_wording([wording.get(item, "") for item in items])
            blocks.append(Block(stem, shared, dict(zip(items, parts, strict=True))))
    return blocks


def split_wording(wordings: Sequence[str]) -> tuple[str, list[str]]:
    """What they all begin with, and the rest of each. Words such as "I felt" stay with the item."""
    common = os.path.commonprefix(list(wordings))  # noqa: RUF071 (these are no paths)
    ends = [found.end() for found in re.finditer(r"[.?:…] (?:[-–] |\[)?| [-–] | \[", common)]
    cut = max(ends, default=0)
    if len(set(wordings)) == 1:
        cut = len(common)
    return common[:cut].strip(" -–["), [each[cut:].strip(" ]") for each in wordings]


def labels_in(table: Table, columns: Sequence[str]) -> list[str]:
    """The different answers in words, if they are few enough to be put in order."""
    plain = [table.filled[name] for name in columns if is_plain(table.filled[name])]
    if not plain:
        return []
    cells = pl.concat(_distinct(column, table) for column in plain)
    words = cells.filter(as_numbers(cells).is_null()).sort()
    labels = words.filter(label_keys(words).is_first_distinct())
    return labels.to_list() if len(labels) <= _MOST_LABELS else []


def _stem(column: str) -> str | None:
    if len(column) > _LONGEST_NAME:
        return None
    for pattern in _ITEM_NAMES:
        found = pattern.fullmatch(column)
        if found:
            return found["stem"]
    return None


def _distinct(column: pl.Series, table: Table) -> pl.Series:
    cells = as_text(column.unique(), table.source).str.strip_chars()
    return cells.filter(cells != "")


def _answers(column: pl.Series) -> set[object]:
    """Nothing, if they are no ratings. Plain sets are quicker than polars on thousands of these."""
    if not is_plain(column):
        return set()
    cells = set(column.to_list()) - {None, ""}
    words = [cell for cell in cells if isinstance(cell, str) and _LETTER.search(cell)]
    return cells if len(words) <= _MOST_LABELS else set()


def _answered_alike(answers: dict[str, set[object]]) -> list[str]:
    """The columns that share an answer with another of them."""
    seen: set[object] = set()
    shared: set[object] = set()
    for own in answers.values():
        shared |= own & seen
        seen |= own
    return [column for column, own in answers.items() if own & shared]
