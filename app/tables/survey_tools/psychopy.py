"""PsychoPy and Pavlovia: one row for each trial."""

from .tool import SurveyTool


class PsychoPy(SurveyTool):
    signs = frozenset({"psychopyversion"})
    records = signs | {"expname", "expstart", "expversion", "framerate", "date", "os"}
