"""How the library understands a request, with every check that needs no embedding.

This runs in a worker.
"""

from contextlib import suppress
from dataclasses import replace

from ...choices import NO_ID
from ...errors import InputError, Remedy, TooLargeError, quoted
from ...library.features import reduce
from ...library.layout import find_blocks, with_question_columns
from ...library.predicting import check_validation, predict, read_new_people
from ...library.reading import Study, Table, read
from ...library.running import model_request, prepare
from ...plan.model import Plan, PlannedControl, PlannedOutcome
from .request import (
    MAX_COLUMNS,
    OUTCOMES,
    PEOPLE,
    AnalysisRequest,
    BlockPreview,
    FilePreview,
    MakePreview,
    Preview,
)
from .suggesting import few_outcomes, fitted_to, with_roles
from .summarising import other_notes, summarise, unread
from .tables import cached_table, predictor_of

_MOST_READ_APART = 8  # outcomes. Each takes a reading of the files, so more would be slow.


def preview(task: MakePreview, _: object) -> Preview:
    shown = Preview(task.request, {file: FilePreview() for file in task.request.sources})
    try:
        table = _show(PEOPLE, shown)
        scores = _show(OUTCOMES, shown) if OUTCOMES in shown.files else None
        listed = _with_questions_listed(table, scores, shown)
        shown.notes = list(table.header.notes)
        _Reading(shown, table, listed, scores).check(task.forget_absent)
    except TooLargeError:
        raise
    except InputError as error:
        # The server would import the readers to receive one of their own kinds of error.
        shown.problem = InputError(error.problem, *error.remedies, candidates=error.candidates)
    return shown


def _show(file: str, preview: Preview) -> Table:
    source = preview.request.sources[file]
    shown = preview.files[file]
    try:
        table = cached_table(source)
    except InputError as error:
        shown.sheets = error.candidates if f"{source.prefix}sheet" in error.settings else []
        raise
    _list_columns(table, shown)
    shown.doubtful_encoding = bool(table.header.notes and not shown.sheets)
    return table


def _with_questions_listed(table: Table, scores: Table | None, preview: Preview) -> Table:
    """In a table with one row a question, it is the questions that are marked."""
    request = preview.request
    by_person = replace(request.plan, repeated=False)  # it has the same columns, and fewer stops
    try:
        spread, plan = with_question_columns(table, by_person, scores.columns if scores else ())
    except InputError:  # reading will say why
        return table
    if spread is not table:
        preview.request = replace(request, plan=replace(plan, repeated=request.plan.repeated))
        _list_columns(spread, preview.files[PEOPLE])
    return spread


def _list_columns(table: Table, shown: FilePreview) -> None:
    header = table.header
    shown.columns = table.first_cells(MAX_COLUMNS)
    shown.unlisted = len(table.columns) - len(shown.columns)
    shown.wording = dict(zip(header.cells, header.wording, strict=False))
    shown.bookkeeping = header.bookkeeping
    blocks = find_blocks(table, [name for name in shown.columns if name not in header.bookkeeping])
    shown.blocks = [BlockPreview(block.name, block.wording, block.items) for block in blocks]
    shown.sheets = list(header.sheets)
    shown.sheet = header.sheet
    shown.embeddings = table.holds_embeddings


