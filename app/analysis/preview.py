"""How the readers understand an order's files, before any long work."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..errors import InputError, MissingExtraError, TooLargeError, require_extra
from ..tables.source import NO_ID, Source
from .order import CLASSES, ID, SCORE, TEXT, Order, Upload

if TYPE_CHECKING:
    from ..tables.embeddings import Embeddings
    from ..tables.messages import Messages

MAX_COLUMNS = 2000
_ROWS, _CHARACTERS = 3, 90
# The readers' messages name options of the command line. These take their place.
_ADVICE = {
    "--text-column": "Mark the columns of texts below.",
    "--id-column": "Mark the column that names the people below, or none if each row is a person.",
    "--sheet": "Choose the sheet below.",
    "--encoding": "Choose the encoding below, or save the file as CSV UTF-8.",
    "--missing": "If that means no answer, give it as a code below.",
    "--categorical": "If the values are classes, mark the column so.",
    "--outcome": "",
}


@dataclass
class Glance:
    """One file. `columns` has the first cells of each column that could be given a role."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    embeddings: bool = False


@dataclass
class Preview:
    people: Glance
    outcomes: Glance | None
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    labelled: int = 0  # people with an outcome or, if there is none, with a text


def for_the_page(message: str) -> str:
    sentences = re.split(r"(?<=[.;]) ", message)
    kept = [s for s in sentences if not any(option in s for option in _ADVICE)]
    kept = [s for s in kept if not s.startswith("Its columns are")] or sentences[:1]
    advice = [text for option, text in _ADVICE.items() if option in message]
    return " ".join([re.sub(";$", ".", " ".join(kept)), *advice]).strip()


def _glance(upload: Upload) -> Glance:
    """Whatever can be shown. Reading the file in full then reports what is wrong with it."""
    from ..tables import names
    from ..tables.cells import as_text, is_plain
    from ..tables.embeddings import holds_embeddings
    from ..tables.readers import sheet_names, suffix
    from ..tables.table import EMPTY, open_table

    glance = Glance(roles=dict(upload.roles or {}))
    glance.embeddings = suffix(upload.source) in (".npy", ".npz")
    with suppress(InputError):
        glance.sheets = sheet_names(upload.source)
        table = open_table(upload.source)
        glance.embeddings = holds_embeddings(table)
        hidden = {name for family in names.dimension_sets(table.columns) for _, name in family}
        if (block := next(table.blocks, None)) is None or names.is_long_table(table.columns):
            return glance
        first = block.filter(~block[EMPTY]).head(_ROWS)
        for name in [name for name in table.columns if name not in hidden][:MAX_COLUMNS]:
            cells = as_text(first[name], upload.source) if is_plain(first[name]) else ["…"]
            glance.columns[name] = [c[:_CHARACTERS] + "…" * (len(c) > _CHARACTERS) for c in cells]
    return glance


def _roles(people: "Messages | Embeddings") -> dict[str, str]:
    texts = dict.fromkeys(getattr(people, "columns", ()), TEXT)
    return texts | ({people.id_column: ID} if people.id_column else {})


def _read(order: Order, preview: Preview) -> None:
    from ..jobs.inputs import describe
    from ..tables.messages import Messages
    from ..tables.people import read_people

    upload, glance = order.people, preview.people
    if upload.roles is not None and not glance.embeddings and not upload.having(TEXT):
        raise upload.source.error("mark at least one of its columns as texts.")
    source: Source = upload.read_for(TEXT)
    try:
        people = read_people(source)
    except InputError:
        with suppress(InputError):  # the texts may be plain to see, though the ids are not
            glance.roles = glance.roles or _roles(read_people(replace(source, id_column=NO_ID)))
        raise
    if len(people.ids) > order.max_people:
        raise TooLargeError(f"{source} has over {order.max_people:,} people, which is the limit.")
    glance.roles = glance.roles or _roles(people)
    describe(people, source, preview.notes.append)
    preview.labelled = sum(people.usable)
    if labels := replace(order, people=replace(upload, roles=glance.roles)).labels():
        read = labels.read(people, preview.notes.append)
        preview.labelled = max(outcome.people for outcome in read.outcomes)
        if preview.outcomes and not preview.outcomes.roles:
            preview.outcomes.roles = {
                o.name: CLASSES if o.classes else SCORE for o in read.outcomes
            }
            preview.outcomes.roles |= {read.id_column: ID} if read.id_column else {}
    if isinstance(people, Messages):
        require_extra("text")


def look(order: Order) -> Preview:
    preview = Preview(_glance(order.people), _glance(order.outcomes) if order.outcomes else None)
    try:
        _read(order, preview)
    except TooLargeError:
        raise
    except (InputError, MissingExtraError) as error:
        preview.problem = for_the_page(str(error))
    return preview
