"""`fewdims.evaluate`."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..plan.codings import Labels, Ranges
from ..plan.keywords import ByColumn, Likes, Names, Scales, with_analyses, with_reading
from ..plan.model import Plan
from ..reports.folder import check_folder
from ..reports.report import Report
from ..rule import parse_count
from .datatypes import Data
from .feedback import Feedback, Watcher
from .parameters import documented
from .reading import paths, read_study, starting_plan
from .running import run_plan


@documented
def evaluate(
    data: Data,
    *,
    output: str | Path | None = None,
    plan: Plan | str | os.PathLike[str] | None = None,
    outcomes: Data | None = None,
    sheet: str | None = None,
    outcomes_sheet: str | None = None,
    encoding: str | None = None,
    id_column: str | None = None,
    text_column: Names | None = None,
    only: ByColumn | None = None,
    missing: ByColumn | None = None,
    real: ByColumn | None = None,
    outcome: Names | None = None,
    outcomes_id_column: str | None = None,
    categorical: Names | None = None,
    scale: Scales | None = None,
    labels: Labels | None = None,
    range: Ranges | None = None,
    control: Names | None = None,
    by: str | None = None,
    cluster: str | None = None,
    repeated: bool | None = None,
    domain: str | None = None,
    samples: int | str | None = None,
    k: int | str | None = None,
    method: str | None = None,
    release: str | None = None,
    models: str | Path | None = None,
    other_people: bool | None = None,
    like: Likes | None = None,
    explain: bool | None = None,
    draws: int | None = None,
    seed: int | None = None,
    disattenuate: Sequence[float] | None = None,
    compare: bool | Names | None = None,
    compare_draws: int | None = None,
    compare_encoder: str | Path | None = None,
    vectors: str | Path | None = None,
    encoder: str | Path | None = None,
    layer: int | None = None,
    precision: str | None = None,
    cache: bool | str | Path = True,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: Watcher | None = None,
) -> Report:
    """Measure by cross-validation how well texts predict outcomes, and return a `Report`.

    The people are split into folds, and each fold is predicted from the others by the adaptive
    learner. That is a Bayesian ridge regression on the texts' embeddings, which may take *guidance*
    from directions that predicted outcomes in other studies. Numbers are scored by Pearson r, two
    classes by AUC, and more by macro F1.

    Parameters
    ----------
    data : path, pandas or polars data frame, or Study
        Texts or embeddings. Give `outcomes` too, or name its own columns with `outcome`.
    output : path, optional
        Also save the report, its tables and its plan in this folder.
    domain : str, optional
        "demographics", "personality", "mental-health", or one of your own. It picks the guidance,
        and adds the reduction of Ganesan et al. (2021) for comparison. Without it, all domains give
        guidance together. `k`, `samples`, `method` and `draws` are about that reduction, and need
        it.
    like : str, list of str or dict, optional
        What an outcome measures, as in "phq9=depression". The construct may have a minus before it,
        or be the path of a file of your own statements.
    explain : bool, default False
        Also find the words and texts behind the predictions. They go in a private file.
    draws : int, optional
        Also give the curves by dimensions, from this many bootstrap samples of each size.
    seed : int, default 0
        Of the folds and the samples.
    disattenuate : pair of float, optional
        The reliabilities of the texts and of the one numeric outcome, to give r corrected for them.
    compare : bool or list of str, default False
        Also try other ways to learn: True for all, or some of "words", "word2vec", "finetune",
        "ulmfit" and "scratch".
    compare_draws : int, default 4
        Training samples of 50 people. Larger samples vary less and cost more, so they get fewer.
    compare_encoder : str, optional
        A BERT-like encoder, for the baselines that train one.
    vectors : path, optional
        A word2vec file.
    """
    design = with_reading(
        starting_plan(data, plan),
        sheet=sheet,
        outcomes_sheet=outcomes_sheet,
        encoding=encoding,
        id_column=id_column,
        text_column=text_column,
        only=only,
        missing=missing,
        real=real,
        outcome=outcome,
        outcomes_id_column=outcomes_id_column,
        categorical=categorical,
        scale=scale,
        labels=labels,
        range=range,
        control=control,
        by=by,
        cluster=cluster,
        repeated=repeated,
    )
    design = with_analyses(
        design,
        domain=domain,
        samples=None if samples is None else parse_count(samples),
        k=None if k is None else parse_count(k, "The number of dimensions"),
        method=method,
        release=release,
        other_people=other_people,
        like=like,
        explain=explain,
        draws=draws,
        seed=seed,
        disattenuate=disattenuate,
        compare=compare,
        compare_draws=compare_draws,
        compare_encoder=compare_encoder,
        vectors=vectors,
        encoder=encoder,
        layer=layer,
        precision=precision,
    )
    feedback = Feedback(quiet, progress)
    inputs = paths(data, outcomes)
    if output:
        check_folder(Path(output), inputs)
    study = read_study(data, outcomes, design)
    feedback.say(*study.notes)
    report = run_plan(
        study, models=models, cache=cache, scheduler=scheduler, feedback=feedback, inputs=inputs
    )
    feedback.say(*report.summary)
    if output:
        report.save(output)
        feedback.say(f"Wrote {Path(output) / 'report.html'}, with the other files beside it.")
    return report
