"""What the pages of a job are given to show."""

import time
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...plan.toml import to_toml
from ...progress import duration
from ...registry.catalogue import Catalogue
from ..wording import as_control
from . import marks
from .fields import ENCODINGS, SWITCHES, Form
from .queue import Job, Queue
from .request import Preview

_SECONDS_BEFORE_AN_ESTIMATE = 10  # an earlier one would jump about
_MORE_CHOICES = ("real", "only", "samples", "k", "no_clusters", *SWITCHES)


def constructs_on_offer(catalogue: Catalogue) -> dict[str, str]:
    constructs = {}
    for model in catalogue.models:
        for construct in model.entry.constructs:
            constructs[construct.name] = construct.name
            constructs[f"-{construct.name}"] = f"the reverse of {construct.name}"
    return constructs


def plan_page(job: Job) -> dict[str, Any]:
    form = Form(job.preview)
    values = form.values | job.typed
    problem = job.refusal or job.preview.problem
    errors = filter(None, [problem, job.failure])
    needed = {setting for error in errors for setting in error.settings}
    predicted = job.preview.predicted
    is_chosen = any(values[name] for name in _MORE_CHOICES)
    return {
        "form": form,
        "values": values,
        "key": marks.key,
        "encodings": ENCODINGS,
        "planned": {outcome.name: outcome for outcome in form.plan.outcomes},
        "matches": {"": "the outcome of the same name"} | {name: name for name in predicted},
        "problem": _worded(problem),
        "failure": _worded(job.failure),
        "needed": needed,
        "more_is_open": is_chosen or not needed.isdisjoint([*_MORE_CHOICES, "method", "cluster"]),
    }


def results_page(job: Job) -> dict[str, Any]:
    return {
        "sizes": {file.name: file.stat().st_size for file in job.request.results.iterdir()},
        "until": time.strftime("%H:%M %Z on %Y-%m-%d", time.localtime(job.expires)),
        "problem": _worded(job.refusal),
    }


def status_of(job: Job, queue: Queue) -> dict[str, Any]:
    share = job.stage.share
    text = job.stage.title
    ahead = queue.ahead_of(job) if job.state == "waiting" else 0
    elapsed = time.time() - job.stage_began
    if ahead:
        text = "Waiting for 1 other job" if ahead == 1 else f"Waiting for {ahead} other jobs"
    elif share and elapsed > _SECONDS_BEFORE_AN_ESTIMATE:
        text += f": {duration(elapsed / share - elapsed)} left"
    return {"ended": job.state not in ("waiting", "running"), "text": text, "share": share}


def plan_file(preview: Preview) -> str:
    """Only reading shows which values name or quote people. Until then, any but a number may."""
    if preview.filled:
        return to_toml(preview.filled)
    plan = preview.request.plan
    words = [code for code in (*plan.missing, *plan.real) if not _is_number(code)]
    return to_toml(replace(plan, private=(*plan.only, *words)))


def _is_number(code: str) -> bool:
    return code.rpartition("=")[2].removeprefix("-").isdecimal()


def _worded(error: InputError | None) -> str:
    return error.worded(as_control) if error else ""
