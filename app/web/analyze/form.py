"""From the preview's form to a request, and whether that request may start."""

import re
from collections.abc import Mapping
from dataclasses import replace

from . import request as marks
from .request import CLASSES, ID, LISTS, SCORE, TICKS, AnalysisRequest, FilePreview, Preview, Upload

ENCODINGS = {
    "": "as found",
    "utf-8": "UTF-8",
    "windows-1252": "Western European (Windows)",
    "macintosh": "Western European (older Macs)",
    "windows-1250": "Central European (Windows)",
}
_ANYWHERE = {"": "not used", ID: "names the people"}
_SCORES = {
    SCORE: "outcome: a number",
    CLASSES: "outcome: classes",
    marks.ITEM: "item of a scale",
    marks.REVERSED: "reversed item",
}
_COVARIATES = {
    marks.CONTROL: "control: a number",
    marks.CONTROL_CLASSES: "control: classes",
    marks.GROUP: "groups to compare",
    marks.CLUSTER: "clusters, such as schools",
}
# A code may be words, such as "no answer", so a space or bare comma ends one only before a number.
_BETWEEN_CODES = re.compile(r"\s*;\s*|,\s+|[,\s]+(?=-?\d+(?:[,;\s]|$))")


def marks_on_offer(request: AnalysisRequest) -> dict[str, dict[str, str]]:
    others = {} if request.predictor else _COVARIATES
    people = _ANYWHERE | {marks.TEXT: "texts"} | ({} if request.outcomes else _SCORES)
    return {"people": people | others, "outcomes": _ANYWHERE | _SCORES | others}


def revised(request: AnalysisRequest, seen: Preview, fields: Mapping[str, str]) -> AnalysisRequest:
    outcomes = request.outcomes
    if outcomes and seen.outcomes:
        outcomes = _marked(outcomes, seen.outcomes, fields, "outcomes")
    return replace(
        request,
        people=_marked(request.people, seen.people, fields, "people"),
        outcomes=outcomes,
        model={key: fields[key] for key in ("domain", "method", "samples", "k") if fields.get(key)},
        lists={key: _values(fields.get(key, ""), request.lists[key]) for key in LISTS},
        ticked=frozenset(filter(fields.get, TICKS)),
        scale=fields.get("scale", ""),
        scale_like=fields.get("scale_like", ""),
        labels=fields.get("labels", ""),
        range=fields.get("range", ""),
    )


def _values(typed: str, shown: list[str]) -> list[str]:
    """A field that was left alone is not split again, since a plan's values may hold commas."""
    if typed == "; ".join(shown):
        return shown
    return [value for value in _BETWEEN_CODES.split(typed) if value]


def reason_to_wait(request: AnalysisRequest, seen: Preview, now: Preview) -> str:
    """Why not to start yet: the visitor has not seen how the files would be read."""
    if "domain" not in request.model and not request.predictor:
        if not request.having(SCORE, CLASSES, marks.ITEM, marks.REVERSED) and not request.outcomes:
            return "Choose a domain for features, or mark an outcome for a report."
        if request.model.keys() & {"samples", "k"} or request.model.get("method", "pca") != "pca":
            return "Choose a domain, since a method and a size belong to one."
    uploads = zip(filter(None, (request.people, request.outcomes)), now.files, strict=True)
    if any(upload.marks is None and file.columns for upload, file in uploads):
        return "The columns were read anew. Check them, then start."
    if now.by_order and "by_order" not in request.ticked:
        return (
            "No column names the people, so nothing shows whose scores are whose. Mark that column "
            "in both files, or tick the box below if they have the same people in the same order."
        )
    unseen = seen.problem or seen.notes[:1] != now.notes[:1]
    if unseen and now.people.columns and not (request.people.having(ID) or now.by_order):
        return "No column names the people, so each row is a person. If that is right, start."
    return ""


def _marked(upload: Upload, seen: FilePreview, fields: Mapping[str, str], name: str) -> Upload:
    """Another sheet or encoding has other columns, so the marks are then found anew."""
    sheets = {str(number): sheet for number, sheet in enumerate(seen.sheets)}
    sheet = sheets.get(fields.get(f"{name}-sheet", ""))
    encoding = fields.get(f"{name}-encoding", "")
    on_offer = encoding in ENCODINGS or encoding == upload.source.encoding
    source = replace(
        upload.source,
        sheet=upload.source.sheet if sheet in (None, seen.sheet) else sheet,
        encoding=encoding if encoding and on_offer else None,
    )
    if source != upload.source or not seen.columns:
        return Upload(source)
    chosen = {}
    like = {}
    for number, column in enumerate(seen.columns):
        mark = fields.get(f"{name}-{number}")
        construct = fields.get(f"{name}-{number}-like")
        if mark:
            chosen[column] = mark
        if construct and mark in (SCORE, CLASSES):
            like[column] = construct
    # Outcomes that could not be read had no suggestions. They get them once they can.
    if name == "outcomes" and chosen == seen.marks and set(chosen.values()) <= {ID}:
        return upload
    return Upload(source, chosen, like)
