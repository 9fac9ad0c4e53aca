"""Texts one a row, with or without a label."""

import re
from dataclasses import dataclass

import polars as pl

from ..errors import quoted
from . import names
from .cells import as_text, label_keys
from .marks import Marks
from .people import Rows
from .roles import Role, row_roles
from .source import ROW
from .surveys import chosen_rows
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


def read_rows(
    table: Table, marks: Marks, label: str | None = None, needed: bool = False
) -> Answered:
    """Several texts of one row are joined. Labels are read if there are any, or are `needed`."""
    roles, id_column = row_roles(table := chosen_rows(table), marks, label, needed)
    if not (rows := Rows(table, roles, marks)).messages:
        raise table.source.error("it holds embeddings, and texts are needed.")
    cells = zip(*rows.messages.values(), strict=True)
    texts = ["\n".join(m for cell in row for m in cell if m.strip()) for row in cells]
    labels = None
    for column in roles.having(Role.LABEL):
        labels, codes = (
            as_text(rows.frame[column], table.source).str.strip_chars(),
            marks.codes(column),
        )
        absent = [c for c in labels.unique() if codes.is_missing(c) or (c and codes.is_no_id(c))]
        labels = labels.set(labels.is_in(absent), "").str.replace(r"^(-?\d+)[.,]0+$", "$1")
    ids = as_text(rows.frame[id_column], table.source) if id_column else None
    return Answered(rows, texts, ids, labels)


def read_examples(table: Table, marks: Marks, label: str | None = None) -> Examples:
    """Rows with no label are passed over, so a partly coded file can be its own examples."""
    answered, error = read_rows(table, marks, label, needed=True), table.source.error
    frame, labels = answered.rows.frame, answered.labels
    assert labels is not None
    examples, keys = Examples([], [], [], [], answered.layout), dict[str, int]()
    used = []
    for text, name, key, row in zip(
        answered.texts, labels, label_keys(labels), frame[ROW], strict=True
    ):
        used.append(bool(name and text))
        if name and not text and not answered.rows.left_out:
            raise error(f"the example of '{name[:40]}' has no text.", row=row)
        if used[-1]:
            if key not in keys:
                keys[key] = len(keys)
                examples.classes.append(name)
            examples.texts.append(text)
            examples.labels.append(keys[key])
    for key in keys:
        parts = re.split(r"\s*[;,|+]\s*", key)
        if len(parts) > 1 and any(part in keys for part in parts):
            problem = f"'{key[:40]}' is several labels. Give each example its one main label."
            raise error(problem, row=frame[ROW].filter(label_keys(labels) == key)[0])
    if column := next((c for c in table.columns if names.plain(c) == "split"), None):
        splits = label_keys(as_text(frame[column], table.source).str.strip_chars()).filter(used)
        examples.splits.extend(splits.replace(_SPLIT_NAMES))
    if len(keys) < 2:
        raise error("examples of at least two classes are needed.")
    return examples
