"""What a column's cells look like. `roles` weighs these signs."""

from collections.abc import Iterable

import polars as pl

from . import names
from .cells import as_numbers
from .codes import Codes
from .likert import SCALES

_DATE = r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d:\d\d"
_TIMESTAMP = r"^[\d/.-]+ [\d:]+( \S+){0,2}$"  # it may have three words, but is no sentence
_THREE_WORDS = r"\S\s+\S+\s+\S"
_UNSPACED_PHRASE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{5}"
_LETTERS_AND_DIGITS = r"^\S*(\d\S*\p{L}|\p{L}\S*\d)\S*$"
_NEVER_A_MARKER = r"^[A-Za-z0-9]+ [A-Za-z0-9]|^[A-Za-z]*[0-9]+$"  # two words, or an id such as p7
_SENTENCE_END = r"[.?!\u3002\uff1f\uff01]$"
_FIGURES = r"^[-+−$€£]?\d[\d.,:/ %-]*$"
_RATING_LABELS = sorted({label for scale in SCALES for label in scale.numbers})

_LONGEST_CHOICE = 60  # bytes, which "Applied to me to a considerable degree" stays within
_MOST_OPTIONS = 11  # as from 0 to 10
_LEAST_SHARE_OF_CHOICES = 0.8  # in a small sample, a few of the choices are picked only once
_TOO_LONG_FOR_A_MARKER = 80  # bytes; longer cells need not be looked at one by one
_LEAST_SHARE_OF_PHRASES = 1 / 3  # many people answer an open question in a word or two
_MOST_SHARE_OF_DISTINCT_LABELS = 1 / 4  # a scale's labels may be phrases too, but they repeat
_FEWEST_IDS = 8  # fewer different values are more likely conditions or groups
_FEWEST_ROWS_TO_COUNT_IDS = 20  # a shorter table may well have only a few people
_LEAST_SHARE_ALIKE = 0.75  # of the people have all their rows, and the rest dropped out
MOST_SPEAKERS = 5  # an interview has a few roles, such as interviewer and participant


def answers(cells: pl.Series) -> pl.Series:
    """Without the blanks, and the markers that stand for them."""
    short = cells.filter(cells.str.len_bytes() < _TOO_LONG_FOR_A_MARKER).unique()
    short = short.filter(~short.str.contains(_NEVER_A_MARKER))
    blanks = [cell for cell in short if not cell or Codes().is_no_id(cell)]
    return cells.filter(~cells.is_in(blanks)) if blanks else cells


def are_phrases(cells: pl.Series) -> pl.Series:
    phrases = cells.str.contains(f"{_THREE_WORDS}|{_UNSPACED_PHRASE}")
    return phrases & ~cells.str.contains(_TIMESTAMP)


def are_sentences(cells: pl.Series) -> bool:
    return bool(len(cells)) and are_phrases(cells).sum() / len(cells) >= _LEAST_SHARE_OF_PHRASES


def are_short(cells: pl.Series) -> pl.Series:
    """Which cells could be a number or the label of a button. A sentence has a full stop."""
    is_short = cells.str.len_bytes().is_between(1, _LONGEST_CHOICE)
    short = cells.filter(is_short)
    sentences = short.filter(short.str.contains(_SENTENCE_END) & are_phrases(short)).unique()
    return is_short & ~cells.is_in(sentences.implode()) if len(sentences) else is_short


def are_choices(cells: pl.Series) -> pl.Series:
    """Which cells are numbers, dates, rating labels, or short answers that others give too."""
    is_short = are_short(cells)
    short = cells.filter(is_short)
    if short.is_empty():
        return is_short
    is_rating = short.str.to_lowercase().is_in(_RATING_LABELS)
    is_choice = short.is_duplicated() | is_rating | short.str.contains(_FIGURES)
    return is_short.scatter(is_short.arg_true(), is_choice)


def is_closed(cells: pl.Series) -> bool:
    """Whether a question's answers were picked or counted, and not written."""
    return bool(len(cells)) and are_choices(cells).sum() >= _LEAST_SHARE_OF_CHOICES * len(cells)


def are_options(cells: pl.Series) -> bool:
    """Whether people repeat a few sentences word for word, as when they pick one of them."""
    are_repeated = cells.is_duplicated().sum() >= _LEAST_SHARE_OF_CHOICES * len(cells)
    return are_repeated and cells.n_unique() <= _MOST_OPTIONS


def is_prose(cells: pl.Series) -> bool:
    """Mostly different answers of several words, unlike codes or the labels of a scale."""
    if not are_sentences(cells):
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
    if speakers.n_unique() > MOST_SPEAKERS or ids.n_unique() <= 1:
        return False
    return varies_within_most(speakers, ids)


def values_within(cells: pl.Series, ids: pl.Series) -> pl.Series:
    """How many different cells each id has."""
    return pl.DataFrame({"cell": cells, "id": ids}).group_by("id").n_unique()["cell"]


def varies_within_most(cells: pl.Series, ids: pl.Series) -> bool:
    counts = values_within(cells, ids)
    return (counts > 1).sum() > len(counts) / 2


def are_few_within_each(cells: pl.Series, ids: pl.Series) -> bool:
    """Whether most ids have several values, but no more than a conversation has speakers."""
    counts = values_within(cells, ids)
    return counts.is_between(2, MOST_SPEAKERS).sum() > len(counts) / 2


def is_constant(cells: pl.Series) -> bool:
    """A short table may be one person's, but a long one with one value throughout names nobody."""
    return len(cells) >= _FEWEST_ROWS_TO_COUNT_IDS and cells.n_unique() == 1


def counts_rows(cells: pl.Series) -> bool:
    """Whether most cells are one more than the cell above."""
    return (as_numbers(cells).diff() == 1).sum() >= len(cells) / 2


def groups_rows(cells: pl.Series, others: Iterable[pl.Series]) -> bool:
    """Whether the rows of each value could be one person's, by two of three signs.

    They stand together, most values have equally many, and they agree in one of the `others`.
    """
    sizes = cells.unique_counts()
    if len(sizes) < _FEWEST_IDS or (sizes > 1).sum() < _LEAST_SHARE_ALIKE * len(sizes):
        return False
    if not could_be_ids(cells, leading=True) or are_sentences(cells):
        return False
    stand_together = len(cells.rle()) == len(sizes)
    are_even = sizes.unique_counts().to_numpy().max() >= _LEAST_SHARE_ALIKE * len(sizes)
    if stand_together == are_even:
        return stand_together
    for other in others:
        is_coarser = 1 < other.n_unique() < len(sizes)
        if is_coarser and (values_within(other, cells) == 1).all():
            return True
    return False
