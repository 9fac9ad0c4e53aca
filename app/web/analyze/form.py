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
}
# A code may be words, such as "no answer", so a space or bare comma ends one only before a number.
_BETWEEN_CODES = re.compile(r"\s*;\s*|,\s+|[,\s]+(?=-?\d+(?:[,;\s]|$))")


def marks_on_offer(request: AnalysisRequest) -> dict[str, dict[str, str]]:
    others = {} if request.predictor else _COVARIATES
    people = _ANYWHERE | {marks.TEXT: "texts"} | ({} if request.outcomes else _SCORES)
    return {"people": people | others, "outcomes": _ANYWHERE | _SCORES | others}


def revised(request: AnalysisRequest, seen: Preview, fields: Mapping[str, str]) -> AnalysisRequest:
    if (outcomes := request.outcomes) and seen.outcomes:
        outcomes = _marked(outcomes, seen.outcomes, fields, "outcomes")
    return replace(
        request,
        people=_marked(request.people, seen.people, fields, "people"),
        outcomes=outcomes,
        model={key: fields[key] for key in ("domain", "method", "samples", "k") if fields.get(key)},
        lists={key: list(filter(None, _BETWEEN_CODES.split(fields.get(key, "")))) for key in LISTS},
        ticked=frozenset(filter(fields.get, TICKS)),
        scale=fields.get("scale", ""),
        scale_like=fields.get("scale_like", ""),
    )


def reason_to_wait(request: AnalysisRequest, seen: Preview, now: Preview) -> str:
    """Why not to start yet: the visitor has not seen how the files would be read."""
    if "domain" not in request.model and not request.predictor:
        return "Choose a domain."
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
    sheet = {str(n): each for n, each in enumerate(seen.sheets)}.get(
        fields.get(f"{name}-sheet", "")
    )
    encoding = fields.get(f"{name}-encoding", "")
    source = replace(
        upload.source,
        sheet=upload.source.sheet if sheet in (None, seen.sheet) else sheet,
        encoding=encoding if encoding and encoding in ENCODINGS else None,
    )
    if source != upload.source or not seen.columns:
        return Upload(source)
    chosen, like = (
        {
            c: value
            for n, c in enumerate(seen.columns)
            if (value := fields.get(f"{name}-{n}{ending}"))
        }
        for ending in ("", "-like")
    )
    # Outcomes that could not be read had no suggestions. They get them once they can.
    if name == "outcomes" and chosen == seen.marks and set(chosen.values()) <= {ID}:
        return upload
    return Upload(
        source, chosen, {c: v for c, v in like.items() if chosen.get(c) in (SCORE, CLASSES)}
    )
