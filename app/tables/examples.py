"""Texts one a row, with or without a label."""

from dataclasses import dataclass, replace

from . import names
from .cells import as_text, label_keys
from .delimited import ROW
from .messages import Messages, quoted, read_messages
from .people import read_people
from .source import NO_ID, Source
from .table import Table, open_table

_LABEL_NAMES = ("label", "class", "category", "code", "theme", "intent", "topic")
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


def read_rows(source: Source) -> tuple[list[str], str]:
    """The texts, and the names of their columns. Several of one row are joined."""
    rows = read_people(replace(source, id_column=NO_ID))
    if not isinstance(rows, Messages):
        raise source.error("it holds embeddings, and texts are needed.")
    return _joined(rows)


def _joined(rows: Messages) -> tuple[list[str], str]:
    texts = ["\n".join(filter(str.strip, row)) for row in rows.people]
    return texts, quoted(rows.columns) or "files"


def read_examples(source: Source, label_column: str | None = None) -> Examples:
    """Rows with no label are passed over, so a partly coded file can be its own examples."""
    table = open_table(source)
    found = [column for column in table.columns if names.plain(column) in _LABEL_NAMES]
    if not label_column and len(found) != 1:
        raise source.error(f"name the column of labels with --label-column. {table.listing()}")
    frame, label_column = table.whole(), table.find(label_column or found[0])
    labels = as_text(frame[label_column], source).str.strip_chars()
    others = [column for column in table.columns if column != label_column]  # it is never text
    rows = Table(
        replace(source, id_column=NO_ID), others, iter([frame.drop(label_column)]), table.free_text
    )
    texts, columns = _joined(read_messages(rows))
    examples = Examples([], [], [], [], f"texts from {columns}; labels from {label_column!r}")
    keys: dict[str, int] = {}
    for text, label, key, row in zip(texts, labels, label_keys(labels), frame[ROW], strict=True):
        if label and not text:
            raise source.error(f"the example of '{label[:40]}' has no text.", row)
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
