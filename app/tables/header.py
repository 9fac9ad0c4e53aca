"""Finding the header among the first rows of a sheet or a delimited file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from . import names
from .codes import is_marker
from .source import Source

HEAD_ROWS = 30
_DECIMAL = re.compile(r"-?\d+[.,]\d{3,}(e-?\d+)?")  # embeddings have thousands, and none is a name


@dataclass(frozen=True)
class Header:
    cells: list[str]
    body: int  # index of the first row of data
    recognised: int  # how sure we are, from 0 to 2
    free_text: tuple[str, ...]  # the columns that the survey tool marked as typed answers
    wording: Sequence[str] = ()  # of a survey's questions, from its second row
    sheet: str | None = None
    sheets: Sequence[str] = ()  # all that its workbook has
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column
    nominal: Sequence[str] = ()  # the columns whose labelled numbers are classes
    documents: bool = False  # whether it was made from a folder
    notes: Sequence[str] = ()  # on how the file was opened


def find_header(rows: Sequence[Sequence[str]], source: Source) -> Header:
    rows = [[cell.strip() for cell in row] for row in rows] or [[]]
    used = [index for index, row in enumerate(rows) if any(row)]
    for first, second, index in zip(used, used[1:], used[2:], strict=False):
        if any(re.match(r"{.ImportId.:", cell) for cell in rows[index]):  # Qualtrics
            cells = list(rows[first])
            marked = [
                name
                for name, mark in zip(cells, rows[index], strict=False)
                if re.search(r"[_-]TEXT\b", mark)
                and not name.endswith("_TEXT")  # those are "other: specify"
            ]
            return Header(cells, index + 1, 2, tuple(marked), rows[second])

    filled = [sum(map(bool, row)) for row in rows]
    # pandas and R leave the first column unnamed.
    full = [
        count > 0 and count + (not row[0]) >= max(filled)
        for row, count in zip(rows, filled, strict=True)
    ]
    scores = [_recognised(row, source) for row in rows]
    for index in range(1, len(rows)):
        # Under a header, familiar words are data, such as the answer "text". Titles and lines of
        # metadata have a cell or two, or an empty row below them.
        above = [i for i in range(index) if full[i]] if filled[index - 1] else []
        headed = any(scores[i] and filled[i] > 2 for i in above)
        lone = scores[index] == 1 and (above or filled[index] < min(2, max(filled)))
        if headed or lone:
            scores[index] = 0
    index = max(range(len(rows)), key=lambda i: (scores[i], full[i], -i))
    before = max((i for i in used if i < index), default=index)
    if _repeats_id(rows[before], rows[index]) and full[before]:
        index = before
    after = [i for i in used if i > index]
    cells, (below, *rest) = list(rows[index]), [rows[i] for i in after] or [[]]
    typed = [
        name for name, kind in zip(cells, below, strict=False) if kind == "Open-Ended Response"
    ]
    labels = bool(typed) or _repeats_id(cells, below) or _labels_responses(below, rest)
    if typed:
        cells = _with_items(cells, below)
    body = (after[0] if labels else index) + 1
    return Header(cells, body, scores[index], tuple(typed), below if labels else ())


def _labels_responses(row: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """In any language, Qualtrics's row of labels stands above ids such as R_1a."""
    return bool(rest) and any(
        label and not label.startswith("R_") and all(cell.startswith("R_") for cell in cells)
        for label, *cells in zip(row, *rest[:3], strict=False)
    )


def _with_items(questions: list[str], items: Sequence[str]) -> list[str]:
    """SurveyMonkey names a grid's question once, and its items in the row below."""
    return [
        item if item and "Response" not in item and not (question and after) else question
        for question, after, item in zip(
            questions, [*questions[1:], "end"], [*items, *questions], strict=False
        )
    ]


def _repeats_id(above: Sequence[str], below: Sequence[str]) -> bool:
    """Surveys put a row of labels under the names: "Response ID" under "ResponseId"."""
    pairs = (pair for pair in zip(above, below, strict=False) if not is_marker(pair[1]))
    return any(names.is_id(a) and names.plain(a) == names.plain(b) for a, b in pairs)


def _recognised(row: Sequence[str], source: Source) -> int:
    short = [cell for cell in row if 0 < len(cell) < 200]
    words = [cell for cell in short if not _DECIMAL.fullmatch(cell)]
    given = set(map(names.plain, source.named))
    if given & set(map(names.plain, words)) or names.is_long_table(words):
        return 2
    if names.dimension_sets(words):
        return 2
    if any(cell.isdecimal() for cell in short) and not names.is_id(short[0]):
        return 0
    return any(map(names.is_id, words)) + any(map(names.is_text, words))
