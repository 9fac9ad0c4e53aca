"""Asking whose turns to use in a folder of transcripts, whose speakers may differ in every file."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from ..errors import InputError, Remedy, quoted
from .cells import label_keys
from .documents import SPEAKER
from .table import Table

_MOST_OFFERED = 5  # speakers who each get a line of advice; an interview has no more roles


def doubt_about_speakers(table: Table, id_column: str) -> InputError | None:
    """None if no document has several speakers."""
    if not table.header.documents or SPEAKER not in table.columns:
        return None
    keys = label_keys(table.frame[SPEAKER])
    names = dict(zip(keys, table.frame[SPEAKER], strict=True))
    of_people = defaultdict(set)
    of_documents = defaultdict(set)
    places = table.frame.select("folder", "file").iter_rows()
    for person, place, key in zip(table.frame[id_column], places, keys, strict=True):
        of_people[person].add(key)
        of_documents[place].add(key)
    if all(len(speakers) == 1 for speakers in of_documents.values()):
        return None
    choices = _choices(of_people.values(), of_documents.values(), names)
    remedies = [
        Remedy(when, "only", [f"{SPEAKER}={name}" for key, name in names.items() if key in kept])
        for kept, when in choices.items()
    ]
    if len(remedies) == 1:  # only that of keeping everyone
        remedies.insert(0, Remedy(f"To list the speakers to keep, each as {SPEAKER}=NAME", "only"))
    problem = f"its documents have turns by several speakers: {quoted(names.values())}."
    return table.source.error(f"{problem} Say whose to use.", *remedies)


def with_lost_documents(kept: Table, whole: Table) -> Table:
    """Count the documents of which no row was kept, as when one spells a speaker otherwise."""
    if not whole.header.documents or SPEAKER not in whole.columns:
        return kept
    lost = whole.frame.n_unique(["folder", "file"]) - kept.frame.n_unique(["folder", "file"])
    if not lost:
        return kept
    return replace(
        kept, left_out=kept.left_out | {"whole files with none of the chosen rows": lost}
    )


def _choices(
    of_people: Collection[set[str]], of_documents: Collection[set[str]], names: dict[str, str]
) -> dict[frozenset[str], str]:
    """Sets of speakers that leave every document a text, with the words that offer each.

    Where participants go by their own names, the interviewers are those who recur.
    """
    everyone = frozenset(names)
    people = Counter(key for speakers in of_people for key in speakers)
    commonest = sorted(names, key=lambda key: -people[key])[:_MOST_OFFERED]
    offers = [(frozenset({key}), f"For those of {names[key]!r}") for key in commonest]
    recurring = [key for key in names if people[key] > 1]
    for others in (recurring, *([key] for key in commonest if key in recurring)):
        if others:
            left_out = quoted(names[key] for key in others)
            offers.append((everyone - set(others), f"For those of everyone but {left_out}"))
    offers.append((everyone, "If all of it is each person's own"))
    choices: dict[frozenset[str], str] = {}
    for kept, when in offers:
        if all(speakers & kept for speakers in of_documents):
            choices.setdefault(kept, when)
    return choices
