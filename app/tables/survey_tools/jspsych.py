"""jsPsych: one row for each trial."""

from .tool import SurveyTool


class JsPsych(SurveyTool):
    signs = frozenset({"trialtype", "trialindex", "timeelapsed"})
    records = signs | {"internalnodeid", "pluginversion"}
