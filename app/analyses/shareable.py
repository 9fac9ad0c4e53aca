"""The accuracy of predictor.npz, which may be published, and what that file still shows."""

from ..evaluation.shareable import Shareable
from ..reports.findings import Analysis, Finding, Table
from ..reports.rendering import interval
from .run import Run

_WHAT_IT_SHOWS = (
    "predictor.npz may be published. It shows what a regression table would: rounded coefficients "
    "for a limited number of directions that were fixed beforehand, the numbers of people, and how "
    "each outcome was coded. Somebody who has every participant’s text can guess the participants’ "
    "scores from it better than a stranger’s, though only roughly. Where the texts predict an "
    "outcome well, any predictor tells much about whoever wrote a text. Never publish "
    "predictor-private.npz: with the texts, it can give every score away, and it shows who took "
    "part."
)
_METHODS = (
    "For the predictor that may be published, we fitted the learner to a limited number of "
    "directions that were fixed beforehand, rounded its coefficients, and cross-validated that "
    "procedure on the same folds."
)


def analyse(run: Run) -> Analysis:
    if run.public is None:
        return Analysis()
    learner = Shareable(run.sample, run.public)
    shareable = run.cross_validate(learner.features, learner)

    findings = []
    rows = []
    for public, private in zip(shareable, run.headlines, strict=True):
        name = public.outcome.name
        result = run.result(public, "of the shareable predictor", for_comparison=True)
        findings.append(Finding(outcome=name, results=[result], predictions=[public]))
        directions = len(learner.columns(public.outcome, public.rows))
        scores = [interval(public.score), interval(private.score)]
        rows.append([f"{name}, {result.title}", *scores, str(directions)])

    columns = ["Outcome", "predictor.npz", "predictor-private.npz", "Directions in predictor.npz"]
    overall = Finding(
        outcome=None,
        title="Sharing the predictor",
        table=Table(columns, rows),
        note=f"Both are cross-validated over all people, with no controls. {_WHAT_IT_SHOWS}",
    )
    return Analysis([*findings, overall], [_METHODS])
