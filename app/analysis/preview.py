"""How the readers understand an order's files, as the page shows it."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from .order import Order

MAX_COLUMNS = 2000
# The readers' messages name options of the command line. These take their place.
_ADVICE = {
    "--text-column": "Check which are marked as texts below.",
    "--id-column": "Mark the column that names the people below, if there is one.",
    "--sheet": "Choose the sheet below.",
    "--encoding": "Choose the encoding below, or save the file as CSV UTF-8.",
    "--missing": "If that means no answer, give it as a code below.",
    "--missing nothing": "If it is a real value, give the word “nothing” as the code.",
    "--categorical": "If the values are classes, mark the column so.",
    "--outcome": "",
}


@dataclass
class Glance:
    """One file. `columns` has the first cells of each column that could be given a role."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    wording: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    embeddings: bool = False


@dataclass
class Preview:
    people: Glance
    outcomes: Glance | None
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    notice: str = ""  # why a job that could start has not
    labelled: int = 0  # people with an outcome or, if there is none, with a text

    @property
    def glances(self) -> list[Glance]:
        return [self.people, *filter(None, [self.outcomes])]


def for_the_page(message: str) -> str:
    message = message.replace("samples or k", "labelled people or dimensions")
    sentences = re.split(r"(?<=[.;]) ", message)
    kept = list(takewhile(lambda s: not any(option in s for option in _ADVICE), sentences))
    kept = [s for s in kept if not s.startswith("Its columns are")] or sentences[:1]
    advice = [text for option, text in _ADVICE.items() if option in message]
    return " ".join([re.sub(";$", ".", " ".join(kept)), *advice]).strip()


def look(order: Order) -> Preview:
    from .reading import read_order  # here, so that the server never loads the table readers

    return read_order(order)
