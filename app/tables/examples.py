"""Texts one a row, with or without a label."""

import re
from dataclasses import dataclass

import polars as pl

from ..errors import quoted
from ..plan.model import Plan
from . import names
from .assigning import row_roles
from .cells import as_text, label_keys
from .codes import Codes
from .people import Rows
from .roles import Role
from .selection import kept_rows
from .source import ROW
from .table import Table

_SPLIT_NAMES = dict.fromkeys(("val", "valid", "dev"), "validation") | {"training": "train"}


@dataclass(frozen=True)
class Answered:
    """A row that nobody has labelled has an empty label."""

    rows: Rows
    texts: list[str]
    ids: pl.Series | None
    labels: pl.Series | None

    @property
    def layout(self) -> str:
        labels = "" if self.labels is None else f"; labels from {self.labels.name!r}"
        left_out = "".join(f"; left out: {why} ({n:,})" for why, n in self.rows.left_out.items())
        return f"texts from {quoted(self.rows.messages)}{labels}{left_out}"


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[int]
    classes: list[str]
    splits: list[str]  # for each text, if the file has a column called split
    layout: str

    def __str__(self) -> str:
        return f"{len(self.texts):,} examples of {len(self.classes)} classes ({self.layout})"


def read_rows(table: Table, plan: Plan, label: str | None = None, needed: bool = False) -> Answered:
    """Several texts of one row are joined. Labels are read if there are any, or are `needed`."""
    table = kept_rows(table)
    roles, id_column = row_roles(table, plan, label, needed)
    rows = Rows(table, roles, plan)
    if not rows.messages:
        raise table.source.error("it holds embeddings, and texts are needed.")
    texts = []
    for cells in zip(*rows.messages.values(), strict=True):
        messages = [message for cell in cells for message in cell if message.strip()]
        texts.append("\n".join(messages))
    label_columns = roles.having(Role.LABEL)
    labels = _labels(rows, label_columns[0]) if label_columns else None
    ids = as_text(rows.frame[id_column], table.source) if id_column else None
    return Answered(rows, texts, ids, labels)


def _labels(rows: Rows, column: str) -> pl.Series:
    """A code for no answer becomes empty, and 1.0 becomes 1."""
    labels = as_text(rows.frame[column], rows.table.source).str.strip_chars()
    codes = Codes.of(column, rows.plan)
    absent = [
        label for label in labels.unique() if codes.is_missing(label) or codes.is_no_id(label)
    ]
    return labels.set(labels.is_in(absent), "").str.replace(r"^(-?\d+)[.,]0+$", "$1")


def read_examples(table: Table, plan: Plan, label: str | None = None) -> Examples:
    """Rows with no label are passed over, so a partly coded file can be its own examples."""
    answered = read_rows(table, plan, label, needed=True)
    error = table.source.error
    frame = answered.rows.frame
    assert answered.labels is not None
    keys = label_keys(answered.labels)
    examples = Examples([], [], [], [], answered.layout)
    positions: dict[str, int] = {}
    used = []
    for text, name, key, row in zip(answered.texts, answered.labels, keys, frame[ROW], strict=True):
        if name and not text and not answered.rows.left_out:
            raise error(f"the example of '{name[:40]}' has no text.", row=row)
        used.append(bool(name and text))
        if not used[-1]:
            continue
        if key not in positions:
            positions[key] = len(positions)
            examples.classes.append(name)
        examples.texts.append(text)
        examples.labels.append(positions[key])
    for key in positions:
        parts = re.split(r"\s*[;,|+]\s*", key)
        if len(parts) > 1 and any(part in positions for part in parts):
            problem = f"'{key[:40]}' is several labels. Give each example its one main label."
            raise error(problem, row=frame[ROW].filter(keys == key)[0])
    split_columns = [column for column in table.columns if names.plain(column) == "split"]
    if split_columns:
        splits = label_keys(as_text(frame[split_columns[0]], table.source).str.strip_chars())
        examples.splits.extend(splits.filter(used).replace(_SPLIT_NAMES))
    if len(positions) < 2:
        raise error("examples of at least two classes are needed.")
    return examples
