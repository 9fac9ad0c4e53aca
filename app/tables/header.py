"""Finding the header among the first rows of a sheet or a delimited file."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import names
from .source import Source

HEAD_ROWS = 30


@dataclass(frozen=True)
class Header:
    cells: list[str]
    body: int  # index of the first row of data
    recognised: int  # how sure we are, from 0 to 2
    free_text: tuple[str, ...]  # the columns that the survey tool marked as typed answers
    wording: Sequence[str] = ()  # of a survey's questions, from its second row
    sheets: Sequence[str] = ()  # all that its workbook has


def find_header(rows: Sequence[Sequence[str]], source: Source) -> Header:
    rows = [[cell.strip() for cell in row] for row in rows] or [[]]
    for index, row in enumerate(rows):
        if index >= 2 and any(cell.startswith('{"ImportId":') for cell in row):  # Qualtrics
            cells = list(rows[index - 2])
            marked = [
                name
                for name, mark in zip(cells, row, strict=False)
                if '_TEXT"' in mark and not name.endswith("_TEXT")  # those are "other: specify"
            ]
            return Header(cells, index + 1, 2, tuple(marked), rows[index - 1])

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
    if index and _repeats_id(rows[index - 1], rows[index]) and full[index - 1]:
        index -= 1
    cells, below = list(rows[index]), rows[index + 1] if index + 1 < len(rows) else []
    typed = [
        name for name, kind in zip(cells, below, strict=False) if kind == "Open-Ended Response"
    ]
    labels = bool(typed) or _repeats_id(cells, below) or below[:1] == ["ResponseID"]
    return Header(cells, index + 1 + labels, scores[index], tuple(typed), below if labels else ())


def _repeats_id(above: Sequence[str], below: Sequence[str]) -> bool:
    """Surveys put a row of labels under the names: "Response ID" under "ResponseId"."""
    pairs = zip(above, below, strict=False)
    return any(names.is_id(a) and names.plain(a) == names.plain(b) for a, b in pairs)


def _recognised(row: Sequence[str], source: Source) -> int:
    short = [cell for cell in row if 0 < len(cell) < 200]
    given = set(map(names.plain, source.named))
    if given & set(map(names.plain, short)) or names.is_long_table(short):
        return 2
    if names.dimension_sets(short):
        return 2
    if any(cell.isdecimal() for cell in short) and not names.is_id(short[0]):
        return 0
    return any(map(names.is_id, short)) + any(map(names.is_text, short))
