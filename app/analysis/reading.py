"""Reading an order's files for its preview, in a process apart from the server's."""

from contextlib import suppress
from dataclasses import replace

from ..errors import InputError, MissingExtraError, TooLargeError
from ..jobs.inputs import Options, describe, embeddings_for
from ..registry.catalogue import Catalogue
from ..tables import names
from ..tables.cells import as_text, is_plain
from ..tables.embeddings import Embeddings, holds_embeddings, read_json_object
from ..tables.ids import numbered
from ..tables.messages import Messages, is_prose
from ..tables.outcomes import Outcomes
from ..tables.people import read_people
from ..tables.readers import sheet_names, suffix
from ..tables.source import Source
from ..tables.table import EMPTY, open_table
from .order import CLASSES, ID, SCORE, TEXT, Order, Upload
from .preview import MAX_COLUMNS, Glance, Preview, for_the_page

_WIDE = 384  # fewer numbered columns may be a questionnaire's
_ROWS, _GUESS_ROWS, _CHARACTERS = 3, 500, 120
# The embeddings that were read last. Many take a second to read, and Start looks at them again.
_known: dict[Source, Embeddings] = {}


def _glance(upload: Upload, texts: bool) -> Glance:
    """Whatever can be shown. Reading the file in full then reports what is wrong with it."""
    glance = Glance(roles=dict(upload.roles or {}))
    glance.embeddings = suffix(upload.source) in (".npy", ".npz")
    with suppress(InputError):
        if glance.embeddings or read_json_object(upload.source):
            return Glance(embeddings=True)
        glance.sheets = sheet_names(upload.source)
        table = open_table(upload.source)
        glance.embeddings = holds_embeddings(table)
        glance.wording = dict(zip(table.columns, table.wording, strict=False))
        families = names.dimension_sets(table.columns)
        hidden = {name for family in families if len(family) >= _WIDE for _, name in family}
        if (block := next(table.blocks, None)) is None or names.is_long_table(table.columns):
            return glance
        block, likely = block.filter(~block[EMPTY]).head(_GUESS_ROWS), dict[str, str]()
        for name in [name for name in table.columns if name not in hidden][:MAX_COLUMNS]:
            glance.columns[name] = ["…"]
            if is_plain(block[name]):
                cells = as_text(block[name], upload.source)
                filled = cells.filter(cells != "")
                glance.columns[name] = [cell[:_CHARACTERS] for cell in filled[:_ROWS]]
                likely |= {name: TEXT} if texts and is_prose(filled) else {}
        ids = sorted(filter(names.is_id, glance.columns), key=names.id_rank)
        if upload.roles is None:  # a suggestion, which stands only where the readers are in doubt
            glance.roles = likely | dict.fromkeys(ids[:1], ID)
    return glance


def _roles(people: Messages | Embeddings) -> dict[str, str]:
    texts = dict.fromkeys(getattr(people, "columns", ()), TEXT)
    return texts | ({people.id_column: ID} if people.id_column else {})


def _check_pairing(
    order: Order, people: Messages | Embeddings, read: Outcomes, preview: Preview
) -> None:
    upload = order.outcomes or order.people
    for outcome in read.outcomes:
        if outcome.name in upload.having(SCORE) and len(outcome.classes) > 2:
            raise upload.source.error(
                f"'{outcome.name}' holds labels such as '{outcome.classes[0][:40]}'. Mark it as "
                "classes, which have no order, or export it as numbers."
            )
    counted = people.id_column == "user_id" and people.ids == numbered(len(people.ids))
    if counted and order.outcomes and preview.people.embeddings:
        preview.notes.append(
            "The embeddings' ids are 1, 2, 3 and so on. If they were made from a file with no ids, "
            "these are row numbers, and may not be the people with those ids in the outcomes."
        )


def _read(order: Order, preview: Preview) -> None:
    upload, glance = order.people, preview.people
    if upload.roles is not None and not glance.embeddings and not upload.having(TEXT):
        raise upload.source.error("mark at least one of its columns as texts.")
    try:
        people = _known.get(source := upload.read_for(TEXT)) or read_people(source)
    except InputError as error:
        suggested = upload.roles is None and {ID, TEXT} <= {*glance.roles.values()}
        if not (suggested and "--text-column" in str(error)):
            raise
        upload = replace(upload, roles=glance.roles)  # the visitor is about to check them anyway
        people = read_people(source := upload.read_for(TEXT))
    if len(people.ids) > order.max_people:
        raise TooLargeError(f"{source} has over {order.max_people:,} people, which is the limit.")
    glance.roles = upload.roles or _roles(people)
    _known.clear()
    if not isinstance(people, Messages):
        _known[replace(upload, roles=glance.roles).read_for(TEXT)] = people
    describe(people, source, preview.notes.append)
    preview.labelled = sum(people.usable)
    if labels := replace(order, people=replace(upload, roles=glance.roles)).labels():
        read = labels.read(people, preview.notes.append)
        preview.labelled = max(outcome.people for outcome in read.outcomes)
        if preview.outcomes and order.outcomes and order.outcomes.roles is None:
            preview.outcomes.roles = {
                o.name: CLASSES if o.classes else SCORE for o in read.outcomes
            }
            preview.outcomes.roles |= {read.id_column: ID} if read.id_column else {}
        _check_pairing(order, people, read, preview)
    if order.wanted:
        choice = order.wanted.choose(Catalogue(order.models), preview.labelled)
        if not isinstance(people, Messages):  # so that wrong embeddings are refused now
            embeddings_for(choice.model, people, source, Options())
            choice.reduction().transform(people.vectors[:_GUESS_ROWS], name=str(source))


def read_order(order: Order) -> Preview:
    preview = Preview(
        _glance(order.people, True), _glance(order.outcomes, False) if order.outcomes else None
    )
    try:
        _read(order, preview)
    except TooLargeError:
        raise
    except (InputError, MissingExtraError) as error:
        preview.problem = for_the_page(str(error))
    return preview
