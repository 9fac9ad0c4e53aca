"""What a column's cells look like. `roles` weighs these signs."""

import polars as pl

from . import names
from .cells import as_numbers
from .codes import Codes

_DATE = r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d:\d\d"
_TIMESTAMP = r"^[\d/.-]+ [\d:]+( \S+){0,2}$"  # it may have three words, but is no sentence
_THREE_WORDS = r"\S\s+\S+\s+\S"
_UNSPACED_PHRASE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{5}"
_LETTERS_AND_DIGITS = r"^\S*(\d\S*\p{L}|\p{L}\S*\d)\S*$"

_TOO_LONG_FOR_A_MARKER = 80  # bytes; longer cells need not be looked at one by one
_LEAST_SHARE_OF_PHRASES = 1 / 3  # many people answer an open question in a word or two
_MOST_SHARE_OF_DISTINCT_LABELS = 1 / 4  # a scale's labels may be phrases too, but they repeat
_FEWEST_IDS = 8  # fewer different values are more likely conditions or groups
_FEWEST_ROWS_TO_COUNT_IDS = 20  # a shorter table may well have only a few people
_MOST_SPEAKERS = 5  # an interview has a few roles, such as interviewer and participant


def answers(cells: pl.Series) -> pl.Series:
    """Without the blanks, and the markers that stand for them."""
    short = cells.filter(cells.str.len_bytes() < _TOO_LONG_FOR_A_MARKER).unique()
    blanks = [cell for cell in short if not cell or Codes().is_no_id(cell)]
    return cells.filter(~cells.is_in(blanks))


def is_prose(cells: pl.Series) -> bool:
    """Mostly different answers of several words, unlike codes or the labels of a scale."""
    phrases = cells.str.contains(f"{_THREE_WORDS}|{_UNSPACED_PHRASE}")
    phrases &= ~cells.str.contains(_TIMESTAMP)
    if cells.is_empty() or phrases.sum() / len(cells) < _LEAST_SHARE_OF_PHRASES:
        return False
    return cells.n_unique() / len(cells) > _MOST_SHARE_OF_DISTINCT_LABELS


def is_counter(column: pl.Series) -> bool:
    """The row numbers of pandas and R, or of R text, which starts again with each batch."""
    may_restart = column.name.rpartition(".")[2].startswith("id_text")
    if not (may_restart or names.is_unnamed(column.name)):
        return False
    numbers = as_numbers(column)
    if numbers.has_nulls() or numbers[0] not in (0, 1):
        return False
    counts_on = numbers.diff() == 1
    if may_restart:
        counts_on |= numbers == 1
    return counts_on[1:].all()


def could_be_ids(cells: pl.Series, leading: bool) -> bool:
    """Codes such as k07 anywhere; in a `leading` column, any words or whole numbers too."""
    if cells.is_empty() or cells.str.contains(_DATE).any():
        return False
    fractions = as_numbers(cells).drop_nulls() % 1 != 0
    if fractions.any():
        return False
    distinct = cells.n_unique()
    if leading:
        varied = distinct >= _FEWEST_IDS or len(cells) < _FEWEST_ROWS_TO_COUNT_IDS
        return varied and not is_prose(cells)
    are_codes = cells.str.contains(_LETTERS_AND_DIGITS).all()
    some_repeat = distinct < len(cells)
    return are_codes and distinct >= _FEWEST_IDS and some_repeat


def takes_turns(speakers: pl.Series, ids: pl.Series) -> bool:
    """Whether a few speakers recur within most people's rows."""
    if speakers.n_unique() > _MOST_SPEAKERS or ids.n_unique() <= 1:
        return False
    turns = pl.DataFrame({"speaker": speakers, "id": ids})
    speakers_per_id = turns.group_by("id").n_unique()["speaker"]
    conversations = (speakers_per_id > 1).sum()
    return conversations > len(speakers_per_id) / 2
