"""Errors in the terms of the API's fields, and of the pages' controls."""

from ..errors import InputError, Remedy
from .answers import Problem, Setting

_FIELDS = {"domain", "samples", "k", "method", "release", "id_column", "sheet", "encoding"}
# For each setting, how to apply it on a page. {} is its value.
_CONTROLS = {
    "samples": "fill in “Labelled people”",
    "k": "fill in “Or dimensions (k)”",
    "id_column": "mark the column that names the people below",
    "text_column": "mark the columns of texts below",
    "outcome": "mark the columns of outcomes below",
    "categorical": "mark {} as classes below",
    "missing": "give {} as a code for no answer below",
    "real": "give {} as a real value below",
    "only": "give {} as the rows to keep below",
    "control": "mark {} as a control",
    "cluster": "mark {} as clusters",
    "labels": "give {} under “Labels in order”",
    "range": "give {} under “Lowest and highest answer”",
    "repeated": "tick that box below",
    "other_people": "tick the box that says so under “More choices”",
    "domain": "choose a domain",
    "method": "choose another method",
    "outcomes": "give that file as the outcomes",
    "sheet": "choose the sheet below",
    "encoding": "choose the encoding below",
}
_PARTICULAR: dict[tuple[str, object], str] = {
    ("k", ...): "empty “Or dimensions (k)”",
    ("id_column", "none"): "leave every column unmarked as naming the people",
    ("categorical", ...): "mark it as a number",
    ("by", ...): "mark no column as groups to compare",
    ("cluster", None): "mark their column as clusters",
    ("cluster", ...): "mark no column as clusters",
    ("cluster", "none"): "mark no column as clusters, and tick “There are no clusters”",
}


def as_field(remedy: Remedy) -> str | None:
    if remedy.setting not in _FIELDS:
        return None
    if remedy.value is ...:
        return f"leave out the field {remedy.setting}"
    return f"send the field {remedy.setting}" + ("" if remedy.value is None else f"={remedy.value}")


def for_the_api(error: InputError) -> Problem:
    remedies = [
        Setting(
            when=r.when, field=r.setting, value=None if r.value in (None, ...) else str(r.value)
        )
        for r in error.remedies
        if as_field(r)
    ]
    return Problem(detail=error.worded(as_field), remedies=remedies, candidates=error.candidates)


def as_control(remedy: Remedy) -> str | None:
    setting = remedy.setting.removeprefix("outcomes_")
    value = remedy.value
    if isinstance(value, list):
        value = "“" + "; ".join(value) + "”"
    action = _PARTICULAR.get((setting, value)) or _CONTROLS.get(setting)
    return action and action.format(value)
