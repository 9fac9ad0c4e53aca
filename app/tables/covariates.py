"""Controls and groups. Unlike an outcome, they may be sites or pairs, with any code for a name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ..errors import InputError, Remedy
from ..plan.model import Coding, Plan
from . import names
from .answers import Answers, UnusableError
from .cells import as_numbers, label_keys
from .codes import USUAL_CODES
from .coding import Coded, MisfitError, code, found_classes
from .suspects import find_suspects

# Matched pairs have one level for every two people, and a few more once some lose a partner.
_MOST_LEVELS_A_PERSON = 2 / 3
_FEW_LEVELS = 12  # so few whole numbers cost little as classes, even if they are amounts
_SITE_CODES = [code for code in USUAL_CODES if code > 0]  # no site is numbered -99
_LEAST_PEOPLE_A_GROUP = 2  # on average. With fewer, the groups' names point at people.
_NAMES_PEOPLE = "it names people, not groups of them, and a report must not list people"
_NO_GROUPS = Remedy("To do without groups", "by", ...)


def code_control(answers: Answers, stated: Coding) -> Coded:
    most = int(_MOST_LEVELS_A_PERSON * answers.text.count())
    if stated.classes:
        try:
            return code(answers, stated)
        except MisfitError:
            answers.notes.append("it has classes that the plan does not list")
            return _as_levels(answers, most)
    if stated.kind == "classes" or (stated == Coding() and _are_names(answers)):
        return _as_levels(answers, most)
    return code(_with_real_codes(answers) if _are_words(answers) else answers, stated, most)


def check_groups(plan: Plan) -> None:
    """This comes before the search for ids, which would otherwise pass over their column."""
    if plan.by and names.is_surely_id(plan.by):
        error = InputError(f"'{plan.by}' cannot give the groups: {_NAMES_PEOPLE}.", _NO_GROUPS)
        raise plan.located(error, "by", plan.by)


def code_groups(answers: Answers, ids: Sequence[str]) -> Coded:
    """A report names each group, and may be shared, so a column of ids is refused."""
    if _are_ids(answers, ids):
        raise UnusableError(_NAMES_PEOPLE, _NO_GROUPS)
    return code(_with_real_codes(answers), Coding(kind="classes"))


def _as_levels(answers: Answers, most: int) -> Coded:
    numbers = answers.plain_numbers()
    _with_real_codes(answers).check_suspects(numbers, classes=True)
    return found_classes(answers, numbers, most)


def _are_words(answers: Answers) -> bool:
    return answers.are_mostly_words(answers.plain_numbers())


def _suspected_site_codes(answers: Answers) -> list[str]:
    """Those of 77, 99 and the like that would stop the run if these were scores."""
    values = answers.plain_numbers().drop_nulls().to_numpy()
    suspects = values if _are_words(answers) else find_suspects(values, classes=True)
    return [f"{value:g}" for value in np.intersect1d(suspects, _SITE_CODES)]


def _with_real_codes(answers: Answers) -> Answers:
    """As a class of its own, a 99 does no harm even if it does mean no answer."""
    codes = [each for each in _suspected_site_codes(answers) if not answers.codes.is_real(each)]
    if codes:
        answers.notes.append(f"taken as classes, and not as no answer: {', '.join(codes)}")
    answers.codes = replace(answers.codes, real=answers.codes.real | set(codes))
    return answers


def _are_names(answers: Answers) -> bool:
    """Whether whole numbers name sites or the like, and measure nothing."""
    numbers = answers.plain_numbers().drop_nulls()
    if len(numbers) < answers.text.count() or (numbers % 1 != 0).any():
        return False
    levels = numbers.n_unique()
    if levels <= _FEW_LEVELS:
        return bool(_suspected_site_codes(answers))
    return names.is_grouping(answers.name)


def _are_ids(answers: Answers, ids: Sequence[str]) -> bool:
    pairs = pl.DataFrame({"id": ids, "group": label_keys(answers.text)}).drop_nulls()
    groups = pairs["group"].unique()
    if pairs["id"].n_unique() < _LEAST_PEOPLE_A_GROUP * len(groups):
        return True
    words = groups.filter(as_numbers(groups).is_null())  # small numbers are ids only by chance
    known_ids = label_keys(pl.Series(ids)).implode()
    return bool(words.is_in(known_ids).sum() > len(groups) / 2)
