"""Errors in the terms of the API's fields, and of the pages' controls."""

import re

from ..errors import InputError, Remedy
from .answers import Problem, Setting

_FIELDS = {"domain", "samples", "k", "method", "release", "id_column", "sheet", "encoding"}
# For each setting, how to apply it on a page. {} is its value.
_CONTROLS = {
    "samples": "fill in “Labelled people”",
    "k": "fill in “Or dimensions (k)”",
    "id_column": "mark “{}” alone as naming the people",
    "text_column": "mark the columns of texts",
    "outcome": "mark the columns of outcomes",
    "categorical": "mark {} as classes",
    "missing": "give {} as a code for no answer",
    "real": "give {} as a real value under “More choices”",
    "only": "give {} as the rows to keep under “More choices”",
    "control": "mark {} as a control",
    "cluster": "mark {} as clusters",
    "labels": "number them under “Answers and their numbers”",
    "range": "fill in “Lowest answer” and “Highest answer”",
    "repeated": "tick that box under “More choices”",
    "other_people": "tick the box that says so under “More choices”",
    "domain": "choose a domain",
    "method": "choose another method",
    "outcomes": "give that file as the outcomes, under “Add or replace a file”",
    "sheet": "choose the sheet",
    "encoding": "choose the encoding",
}
_PARTICULAR: dict[tuple[str, object], str] = {
    ("explain", ...): "untick “Show the words behind the predictions”",
    ("outcome", ...): "mark no outcome",
    ("outcomes", ...): "remove the file of outcomes",
    ("samples", ...): "empty “Labelled people”",
    ("method", ...): "choose the first method",
    ("missing", None): "fill in “Codes for no answer”",
    ("real", None): "fill in “Real values that look like codes”",
    ("only", None): "fill in “Keep only these rows”",
    ("k", ...): "empty “Or dimensions (k)”",
    ("id_column", None): "mark the column that names the people",
    ("id_column", "none"): "leave every column unmarked as naming the people",
    ("categorical", ...): "mark it as a number",
    ("by", ...): "mark no column as groups to compare",
    ("cluster", None): "mark their column as clusters",
    ("cluster", ...): "mark no column as clusters",
    ("cluster", "none"): "mark no column as clusters, and tick “There are no clusters”",
}
# Notes are worded for those who give settings by name.
_SETTING_IN_A_NOTE = re.compile(r" \(to [a-z ]+, set (labels|range) to .*?HIGHEST\)")
_NO_CLUSTERS_IN_A_NOTE = "give 'none' as the cluster"


def for_the_page(note: str) -> str:
    note = note.replace(_NO_CLUSTERS_IN_A_NOTE, "tick “There are no clusters” and run it again")
    return _SETTING_IN_A_NOTE.sub("", note)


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
