"""What a column's cells look like. `roles` weighs these signs."""

import polars as pl

from . import names
from .cells import as_numbers
from .codes import Codes

_DATE = r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d:\d\d"


def answers(cells: pl.Series) -> pl.Series:
    """Without the blanks, and the markers that stand for them."""
    short = cells.filter(cells.str.len_bytes() < 80).unique()
    return cells.filter(~cells.is_in([c for c in short if not c or Codes().is_no_id(c)]))


def is_prose(cells: pl.Series) -> bool:
    """Mostly different answers of several words, unlike codes or the labels of a scale."""
    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{5}"
    long = cells.str.contains(rf"\S\s+\S+\s+\S|{unspaced}")
    long &= ~cells.str.contains(r"^[\d/.-]+ [\d:]+( \S+){0,2}$")  # a time is no sentence
    return long.sum() >= len(cells) / 3 > 0 and cells.n_unique() > len(cells) / 4


def is_counter(column: pl.Series) -> bool:
    """The row numbers of pandas and R, or of R text, which starts again with each batch."""
    restarts = column.name.rpartition(".")[2].startswith("id_text")
    if (
        not (restarts or names.is_unnamed(column.name))
        or (numbers := as_numbers(column)).has_nulls()
    ):
        return False
    return numbers[0] in (0, 1) and ((numbers.diff() == 1) | ((numbers == 1) & restarts))[1:].all()


def could_be_ids(cells: pl.Series, leading: bool) -> bool:
    """Codes such as k07 anywhere; in a `leading` column, any words or whole numbers too."""
    numbers, distinct = as_numbers(cells), cells.n_unique()
    if not len(cells) or cells.str.contains(_DATE).any() or (numbers.drop_nulls() % 1 != 0).any():
        return False
    if leading:
        return not is_prose(cells) and (distinct >= 8 or len(cells) < 20)
    coded = cells.str.contains(r"^\S*(\d\S*\p{L}|\p{L}\S*\d)\S*$").all()
    return coded and 8 <= distinct < len(cells)


def takes_turns(speakers: pl.Series, ids: pl.Series) -> bool:
    """Whether a few speakers recur within most people's rows."""
    each = pl.DataFrame({"who": speakers, "id": ids}).group_by("id").n_unique()["who"]
    return speakers.n_unique() <= 5 and ids.n_unique() > 1 and (each > 1).sum() > len(each) / 2
