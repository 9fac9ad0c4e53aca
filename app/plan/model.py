"""The `Plan`: what a study's columns are, and what is to be done with them.

A field that is None, or empty, has not been said. Reading a study fills those in, and nothing
after that guesses.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..choices import BASELINES, NO_CLUSTERS, PRECISIONS
from ..errors import InputError, Remedy
from .lines import PlanFile

Kind = Literal["number", "classes"]
Form = Literal["categories", "spline"]

EXCEPT = "!"  # after a column of `only`, as in speaker!=Ann, it keeps the rows with other values
NO_QUESTIONS = "none"  # as the question column, it says to read the rows as they stand

MIN_DRAWS = 10  # the paper's number of bootstrap samples. Fewer give no steady interval.
MAX_DRAWS = 1000  # more only cost time
MAX_SEED = 2**32 - 1  # the largest that numpy and scikit-learn both take


@dataclass(frozen=True, kw_only=True)
class Coding:
    """How a column's cells become numbers or classes.

    `labels` gives the number of each rating label, such as 4 for "agree". `range` is the lowest
    and the highest answer on offer, on which a scale's items are reversed. An answer outside it is
    refused, unless `range_guessed` says that it only spans the answers of an earlier sample.
    `classes` are in order, so that the second of two is the high one.
    """

    kind: Kind | None = None
    labels: Mapping[str, float] = field(default_factory=dict)
    range: tuple[float, float] | None = None
    range_guessed: bool = False
    classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in (None, "number", "classes"):
            raise InputError(f"There is no kind {self.kind!r}.", candidates=["number", "classes"])
        if self.classes and self.kind != "classes":
            raise InputError('A coding with classes must have the kind "classes".')
        if self.kind == "classes" and (self.labels or self.range):
            raise InputError("Classes have neither labels with numbers nor a range.")
        if len(set(self.classes)) < len(self.classes):
            raise InputError("A class is listed twice.")
        if not all(map(math.isfinite, [*self.labels.values(), *(self.range or ())])):
            raise InputError("The numbers of a coding must be finite.")
        if self.range and not self.range[0] < self.range[1]:
            raise InputError("A range gives the lowest answer, and then the highest.")


@dataclass(frozen=True, kw_only=True)
class PlannedOutcome:
    """A column to predict or, with `items`, a scale that sums some columns.

    `reversed` names those of the items that run the other way. `like` is the construct that it
    measures, with a minus for the reverse, or the path of a file of statements. `cluster` is the
    column of clusters that was found to matter for this outcome, if the plan states none.
    """

    name: str
    items: tuple[str, ...] = ()
    reversed: tuple[str, ...] = ()
    coding: Coding = field(default_factory=Coding)
    like: str | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        for item in self.reversed:
            if item not in self.items:
                problem = f"{item!r} is reversed, but is not an item of {self.name!r}."
                raise InputError(problem, candidates=self.items)
        if self.items and self.coding.kind == "classes":
            raise InputError(f"The scale {self.name!r} is a sum, so it cannot be classes.")


@dataclass(frozen=True, kw_only=True)
class PlannedControl:
    """A column that language should add to.

    `form` says how numbers enter the model: with a mean for each value, or as a smooth curve.
    """

    name: str
    coding: Coding = field(default_factory=Coding)
    form: Form | None = None

    def __post_init__(self) -> None:
        if self.form not in (None, "categories", "spline"):
            raise InputError(
                f"There is no form {self.form!r}.", candidates=["categories", "spline"]
            )


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The design of a study. Saved, it holds no ids or texts, so it can be pre-registered."""

    # Where the tables are within their files.
    sheet: str | None = None
    outcomes_sheet: str | None = None
    encoding: str | None = None

    # With one row a question, each question is read as a column.
    question_column: str | None = None
    answer_column: str | None = None

    # Who is a person. An id column of "none" says that each row is one.
    id_column: str | None = None
    outcomes_id_column: str | None = None
    repeated: bool = False  # each row has its own outcome, as in a diary
    only: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the rows to keep, by column
    cluster: str | None = None  # a column such as the school. "none" says not to look for one.

    # What they wrote, and what is known of them.
    text_columns: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # codes for no answer, such as "-99", or "mood=9" in one column
    real: tuple[str, ...] = ()  # values that look like codes or slips, but are answers
    outcomes: tuple[PlannedOutcome, ...] = ()
    controls: tuple[PlannedControl, ...] = ()
    by: str | None = None  # the groups in which to give accuracy and bias

    # What is said of outcomes that are yet to be found. Reading moves it into `outcomes`.
    categorical: tuple[str, ...] = ()  # columns whose numbers are classes
    labels: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # as in a `Coding`
    range: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # as in a `Coding`
    like: Mapping[str, str] = field(default_factory=dict)  # each outcome's construct

    # The embeddings, and the pretrained models.
    encoder: str | None = None
    layer: int | None = None
    precision: str = "fast"
    domain: str | None = None
    method: str | None = None
    samples: int | None = None
    k: int | None = None
    release: str | None = None
    other_people: bool = False  # none of them guided a model that has no record of its people

    # The analyses.
    seed: int = 0
    draws: int | None = None
    explain: bool = False
    disattenuate: tuple[float, float] | None = None  # the reliabilities of texts and outcome
    compare: tuple[str, ...] = ()  # the baselines to try
    compare_draws: int | None = None
    compare_encoder: str | None = None
    vectors: str | None = None  # the path of a word2vec file

    # The codes, and the columns of `only`, that name people or quote them. They are never saved.
    private: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # Those of "only", "missing" and "real" that lost such values in saving, and need them again.
    withheld: tuple[str, ...] = ()
    file: PlanFile | None = field(default=None, compare=False, repr=False)  # that it was read from

    def __post_init__(self) -> None:
        if self.draws is not None and not MIN_DRAWS <= self.draws <= MAX_DRAWS:
            raise InputError(f"The number of draws must be from {MIN_DRAWS} to {MAX_DRAWS:,}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed must be from 0 to {MAX_SEED}.")
        if self.disattenuate is not None and len(self.disattenuate) != 2:
            raise InputError("Give two reliabilities: that of the texts, and that of the outcome.")
        if not all(0 < reliability <= 1 for reliability in self.disattenuate or ()):
            raise InputError("A reliability must be above 0 and at most 1.")
        if self.precision not in PRECISIONS:
            raise InputError(f"The precision must be fast or exact, not '{self.precision}'.")
        for name in self.compare:
            if name not in BASELINES:
                raise InputError(f"There is no baseline {name!r}.", candidates=BASELINES)
        if any(count is not None and count < 1 for count in (self.samples, self.k)):
            raise InputError("The sample size and the dimensions must be 1 or more.")
        if self.compare_draws is not None and self.compare_draws < 1:
            raise InputError("A comparison needs at least one draw.")
        for name in self.withheld:
            if name not in ("only", "missing", "real"):
                problem = f"{name!r} is never withheld."
                raise InputError(problem, candidates=["only", "missing", "real"])

    @property
    def scales(self) -> list[PlannedOutcome]:
        return [outcome for outcome in self.outcomes if outcome.items]

    @property
    def outcome_columns(self) -> list[str]:
        """The outcomes that are not scales."""
        return [outcome.name for outcome in self.outcomes if not outcome.items]

    @property
    def items(self) -> list[str]:
        return [item for scale in self.scales for item in scale.items]

    @property
    def stated_cluster(self) -> str | None:
        return None if self.cluster == NO_CLUSTERS else self.cluster

    @property
    def cluster_columns(self) -> list[str]:
        """The one that is stated, and the outcomes' own."""
        columns = [self.cluster, *(outcome.cluster for outcome in self.outcomes)]
        return [column for column in columns if column and column != NO_CLUSTERS]

    @property
    def covariates(self) -> list[str]:
        """The columns of the controls, the groups and the stated clusters."""
        columns = [control.name for control in self.controls]
        if self.by:
            columns.append(self.by)
        if self.stated_cluster:
            columns.append(self.stated_cluster)
        return columns

    @property
    def variables(self) -> list[str]:
        """The columns of the outcomes, the items and the covariates."""
        return [*self.outcome_columns, *self.items, *self.covariates]

    @property
    def columns(self) -> list[str]:
        """Those of the texts, of the variables and of `only`."""
        choosing = [name.removesuffix(EXCEPT) for name in self.only]
        return [*self.text_columns, *self.variables, *choosing]

    def located(self, error: InputError, *keys: str) -> InputError:
        """The error with the line of the plan's file that `keys` lead to, if there is one."""
        if self.file is None:
            return error
        return self.file.located(error, *keys)

    def check_complete(self) -> None:
        """Without its withheld values, a plan would quietly analyse other people."""
        for name in self.withheld:
            error = InputError(
                f"Values of '{name}' were left out of this plan, because they are ids or texts. "
                "If these data do not need them, delete the plan's line 'withheld'.",
                Remedy("To give them again", name),
            )
            raise self.located(error, "withheld")
