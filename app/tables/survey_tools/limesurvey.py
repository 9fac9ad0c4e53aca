"""LimeSurvey, exported with question codes as its headings."""

from .tool import SurveyTool


class LimeSurvey(SurveyTool):
    signs = frozenset({"lastpage", "startlanguage"})
    records = signs | {"submitdate", "seed", "startdate", "datestamp", "ipaddr", "refurl"}
