"""Running a study's plan: Study → Sample → analyses → Report and predictor."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ..analyses import ANALYSES
from ..analyses.run import Run
from ..errors import InputError, Remedy
from ..evaluation.baselines.comparison import BaselineComparison
from ..evaluation.clusters import Clusters
from ..evaluation.sample import Sample
from ..plan.model import Plan
from ..progress import tracking
from ..registry.catalogue import ModelRequest, release_order
from ..registry.release import Model
from ..registry.stores import Location
from ..reports.methods import model_record
from ..reports.report import Report
from ..tables.study import Study
from .designing import clustered, with_clusters, with_control_forms, with_groups
from .embeddings import Embedding, text_embedder
from .feedback import Feedback
from .guidance import guidance_for
from .learning import fit_predictor
from .likeness import Likeness, find_likeness
from .sampling import embedded_sample, scorable, without_guides


def run_plan(
    study: Study,
    *,
    models: Location,
    cache: bool | str | Path,
    scheduler: str | None,
    feedback: Feedback,
    inputs: Sequence[Path],
) -> Report:
    """`inputs` are the files that the report must never replace."""
    plan = study.plan
    request, offered, likenesses = prepare(study, models)
    baselines = None
    if plan.compare and study.texts:
        texts = list(compress(study.texts, study.usable))
        baselines = BaselineComparison(texts, plan, cache, feedback.shown)
        baselines.choose_trials([outcome.of(study.usable) for outcome in study.outcomes])

    embedding = Embedding(plan.encoder, plan.layer, plan.precision, cache, scheduler)
    sample, record = embedded_sample(study, offered[0], embedding, feedback)
    notes: list[str] = []
    if plan.domain:
        sample, notes = without_guides(sample, offered[0], study)
    sample = scorable(sample, study)
    sample, plan = with_control_forms(sample, plan)
    sample, group_notes = with_groups(sample)
    guidance = guidance_for(
        sample.embeddings,
        sample.outcomes,
        offered,
        likenesses,
        lambda texts: text_embedder(embedding, feedback, offered[0].encoder)(texts),
        plan.other_people,
    )
    if baselines and sample.texts:
        baselines = baselines.among(sample.texts)
    run = Run(
        sample=sample,
        plan=plan,
        adaptive=guidance.adaptive,
        public=guidance.public,
        select=request.select if plan.domain else None,
        guided=guidance.guided,
        like=guidance.like,
        baselines=baselines,
    )
    run, cluster_notes = with_clusters(run)
    sample = run.sample
    notes += group_notes + guidance.notes + cluster_notes
    feedback.say(*notes)
    if baselines:
        clusters = {name: own.levels for name, own in run.clusters.items()}
        baselines.choose_trials(sample.outcomes, sample.groups, clusters)
        baselines.announce(feedback.say)

    analyses = []
    with tracking("Evaluating", len(ANALYSES), feedback.shown) as advance:
        for analyse in ANALYSES:
            analyses.append(analyse(run))
            advance(1)
    predictor = fit_predictor(sample, guidance, offered[0].encoder, plan.outcomes, run.clusters)

    record["outcomes"] = (study.scores or study.table).source.name
    record["notes"] = [*study.shareable_notes, *record["notes"], *notes]
    return Report(
        ids=sample.ids,
        analyses=analyses,
        plan=_with_models(run.plan, request, offered),
        predictor=predictor,
        record=record | _design_record(run),
        inputs=inputs,
        pandas=study.pandas,
    )


def prepare(
    study: Study, models: Location
) -> tuple[ModelRequest, list[Model], dict[str, Likeness]]:
    """What a run draws on. Whatever can be refused is refused here, before the long embedding."""
    request = model_request(study.plan, models)
    check_plan(study)
    _check_stated_clusters(study)
    offered = _models_on_offer(request)
    return request, offered, _likenesses(study, request, offered[0])


def model_request(plan: Plan, models: Location) -> ModelRequest:
    """The reduction that a plan asks for. With no domain, it asks for none."""
    of_the_reduction = {"k": plan.k, "samples": plan.samples, "method": plan.method}
    for setting, value in (of_the_reduction | {"draws": plan.draws}).items():
        if value is not None and not plan.domain:
            raise InputError(
                "The paper’s reduction is chosen by the kind of outcome, and none was given.",
                Remedy("To score that reduction too", "domain"),
                Remedy("To do without it", setting, ...),
            )
    return ModelRequest(plan.domain or "", plan.samples, plan.k, plan.method, plan.release, models)


def check_plan(study: Study) -> None:
    """Refuse what the study cannot supply, as far as that shows before it is embedded."""
    plan = study.plan
    if not study.outcomes:
        raise InputError(
            "There is no outcome to predict.",
            Remedy("If the scores are in another table", "outcomes"),
            Remedy("If they are beside the texts", "outcome"),
        )
    if study.texts is None and (plan.compare or plan.explain):
        asked = "an explanation" if plan.explain else "a comparison"
        without = Remedy("To do without it", "explain" if plan.explain else "compare", ...)
        raise study.source.error(f"it holds embeddings, and {asked} needs the texts.", without)
    numeric = [outcome.name for outcome in study.outcomes if outcome.metric == "r"]
    if plan.disattenuate and len(numeric) != 1:
        raise InputError(
            f"A reliability belongs to one numeric outcome, and there are {len(numeric)}.",
            Remedy("To say which it is for", "outcome"),
            candidates=numeric,
        )


def _check_stated_clusters(study: Study) -> None:
    """They are checked again once the embeddings show which texts are copies."""
    column = study.plan.stated_cluster
    if not column:
        return
    unembedded = Sample(
        ids=study.ids,
        embeddings=np.zeros((len(study.ids), 0)),
        outcomes=study.outcomes,
        labels={column: study.labels(column)},
    )
    sample = unembedded.take(study.usable)
    for outcome in sample.outcomes:
        clustered(outcome, Clusters(column, sample.labels[column]), sample)


def _models_on_offer(request: ModelRequest) -> list[Model]:
    """The model that sets the encoder, and then all on it that may guide, the newest first."""
    if request.domain:
        first = request.select(1).model
        models = request.catalogue.in_domain(request.domain, request.release)
    else:
        models = request.catalogue.in_release(request.release)
        first = models[0]
    return [first, *(model for model in models if model.encoder == first.encoder)]


def _likenesses(study: Study, request: ModelRequest, model: Model) -> dict[str, Likeness]:
    return {
        outcome.name: find_likeness(outcome.like, request.catalogue, model.encoder)
        for outcome in study.plan.outcomes
        if outcome.like
    }


def _with_models(plan: Plan, request: ModelRequest, offered: Sequence[Model]) -> Plan:
    """With the newest release named, so that a later one cannot change a rerun.

    A lab's releases do not extend each other, so no one of them may hold all that was on offer.
    """
    newest = plan.release or max((model.release.name for model in offered), key=release_order)
    if set(offered) <= set(request.catalogue.in_release(newest)):
        plan = replace(plan, release=newest)
    return replace(plan, method=offered[0].entry.method) if plan.domain else plan


def _design_record(run: Run) -> dict[str, Any]:
    """For results.csv.json."""
    sample = run.sample
    return {
        "seed": run.plan.seed,
        "draws": run.plan.draws,
        "reliabilities": run.plan.disattenuate,
        "comparison": run.baselines.record if run.baselines else None,
        "models": {name: model_record(model) for name, model in run.models.items()},
        "guided": ", ".join(run.guided) or None,
        "like": run.like,
        "controls": [control.name for control in sample.controls],
        "by": sample.by.name if sample.by else None,
        "clusters": {name: own.name for name, own in run.clusters.items()},
        "repeated": run.plan.repeated,
        "grouped": sample.groups is not None,
    }
