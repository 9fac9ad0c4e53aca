"""Gorilla: one row for each event, and a last row that says END OF FILE."""

from .tool import SurveyTool

_OF_THE_PARTICIPANT = (
    *("startinggroup", "status", "completioncode", "externalsessionid", "devicetype", "device"),
    *("os", "browser", "monitorsize", "viewportsize"),
)


class Gorilla(SurveyTool):
    signs = frozenset({"participantprivateid"})
    last_words = "END OF FILE"
    records = frozenset(
        {
            *("eventindex", "utctimestamp", "utcdate", "utcdateandtime", "localtimestamp"),
            *("localtimezone", "localdate", "localdateandtime", "experimentid"),
            *("experimentversion", "treenodekey", "repeatkey", "scheduleid", "checkpoint"),
            *("roomid", "roomorder", "taskversion"),
            *(f"participant{record}" for record in _OF_THE_PARTICIPANT),
        }
    )
