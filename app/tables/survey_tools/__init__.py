"""The survey tools whose exports are understood. A new one is a module and a line in `TOOLS`."""

from collections.abc import Sequence

from .. import names
from .qualtrics import Qualtrics
from .surveymonkey import SurveyMonkey
from .tool import SurveyTool

# The first to recognise a heading reads it.
TOOLS: list[SurveyTool] = [
    SurveyMonkey(),
    Qualtrics(),
]

# A study may have its own "status" or "progress", but hardly four such names.
_FEWEST_RECORDS = 4


def survey_records(columns: Sequence[str]) -> list[str]:
    """The columns that a survey tool recorded by itself, if the table is such an export."""
    known = {record for tool in TOOLS for record in tool.records}
    found = [column for column in columns if names.plain(column) in known]
    return found if len(found) >= _FEWEST_RECORDS else []
