"""What the readers ask about a survey tool's exports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Row = Sequence[str]


@dataclass(frozen=True)
class Heading:
    """The rows above an export's first response."""

    columns: Row
    wording: Row  # of each question
    height: int  # in rows, not counting empty ones
    free_text: tuple[str, ...] = ()  # the columns that are marked as typed answers


@dataclass(frozen=True)
class NonResponses:
    """Rows that no participant filled in."""

    name: str  # as in "Left out: 3 previews and tests of the survey"
    marks: Mapping[str, Sequence[str]]  # the lower-case cells that mark one, by record


class SurveyTool:
    """An adapter overrides what its tool has. Column names are as `names.plain` gives them."""

    # The columns that the tool records about a response, and no researcher means to predict.
    records: frozenset[str] = frozenset()
    non_responses: NonResponses | None = None

    def marked_heading(self, rows: Sequence[Row]) -> Heading | None:
        """The heading, if `rows` start with one that bears the tool's unmistakable mark."""
        return None

    def heading_under(self, columns: Row, rows: Sequence[Row]) -> Heading | None:
        """The heading, if the `rows` under the names of the `columns` start with more of it."""
        return None
