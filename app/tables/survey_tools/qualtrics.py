"""Qualtrics: a row of names, a row of labels and, unless it was deleted, a row of import ids."""

import re
from collections.abc import Sequence

from .tool import Heading, NonResponses, Row, SurveyTool

_IMPORT_ID = re.compile(r"{.ImportId.:")
_TYPED_ANSWER = re.compile(r"[_-]TEXT\b")  # in an import id, as in QID2_TEXT
_NUMBERED = re.compile(r"V\d+")
_OTHER_SPECIFY = "_TEXT"  # ends the name of the box beside the choice "other"
_RESPONSE_ID = "R_"  # starts the id of every response, in every language
_RESPONSES_CHECKED = 3  # one cell might start like an id by chance
_SPAM = ("spam", "survey preview spam", "preview spam", "imported spam", "ex spam")
_FALSE = ("false", "falsch", "faux", "falso", "onwaar")  # Excel translates it on saving


class Qualtrics(SurveyTool):
    records = frozenset(
        {
            "startdate",
            "enddate",
            "recordeddate",
            "status",
            "ipaddress",
            "progress",
            "durationinseconds",
            "finished",
            "locationlatitude",
            "locationlongitude",
            "distributionchannel",
            "userlanguage",
            "responseset",
            "recipientlastname",
            "recipientfirstname",
            "recipientemail",
            "externalreference",
            "externaldatareference",
            "locationaccuracy",
            "qrecaptchascore",
        }
    )
    # An export has each mark either in words or in numbers.
    non_responses = (
        NonResponses("spam", {"status": [*_SPAM, "8", "9", "12", "40"]}),
        NonResponses(
            "offline previews", {"status": ["offline survey preview", "offline preview", "17"]}
        ),
        NonResponses(
            "previews and tests of the survey",
            {
                "status": ["survey preview", "survey test", "1", "2"],
                "distributionchannel": ["preview", "test"],
            },
        ),
        NonResponses("unfinished responses", {"finished": [*_FALSE, "0"]}, of_participants=True),
    )

    def record_names(self, columns: Row, wording: Row) -> Row:
        """Old exports number their records from V1, and name them in the second row."""
        labels = dict(zip(columns, wording, strict=False))
        return [labels.get(name, name) if _NUMBERED.fullmatch(name) else name for name in columns]

    def marked_heading(self, rows: Sequence[Row]) -> Heading | None:
        if len(rows) < 3:
            return None
        columns, labels, import_ids = rows[:3]
        if not any(_IMPORT_ID.match(cell) for cell in import_ids):
            return None
        free_text = tuple(
            column
            for column, import_id in zip(columns, import_ids, strict=False)
            if _TYPED_ANSWER.search(import_id) and not column.endswith(_OTHER_SPECIFY)
        )
        return Heading(columns, wording=labels, height=3, free_text=free_text)

    def heading_under(self, columns: Row, rows: Sequence[Row]) -> Heading | None:
        """The row of labels is the one that stands above ids such as R_1a."""
        if len(rows) < 2:
            return None
        labels = rows[0]
        responses = rows[1 : 1 + _RESPONSES_CHECKED]
        for label, *cells in zip(labels, *responses, strict=False):
            holds_ids = all(cell.startswith(_RESPONSE_ID) for cell in cells)
            if holds_ids and label and not label.startswith(_RESPONSE_ID):
                return Heading(columns, wording=labels, height=2)
        return None
