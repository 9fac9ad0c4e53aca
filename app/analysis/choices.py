"""From the preview's form to an order, and whether that order may start."""

import re
from collections.abc import Mapping
from dataclasses import replace

from ..registry.catalogue import Wanted
from .order import CLASSES, ID, SCORE, Order, Upload
from .preview import Glance, Preview

ENCODINGS = {
    "utf-8": "UTF-8",
    "windows-1252": "Western European (Windows)",
    "macintosh": "Western European (older Macs)",
    "windows-1250": "Central European (Windows)",
}
# A code may be words, such as "no answer", so a space or bare comma ends one only before a number.
_BETWEEN_CODES = re.compile(r"\s*;\s*|,\s+|[,\s]+(?=-?\d+(?:[,;\s]|$))")


def revised(order: Order, seen: Preview, fields: Mapping[str, str]) -> Order:
    if order.outcomes and seen.outcomes:
        order = replace(order, outcomes=_chosen(order.outcomes, seen.outcomes, fields, "outcomes"))
    size = (fields.get(name) or None for name in ("samples", "k", "method"))
    return replace(
        order,
        people=_chosen(order.people, seen.people, fields, "people"),
        wanted=Wanted(fields["domain"], *size) if fields.get("domain") else None,
        missing=tuple(filter(None, _BETWEEN_CODES.split(fields.get("missing", "")))),
    )


def second_look(order: Order, seen: Preview, now: Preview) -> str:
    """Why not to start yet: the visitor has not seen how the files would be read."""
    if not order.wanted:
        return "Choose a domain."
    uploads = zip(filter(None, (order.people, order.outcomes)), now.glances, strict=True)
    if any(upload.roles is None and glance.columns for upload, glance in uploads):
        return "The columns were read anew. Check them, then start."
    changed = seen.problem or seen.notes != now.notes
    if changed and now.people.columns and not order.people.having(ID):
        return "No column names the people, so each row is a person. If that is right, start."
    return ""


def _chosen(upload: Upload, seen: Glance, fields: Mapping[str, str], name: str) -> Upload:
    """Another sheet or encoding has other columns, so the roles are then found anew."""
    sheet = {str(n): sheet for n, sheet in enumerate(seen.sheets)}.get(
        fields.get(f"{name}-sheet", "")
    )
    encoding = fields.get(f"{name}-encoding", "")
    source = replace(
        upload.source, sheet=sheet, encoding=encoding if encoding in ENCODINGS else "utf-8"
    )
    if source != upload.source or not seen.columns:
        return Upload(source)
    roles = {column: fields.get(f"{name}-{n}") for n, column in enumerate(seen.columns)}
    chosen = {column: role for column, role in roles.items() if role}
    # Outcomes that could not be read had no suggestions. They get them once they can.
    if name == "outcomes" and chosen == seen.roles and not {SCORE, CLASSES} & {*chosen.values()}:
        return upload
    return Upload(source, chosen)
