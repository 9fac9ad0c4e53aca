"""The `Plan`: what a study's columns are, and what is to be done with them.

A field that is None, or empty, has not been said. Reading a study fills those in, and nothing
after that guesses.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "classes"]


@dataclass(frozen=True, kw_only=True)
class Coding:
    """How a column's cells become numbers or classes.

    `labels` gives the number of each rating label, such as 4 for "agree". `range` is the lowest
    and the highest answer on offer, on which a scale's items are reversed. `classes` are in order,
    so that the second of two is the high one.
    """

    kind: Kind | None = None
    labels: Mapping[str, float] = field(default_factory=dict)
    range: tuple[float, float] | None = None
    classes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class PlannedOutcome:
    """A column to predict or, with `items`, a scale that sums some columns.

    `reversed` names those of the items that run the other way. `like` is the construct that it
    measures, with a minus for the reverse, or the path of a file of statements.
    """

    name: str
    items: tuple[str, ...] = ()
    reversed: tuple[str, ...] = ()
    coding: Coding = field(default_factory=Coding)
    like: str | None = None


@dataclass(frozen=True, kw_only=True)
class PlannedControl:
    """A column that language should add to."""

    name: str
    coding: Coding = field(default_factory=Coding)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The design of a study. It holds no ids or texts, so it can be shared or pre-registered."""

    # Where the tables are within their files.
    sheet: str | None = None
    outcomes_sheet: str | None = None
    encoding: str | None = None

    # Who is a person. An id column of "none" says that each row is one.
    id_column: str | None = None
    outcomes_id_column: str | None = None
    repeated: bool = False  # each row has its own outcome, as in a diary
    only: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the rows to keep, by column
    same_fold: tuple[str, ...] | None = None  # unused columns whose equal values mark one person

    # What they wrote, and what is known of them.
    text_columns: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # codes for no answer, such as "-99", or "mood=9" in one column
    real: tuple[str, ...] = ()  # values that look like codes or slips, but are answers
    outcomes: tuple[PlannedOutcome, ...] = ()
    controls: tuple[PlannedControl, ...] = ()
    by: str | None = None  # the groups in which to give accuracy and bias

    # The embeddings, and the pretrained models.
    encoder: str | None = None
    layer: int | None = None
    precision: str = "fast"
    domain: str | None = None
    method: str | None = None
    samples: int | None = None
    k: int | None = None
    release: str | None = None

    # The analyses.
    seed: int = 0
    draws: int | None = None
    explain: bool = False
    disattenuate: tuple[float, float] | None = None  # the reliabilities of texts and outcome
    compare: tuple[str, ...] = ()  # the baselines to try
    compare_draws: int | None = None
    compare_encoder: str | None = None
    vectors: str | None = None  # the path of a word2vec file
