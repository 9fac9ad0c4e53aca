"""From the preview's form to a request, and whether that request may start."""

import re
from collections.abc import Mapping
from dataclasses import replace

from .request import CLASSES, ID, SCORE, AnalysisRequest, FilePreview, Preview, Upload

ENCODINGS = {
    "utf-8": "UTF-8",
    "windows-1252": "Western European (Windows)",
    "macintosh": "Western European (older Macs)",
    "windows-1250": "Central European (Windows)",
}
# A code may be words, such as "no answer", so a space or bare comma ends one only before a number.
_BETWEEN_CODES = re.compile(r"\s*;\s*|,\s+|[,\s]+(?=-?\d+(?:[,;\s]|$))")


def revised(request: AnalysisRequest, seen: Preview, fields: Mapping[str, str]) -> AnalysisRequest:
    if (outcomes := request.outcomes) and seen.outcomes:
        outcomes = _marked(outcomes, seen.outcomes, fields, "outcomes")
    return replace(
        request,
        people=_marked(request.people, seen.people, fields, "people"),
        outcomes=outcomes,
        model={key: fields[key] for key in ("domain", "method", "samples", "k") if fields.get(key)},
        missing=tuple(filter(None, _BETWEEN_CODES.split(fields.get("missing", "")))),
    )


def reason_to_wait(request: AnalysisRequest, seen: Preview, now: Preview) -> str:
    """Why not to start yet: the visitor has not seen how the files would be read."""
    if "domain" not in request.model:
        return "Choose a domain."
    uploads = zip(filter(None, (request.people, request.outcomes)), now.files, strict=True)
    if any(upload.marks is None and file.columns for upload, file in uploads):
        return "The columns were read anew. Check them, then start."
    changed = seen.problem or seen.notes != now.notes
    if changed and now.people.columns and not request.people.having(ID):
        return "No column names the people, so each row is a person. If that is right, start."
    return ""


def _marked(upload: Upload, seen: FilePreview, fields: Mapping[str, str], name: str) -> Upload:
    """Another sheet or encoding has other columns, so the marks are then found anew."""
    sheet = {str(n): each for n, each in enumerate(seen.sheets)}.get(
        fields.get(f"{name}-sheet", "")
    )
    encoding = fields.get(f"{name}-encoding", "")
    encoding = encoding if encoding in ENCODINGS else "utf-8"
    source = replace(upload.source, sheet=sheet, encoding=encoding)
    if source != upload.source or not seen.columns:
        return Upload(source)
    marks = {column: fields.get(f"{name}-{n}") for n, column in enumerate(seen.columns)}
    chosen = {column: mark for column, mark in marks.items() if mark}
    # Outcomes that could not be read had no suggestions. They get them once they can.
    if name == "outcomes" and chosen == seen.marks and not {SCORE, CLASSES} & {*chosen.values()}:
        return upload
    return Upload(source, chosen)