class _Reading:
    """Fills the preview in as far as it gets, so that a problem is shown with its context."""

    def __init__(self, shown: Preview, table: Table, listed: Table, scores: Table | None) -> None:
        self._shown = shown
        self._listed = listed  # the table with the columns that the page lists
        self._table = table
        self._scores = scores

    @property
    def _request(self) -> AnalysisRequest:
        return self._shown.request

    def _adopt(self, plan: Plan) -> None:
        self._shown.request = replace(self._request, plan=plan)

    def check(self, forget_absent: bool) -> None:
        shown = self._shown
        plan = self._suggest(forget_absent)
        self._check_marks(plan)
        try:
            study = self._read(plan)
        except InputError:
            self._summarise_apart(self._request.plan)
            raise
        if plan.id_column is None:
            self._adopt(replace(self._request.plan, id_column=study.plan.id_column))
        shown.filled = study.plan
        shown.notes = other_notes(study)
        variables = _variables(study.plan)
        shown.summaries = [summarise(each, study, self._table_of(each)) for each in variables]
        _check_numbers(study, plan)
        if self._request.predictor:
            self._check_prediction(study)
        else:
            self._check_analysis(study)

    def _suggest(self, forget_absent: bool) -> Plan:
        """The plan to read by. It lacks the suggested ids and texts, so that doubts are shown."""
        shown = self._shown
        table, scores = self._table, self._scores
        asked = self._request.plan
        plan, present, shown.absent = fitted_to(asked, self._listed, scores)
        if len(plan.text_columns) < len(asked.text_columns):
            shown.warnings.append("Some of the plan’s texts are not in this file. Check the marks.")
        if forget_absent:
            plan = present
            shown.absent = []
        predictor = predictor_of(replace(self._request, matches={}))
        if predictor:
            shown.predicted = [known.name for known in predictor.fitted_.record.outcomes]
            plan = replace(plan, controls=(), by=None, cluster=None, explain=False)
        suggested = with_roles(plan, table, scores)
        if scores and not plan.outcomes and plan.outcomes_id_column is None:
            plan = replace(plan, outcomes=self._suggested_outcomes(suggested, scores))
        self._adopt(replace(suggested, outcomes=plan.outcomes))
        return plan

    def _suggested_outcomes(self, plan: Plan, scores: Table) -> tuple[PlannedOutcome, ...]:
        predictor = predictor_of(self._request)
        if predictor:
            with suppress(InputError):
                study, _ = read_new_people(self._table, scores, plan, predictor.fitted_)
                return study.plan.outcomes
        if self._shown.files[OUTCOMES].blocks:
            return ()
        return few_outcomes(plan, self._table, scores)

    def _check_marks(self, plan: Plan) -> None:
        if self._shown.absent:
            raise InputError(
                f"The plan uses columns that are not there: {quoted(self._shown.absent)}. Give the "
                "right file under “Add or replace a file”, or tick “Go on without these columns”."
            )
        variables = _variables(plan)
        self._shown.summaries = [unread(each, self._table_of(each)) for each in variables]
        if plan.id_column and not (self._table.holds_embeddings or plan.text_columns):
            raise self._table.source.error("mark at least one of its columns as texts.")
        if self._scores and plan.outcomes_id_column == NO_ID and plan.id_column != NO_ID:
            raise self._scores.source.error("mark the column that names the people, or add one.")
        if not plan.outcomes and (plan.covariates or plan.explain):
            raise InputError(
                "Controls, groups, clusters and explanations belong to a report, which needs an "
                "outcome. Mark one, or do without them for features alone."
            )

    def _read(self, plan: Plan) -> Study:
        scores = self._scores if plan.outcomes else None  # or else all its columns would be read
        predictor = predictor_of(self._request)
        if predictor is None:
            return read(self._table, outcomes=scores, plan=plan)
        study, notes = read_new_people(self._table, scores, plan, predictor.fitted_)
        self._shown.warnings += notes
        return study

    def _table_of(self, planned: PlannedOutcome | PlannedControl) -> Table:
        if self._scores and (isinstance(planned, PlannedOutcome) or self._scores.has(planned.name)):
            return self._scores
        return self._listed

    def _summarise_apart(self, plan: Plan) -> None:
        """So that one outcome's problem does not hide how the others are read."""
        if not 1 < len(_variables(plan)) <= _MOST_READ_APART:
            return
        for place, outcome in enumerate(plan.outcomes):
            with suppress(InputError):
                study = self._read(replace(plan, outcomes=(outcome,)))
                filled = study.plan.outcomes[0]
                self._shown.summaries[place] = summarise(filled, study, self._table_of(filled))

    def _check_prediction(self, study: Study) -> None:
        predictor = predictor_of(self._request)
        assert predictor
        try:
            check_validation(study, predictor.fitted_)
        except InputError as error:
            if error.remedies:
                raise
            raise InputError(
                f"{error.problem} Choose its match under “In the predictor, this is”, or unmark it."
            ) from None
        if study.texts is None:  # so that wrong embeddings are refused now
            predict(study, predictor=predictor, quiet=True)

    def _check_analysis(self, study: Study) -> None:
        models = self._request.models
        request = model_request(study.plan, models)
        if study.outcomes:
            prepare(study, models)
        if request.domain:
            request.select(study.labelled)
        if study.texts is None:
            catalogue = request.catalogue
            entry = catalogue.model(request.domain or catalogue.domains[0]).entry
            reduce(study, domain=entry.domain, k=entry.sizes[0], models=models, quiet=True)


def _variables(plan: Plan) -> list[PlannedOutcome | PlannedControl]:
    return [*plan.outcomes, *plan.controls]


def _check_numbers(study: Study, plan: Plan) -> None:
    numbers = {each.name for each in plan.outcomes if each.coding.kind != "classes"}
    for outcome in study.outcomes:
        if outcome.name in numbers and len(outcome.classes) > 2:
            raise (study.scores or study.table).source.error(
                f"'{outcome.name}' holds labels such as '{outcome.classes[0][:40]}'.",
                Remedy("If they have an order", "labels"),
                Remedy("If they have none", "categorical", [outcome.name]),
            )
