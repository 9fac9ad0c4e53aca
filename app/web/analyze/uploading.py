"""Taking the files of a new job, and adding, replacing or removing one later."""

import secrets
import shutil
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from ...choices import NO_ID
from ...errors import InputError
from ...plan.model import NO_QUESTIONS, Plan
from ..receiving import Receiver, save
from ..settings import Settings
from .request import (
    OUTCOMES,
    PEOPLE,
    PLAN,
    PREDICTOR,
    AnalysisRequest,
    MakePreview,
    OpenPlan,
    Preview,
    Source,
)

EXAMPLE = {PEOPLE: "model-written-diaries.csv", OUTCOMES: "model-written-scores.csv"}
_EXAMPLE_DOMAIN = "mental-health"
_FILES = (PEOPLE, OUTCOMES, PREDICTOR, PLAN)
_LONGEST_NAME = 100  # characters of a file's name that are shown


class Uploads:
    def __init__(
        self,
        receiver: Receiver,
        settings: Settings,
        domains: Collection[str],
        constructs: Collection[str],
    ) -> None:
        self._receiver = receiver
        self._models = settings.models
        self._example_plan = Plan(domain=_EXAMPLE_DOMAIN if _EXAMPLE_DOMAIN in domains else None)
        self._constructs = tuple(constructs)

    async def first(self, request: Request, earlier: AnalysisRequest | None = None) -> Preview:
        """Of a new job, which may take up an `earlier` one's plan."""
        with ExitStack() as cleanup:
            folder = self._receiver.new_folder()
            cleanup.callback(shutil.rmtree, folder)
            (folder / "uploads").mkdir()
            sent, is_example = await self._receive(request, folder / "uploads")
            if PEOPLE not in sent:
                raise InputError("Choose a file of texts or embeddings.")
            asked = AnalysisRequest(
                folder, sent[PEOPLE], sent.get(OUTCOMES), sent.get(PREDICTOR), self._models
            )
            if is_example:
                asked = replace(asked, plan=self._example_plan)
            if earlier:
                asked = replace(asked.following(earlier.plan), matches=earlier.matches)
            preview = await self._preview(asked, sent.get(PLAN), request)
            preview.request.remove_unused_uploads()
            cleanup.pop_all()
        return preview

    async def further(self, request: Request, asked: AnalysisRequest) -> Preview:
        """The plan stays, and so each column that is still there keeps its mark."""
        sent, _ = await self._receive(request, asked.uploads)
        if not sent:
            raise InputError("Choose a file first.")
        plan = asked.plan
        if PEOPLE in sent:
            plan = replace(plan, sheet=None, encoding=None, id_column=_if_named(plan.id_column))
            if plan.question_column != NO_QUESTIONS:
                plan = replace(plan, question_column=None, answer_column=None)
        if OUTCOMES in sent or (PEOPLE in sent and not asked.outcomes):
            id_column = _if_named(plan.outcomes_id_column)
            plan = replace(plan, outcomes_sheet=None, outcomes_id_column=id_column)
        asked = replace(
            asked,
            people=sent.get(PEOPLE, asked.people),
            outcomes=sent.get(OUTCOMES, asked.outcomes),
            predictor=sent.get(PREDICTOR, asked.predictor),
            plan=plan,
            same_order=False,
        )
        return await self._preview(asked, sent.get(PLAN), request)

    async def _preview(
        self, asked: AnalysisRequest, plan: Source | None, request: Request
    ) -> Preview:
        try:
            if plan:
                asked = await self._receiver.read(OpenPlan(asked, plan, self._constructs), request)
            preview = await self._receiver.read(MakePreview(asked), request)
            if preview.problem and preview.is_hopeless:
                raise preview.problem
        except InputError:
            await self._receiver.reader.forget()
            raise
        return preview

    async def _receive(self, request: Request, folder: Path) -> tuple[dict[str, Source], bool]:
        """The files that were sent, by their fields, and whether they are the example."""
        sent = {}
        with self._receiver.limited(request) as body:
            async with body.form(max_files=len(_FILES), max_fields=len(_FILES) + 1) as form:
                for field in _FILES:
                    source = await self._save(form, field, folder)
                    if source:
                        sent[field] = source
                return sent, "example" in form

    async def _save(self, form: FormData, field: str, folder: Path) -> Source | None:
        sent = form.get(field)
        if "example" in form and field in EXAMPLE:
            path = shutil.copy(str(files("fewdims.example") / EXAMPLE[field]), folder)
            return self._receiver.source(Path(path), EXAMPLE[field])
        if isinstance(sent, UploadFile) and sent.filename:
            saved = await save(sent, folder / secrets.token_hex(4))
            return self._receiver.source(saved, sent.filename[:_LONGEST_NAME])
        return None


def _if_named(id_column: str | None) -> str | None:
    """That one file had no ids says nothing of the next."""
    return None if id_column == NO_ID else id_column


def without_file(asked: AnalysisRequest, file: str) -> AnalysisRequest:
    if file == PREDICTOR:
        return replace(asked, predictor=None, matches={})
    plan = replace(asked.plan, outcomes_sheet=None, outcomes_id_column=None)
    return replace(asked, outcomes=None, plan=plan, same_order=False)
