"""The survey tools whose exports are understood. A new one is a module and a line in `TOOLS`."""

from collections.abc import Sequence

from .gorilla import Gorilla
from .jspsych import JsPsych
from .limesurvey import LimeSurvey
from .psychopy import PsychoPy
from .qualtrics import Qualtrics
from .surveymonkey import SurveyMonkey
from .tool import SurveyTool

# The first to recognise a heading reads it.
TOOLS: list[SurveyTool] = [
    SurveyMonkey(),
    Qualtrics(),
    Gorilla(),
    LimeSurvey(),
    JsPsych(),
    PsychoPy(),
]

LAST_WORDS = [tool.last_words for tool in TOOLS if tool.last_words]


def survey_records(columns: Sequence[str], wording: Sequence[str] = ()) -> list[str]:
    """The columns that a survey tool recorded by itself, if the table is such an export."""
    found = {column for tool in TOOLS for column in tool.recorded(columns, wording).values()}
    return [column for column in columns if column in found]
