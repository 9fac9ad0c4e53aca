"""Texts one a row, with or without a label."""

from dataclasses import dataclass, replace

from . import names
from .cells import as_text, label_keys
from .delimited import ROW
from .messages import Messages
from .people import read_people
from .source import NO_ID, Source
from .table import open_table

_LABEL_NAMES = ("label", "class", "category", "code", "theme", "intent", "topic")


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[int]
    classes: list[str]


def read_rows(source: Source) -> list[str]:
    """Several text columns of one row are joined."""
    rows = read_people(replace(source, id_column=NO_ID))
    if not isinstance(rows, Messages):
        raise source.error("it holds embeddings, and texts are needed.")
    return ["\n".join(filter(str.strip, row)) for row in rows.people]


def read_examples(source: Source, label_column: str | None = None) -> Examples:
    """Rows with no label are passed over, so a partly coded file can be its own examples."""
    table = open_table(source)
    found = [column for column in table.columns if names.plain(column) in _LABEL_NAMES]
    if not label_column and len(found) != 1:
        raise source.error(f"name the column of labels with --label-column. {table.listing()}")
    frame = table.whole()
    labels = as_text(frame[table.find(label_column or found[0])], source).str.strip_chars()
    keys: dict[str, int] = {}
    examples = Examples([], [], [])
    for text, label, key, row in zip(
        read_rows(source), labels, label_keys(labels), frame[ROW], strict=True
    ):
        if label and not text:
            raise source.error(f"the example of '{label[:40]}' has no text.", row)
        if label:
            if key not in keys:
                keys[key] = len(keys)
                examples.classes.append(label)
            examples.texts.append(text)
            examples.labels.append(keys[key])
    if len(keys) < 2:
        raise source.error("examples of at least two classes are needed.")
    return examples
