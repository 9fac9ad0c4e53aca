"""The keys of plan.toml: the type of each, and the comment that explains it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Type:
    words: str  # for an error
    fits: Callable[[Any], bool]


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _table_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(fits, value.values()))


def _is_pair(value: Any) -> bool:
    return _list_of(_is_number)(value) and len(value) == 2


TEXT = Type("a text in quotation marks", _is_text)
TEXTS = Type('a list of texts in quotation marks, such as ["a", "b"]', _list_of(_is_text))
WHOLE = Type("a whole number", lambda value: type(value) is int)
SWITCH = Type("true or false", lambda value: isinstance(value, bool))
PAIR = Type("two numbers in square brackets", _is_pair)
ROWS = Type('a table such as { speaker = ["participant"] }', _table_of(_list_of(_is_text)))
CONSTRUCTS = Type('a table such as { phq9 = "depression" }', _table_of(_is_text))
LABELS = Type("a table such as { never = 0, often = 1 }", _table_of(_is_number))
LABELS_BY_NAME = Type(
    "a table such as { mood = { never = 0, often = 1 } }", _table_of(_table_of(_is_number))
)
RANGES = Type("a table such as { mood = [1, 5] }", _table_of(_is_pair))
BLOCKS = Type("blocks under double square brackets", _list_of(lambda v: isinstance(v, dict)))

# In the order of the file, with an empty line between the groups.
SETTINGS: list[dict[str, tuple[Type, str]]] = [
    {
        "sheet": (TEXT, "the Excel sheet of the texts"),
        "outcomes_sheet": (TEXT, "the Excel sheet of the outcomes"),
        "encoding": (TEXT, "of text files"),
        "question_column": (TEXT, "says which question a row answers"),
        "answer_column": (TEXT, "holds the answers; each question is read as a column"),
        "id_column": (TEXT, 'names the people; "none" if each row is a person'),
        "outcomes_id_column": (TEXT, 'the same in the outcomes; "none" pairs rows in order'),
        "repeated": (SWITCH, "whether each row has its own outcome, as in a diary"),
        "only": (ROWS, "the rows to keep, or with ! after the column, to leave out"),
        "cluster": (TEXT, 'such as the school; "none" if there are no clusters to look for'),
    },
    {
        "text_columns": (TEXTS, "what people wrote"),
        "missing": (TEXTS, "codes for no answer"),
        "real": (TEXTS, "values that look like codes, but are answers"),
        "withheld": (TEXTS, "these held ids or texts, so give them again"),
        "by": (TEXT, "the groups in which to give accuracy and bias"),
        "categorical": (TEXTS, "columns whose numbers are classes"),
        "labels": (LABELS_BY_NAME, "the number of each answer, by outcome"),
        "range": (RANGES, "the lowest and highest answer, by outcome"),
        "like": (CONSTRUCTS, "what each outcome measures"),
    },
    {
        "encoder": (TEXT, "turns texts into embeddings"),
        "layer": (WHOLE, "of the encoder"),
        "precision": (TEXT, '"fast" or "exact"'),
        "domain": (TEXT, "of the pretrained reduction"),
        "method": (TEXT, "of that reduction"),
        "samples": (WHOLE, "the number of labelled people, which chooses k"),
        "k": (WHOLE, "the number of dimensions"),
        "release": (TEXT, "of the pretrained models"),
        "other_people": (SWITCH, "true says that none of these people guided your own model"),
    },
    {
        "seed": (WHOLE, "of the folds and the samples"),
        "draws": (WHOLE, "bootstrap samples of each size"),
        "explain": (SWITCH, "whether to find the words behind the predictions"),
        "disattenuate": (PAIR, "the reliabilities of the texts and of the outcome"),
        "compare": (TEXTS, "other ways to learn, to try as well"),
        "compare_draws": (WHOLE, "their training samples of 50 people"),
        "compare_encoder": (TEXT, "for those that train an encoder"),
        "vectors": (TEXT, "a word2vec file"),
    },
]
CODING: dict[str, tuple[Type, str]] = {
    "kind": (TEXT, '"number" or "classes"'),
    "classes": (TEXTS, "in order; the second of two is the high one"),
    "range": (PAIR, "the lowest and highest answer, on which items are reversed"),
    "range_guessed": (SWITCH, "so answers beyond it are let through; delete this if it is right"),
    "labels": (LABELS, "the number of each answer"),
}
OUTCOME: dict[str, tuple[Type, str]] = {
    "name": (TEXT, ""),
    "items": (TEXTS, "the columns that are summed"),
    "reversed": (TEXTS, "the items that run the other way"),
    "like": (TEXT, "what it measures; a minus means the reverse"),
    "cluster": (TEXT, "the clusters that were found to matter for it"),
}
CONTROL: dict[str, tuple[Type, str]] = {
    "name": (TEXT, ""),
    "form": (TEXT, 'how its numbers enter the model: "categories" or "spline"'),
}
