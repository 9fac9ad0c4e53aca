"""The form that shows a plan: its rows, the choices in each, and the value of every field."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...choices import NO_CLUSTERS
from . import marks
from .marks import AS_BLOCK, UNUSED, key
from .request import OUTCOMES, PEOPLE, BlockPreview, Preview, Summary

DEFAULT_METHOD = "pca"
SWITCHES = ("repeated", "explain", "other_people")
ENCODINGS = {
    "": "as found",
    "utf-8": "UTF-8",
    "windows-1252": "Western European (Windows)",
    "macintosh": "Western European (older Macs)",
    "windows-1250": "Central European (Windows)",
}
_SCORES = {marks.SCORE: "outcome: a number", marks.CLASSES: "outcome: classes"}
_COVARIATES = {
    marks.CONTROL: "control: a number",
    marks.CONTROL_CLASSES: "control: classes",
    marks.GROUP: "groups to compare",
    marks.CLUSTER: "clusters, such as schools",
}
_MOST_SCALES_LISTED = 20  # in each column's list. More would swell the page of a wide file.


@dataclass(frozen=True)
class Column:
    """`for_scores` and `for_covariates` say whether the plan would look for those in its file."""

    file: str
    name: str
    mark: str
    choices: dict[str, str]
    for_scores: bool
    for_covariates: bool

    @property
    def field(self) -> str:
        return key("mark", self.file, self.name)

    @property
    def reversed_field(self) -> str:
        return key("reversed", self.name)


@dataclass(frozen=True)
class BlockRow:
    block: BlockPreview
    columns: list[Column]
    is_scale: bool

    @property
    def field(self) -> str:
        return key("block", self.block.name)


class Form:
    """Fields are named after columns, so one from an older page never marks another column."""

    def __init__(self, preview: Preview) -> None:
        self.preview = preview
        self.plan = preview.request.plan
        self.items = set(self.plan.items)
        self._scales = {marks.item_of(s.name): f"item of {s.name}" for s in self.plan.scales}
        self._outcome_marks = marks.outcome_marks(self.plan)
        self._covariate_marks = marks.covariate_marks(self.plan)
        self.classes = {
            name
            for name, mark in (self._covariate_marks | self._outcome_marks).items()
            if mark in (marks.CLASSES, marks.CONTROL_CLASSES)
        }
        self.scores_file = OUTCOMES if OUTCOMES in preview.files else PEOPLE
        self.blocks: list[BlockRow] = []
        self.columns: list[Column] = []
        self.rows = {file: list(self._rows(file)) for file in preview.files}

    def _rows(self, file: str) -> Iterator[Column | BlockRow]:
        shown = self.preview.files[file]
        blocks = shown.blocks if file == self.scores_file else []
        block_of = {item: block for block in blocks for item in block.items}
        for name in shown.columns:
            block = block_of.get(name)
            if block is None:
                self.columns.append(self._column(file, name, UNUSED))
                yield self.columns[-1]
            elif name == next(iter(block.items)):
                is_scale = not self.items.isdisjoint(block.items)
                unmarked = UNUSED if is_scale else AS_BLOCK
                columns = [self._column(file, item, unmarked) for item in block.items]
                self.columns += columns
                self.blocks.append(BlockRow(block, columns, is_scale))
                yield self.blocks[-1]

    def _column(self, file: str, name: str, unmarked: str) -> Column:
        plan = self.plan
        for_scores = file == self.scores_file
        for_covariates = for_scores or name not in self.preview.files[OUTCOMES].columns
        choices = {unmarked: "not used" if unmarked == UNUSED else "as the block"}
        choices[marks.ID] = "names the people"
        mark = unmarked
        if file == PEOPLE:
            choices[marks.TEXT] = "texts"
        if for_covariates:
            mark = self._covariate_marks.get(name, mark)
        if for_scores:
            mark = self._outcome_marks.get(name, mark)
            choices |= _SCORES
            if len(self._scales) <= _MOST_SCALES_LISTED:
                choices |= self._scales
            elif mark in self._scales:
                choices[mark] = self._scales[mark]
            choices[marks.NEW_SCALE] = "item of a new scale"
        if for_covariates and not self.preview.request.predictor:
            choices |= _COVARIATES
        if file == PEOPLE and name in plan.text_columns:
            mark = marks.TEXT
        if name == (plan.id_column if file == PEOPLE else plan.outcomes_id_column):
            mark = marks.ID
        return Column(file, name, mark, choices, for_scores, for_covariates)

    @cached_property
    def values(self) -> dict[str, str]:
        """A box that is not ticked has an empty value."""
        values = self._settings()
        turned = {item for scale in self.plan.scales for item in scale.reversed}
        for column in self.columns:
            values[column.field] = column.mark
            values[column.reversed_field] = _tick(column.name in turned)
        for row in self.blocks:
            values[row.field] = _tick(row.is_scale)
        for outcome in self.plan.outcomes:
            values[key("name", outcome.name)] = outcome.name
            values[key("like", outcome.name)] = outcome.like or ""
            values[key("match", outcome.name)] = self.preview.request.matches.get(outcome.name, "")
        for summary in self.preview.summaries:
            values |= _coding_values(summary)
        return values

    def _settings(self) -> dict[str, str]:
        plan = self.plan
        only = [f"{column}={value}" for column, kept in plan.only.items() for value in kept]
        values = {
            "outcomes_sheet": "",
            "encoding": plan.encoding or "",
            "missing": "; ".join(plan.missing),
            "real": "; ".join(plan.real),
            "only": "; ".join(only),
            "domain": plan.domain or "",
            "method": plan.method or DEFAULT_METHOD,
            "samples": _number(plan.samples),
            "k": _number(plan.k),
            "no_clusters": _tick(plan.cluster == NO_CLUSTERS),
            "by_order": _tick(self.preview.request.same_order),
            "forget_absent": "",
        }
        for file, setting in ((PEOPLE, "sheet"), (OUTCOMES, "outcomes_sheet")):
            if file in self.preview.files:
                sheet = self.preview.files[file].sheet
                values[setting] = key("sheet", sheet) if sheet else ""
        return values | {name: _tick(getattr(plan, name)) for name in SWITCHES}


def _coding_values(summary: Summary) -> dict[str, str]:
    """A range that was only guessed is left empty, so that to type it is to state it."""
    coding = summary.coding
    low, high = coding.range if coding.range and not coding.range_guessed else (None, None)
    values = {key("low", summary.name): _number(low), key("high", summary.name): _number(high)}
    for label, number in summary.labels.items():
        values[key("label", summary.name, label)] = _number(number)
    return values


def _tick(is_ticked: bool) -> str:
    return "1" if is_ticked else ""


def _number(number: float | None) -> str:
    return "" if number is None else f"{number:.15g}"
