"""SurveyMonkey: a row of questions, then a row with each one's kind, or the items of its grid."""

from collections.abc import Sequence

from .tool import Heading, Row, SurveyTool

_TYPED_ANSWER = "Open-Ended Response"
_KIND = "Response"  # is part of the name of every kind of question


class SurveyMonkey(SurveyTool):
    signs = frozenset({"collectorid"})
    records = signs | {
        *("startdate", "enddate", "ipaddress"),
        *("emailaddress", "firstname", "lastname", "customdata1"),
    }

    def heading_under(self, columns: Row, rows: Sequence[Row]) -> Heading | None:
        if not rows:
            return None
        labels = rows[0]
        free_text = tuple(
            column for column, label in zip(columns, labels, strict=False) if label == _TYPED_ANSWER
        )
        if not free_text:
            return None
        return Heading(_with_items(columns, labels), wording=labels, height=2, free_text=free_text)


def _with_items(questions: Row, labels: Row) -> list[str]:
    """Name a grid's columns by their items. Its question stands above the first one alone."""
    columns = []
    for index, question in enumerate(questions):
        label = labels[index] if index < len(labels) else ""
        next_is_blank = index + 1 < len(questions) and not questions[index + 1]
        in_grid = not question or next_is_blank
        is_item = bool(label) and _KIND not in label
        columns.append(label if in_grid and is_item else question)
    return columns
