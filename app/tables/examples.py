"""Texts one a row, with or without a label."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import quoted
from . import names
from .cells import as_text, label_keys
from .people import Rows
from .roles import Role, assign_roles
from .source import ROW
from .table import Table

_SPLIT_NAMES = dict.fromkeys(("val", "valid", "dev"), "validation") | {"training": "train"}


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[int]
    classes: list[str]
    splits: list[str]  # for each text, if the file has a column called split
    layout: str

    def __str__(self) -> str:
        return f"{len(self.texts):,} examples of {len(self.classes)} classes ({self.layout})"


def _joined(rows: Rows) -> tuple[list[str], str]:
    if not (columns := rows.roles.having(Role.TEXT)):
        raise rows.table.source.error("it holds embeddings, and texts are needed.")
    return ["\n".join(filter(str.strip, row)) for row in rows.texts().values()], quoted(columns)


def read_rows(table: Table, text_column: Sequence[str] = ()) -> tuple[list[str], str]:
    """The texts, and the names of their columns. Several of one row are joined."""
    return _joined(Rows.of(table, assign_roles(table, {Role.TEXT: text_column}, [Role.TEXT])))


def read_examples(
    table: Table, text_column: Sequence[str] = (), label_column: str | None = None
) -> Examples:
    """Rows with no label are passed over, so a partly coded file can be its own examples."""
    said = {Role.TEXT: text_column, Role.LABEL: [label_column] if label_column else []}
    rows, source = Rows.of(table, assign_roles(table, said, said)), table.source
    frame, (label_column,), (texts, columns) = (
        rows.frame,
        rows.roles.having(Role.LABEL),
        _joined(rows),
    )
    labels = as_text(frame[label_column], source).str.strip_chars()
    examples = Examples([], [], [], [], f"texts from {columns}; labels from {label_column!r}")
    keys: dict[str, int] = {}
    for text, label, key, row in zip(texts, labels, label_keys(labels), frame[ROW], strict=True):
        if label and not text:
            raise source.error(f"the example of '{label[:40]}' has no text.", row=row)
        if label:
            if key not in keys:
                keys[key] = len(keys)
                examples.classes.append(label)
            examples.texts.append(text)
            examples.labels.append(keys[key])
    if column := next((c for c in table.columns if names.plain(c) == "split"), None):
        splits = label_keys(as_text(frame[column], source).str.strip_chars()).filter(labels != "")
        examples.splits.extend(splits.replace(_SPLIT_NAMES))
    if len(keys) < 2:
        raise source.error("examples of at least two classes are needed.")
    return examples
