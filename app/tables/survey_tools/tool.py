"""What the readers ask about a survey tool's exports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import names

Row = Sequence[str]

# A study may have its own "status" or "progress", but hardly four such names.
_FEWEST_RECORDS = 4


@dataclass(frozen=True)
class Heading:
    """The rows above an export's first response."""

    columns: Row
    wording: Row  # of each question
    height: int  # in rows, not counting empty ones
    free_text: tuple[str, ...] = ()  # the columns that are marked as typed answers


@dataclass(frozen=True)
class NonResponses:
    """Rows that are not a participant's whole response."""

    name: str  # as in "Left out: 3 previews and tests of the survey"
    marks: Mapping[str, Sequence[str]]  # the lower-case cells that mark one, by record
    of_participants: bool = False  # whether people did give them, so that a study may want them


class SurveyTool:
    """An adapter overrides what its tool has. Column names are as `names.plain` gives them."""

    # The columns that the tool records about a response, and no researcher means to predict.
    records: frozenset[str] = frozenset()
    signs: frozenset[str] = frozenset()  # columns that only this tool's exports have together
    non_responses: Sequence[NonResponses] = ()  # a row counts under the first kind that it is of
    last_words: str | None = None  # of a row that only marks the end of an export

    def recorded(self, columns: Row, wording: Row = ()) -> dict[str, str]:
        """The column of each of the `records`, if the table is one of this tool's exports.

        The tool's own column comes first. A later one of the same name is the researcher's.
        """
        called = [names.plain(name) for name in self.record_names(columns, wording)]
        found: dict[str, str] = {}
        for name, column in zip(called, columns, strict=True):
            if name in self.records:
                found.setdefault(name, column)
        has_signs = bool(self.signs) and self.signs <= set(called)
        return found if has_signs or len(found) >= _FEWEST_RECORDS else {}

    def record_names(self, columns: Row, wording: Row) -> Row:
        """What each column is called among the `records`."""
        return columns

    def marked_heading(self, rows: Sequence[Row]) -> Heading | None:
        """The heading, if `rows` start with one that bears the tool's unmistakable mark."""
        return None

    def heading_under(self, columns: Row, rows: Sequence[Row]) -> Heading | None:
        """The heading, if the `rows` under the names of the `columns` start with more of it."""
        return None
