"""Accuracy within clusters, such as schools.

Whole clusters are held out for the overall score, so it says how well people in a new cluster would
be predicted. With few clusters, that rests on as few independent cases. The verdict is then on the
accuracy within them: the partial correlation with the cluster as one more control.
"""

from dataclasses import replace

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.clusters import FEW_CLUSTERS, Clusters
from ..evaluation.controls import Partial
from ..reports.findings import Analysis, Finding
from ..reports.methods import listing
from ..reports.rendering import interval
from .controls import named_controls
from .run import Cohort, Run

_FEATURES = f"{ADAPTIVE}|cluster"


def analyse(run: Run) -> Analysis:
    findings = []
    methods = []
    for cohort in run.cohorts:
        if cohort.clusters:
            # Each cluster's mean is taken out, so its people may be in different folds.
            covariates = run.covariates(within=cohort.clusters.levels)
            within = run.given(covariates, replace(cohort, clusters=None))
            own = [_finding(run, each.partial, cohort.clusters) for each in within.values()]
            findings += own
            methods.append(_methods(run, cohort, cohort.clusters, own))
    return Analysis(findings, methods)


def _finding(run: Run, partial: Partial, clusters: Clusters) -> Finding:
    name = partial.outcome.name
    count = clusters.count(partial.rows)
    if not partial.varies:
        sentence = f"It does not vary within {clusters.name}, so it rests on {count:,} clusters."
        return Finding(outcome=name, sentences=[sentence])

    few = clusters.are_few(partial.rows)
    if not few:
        partial = replace(partial, groups=clusters.levels[partial.rows])
    scope = f"within {clusters.name}"
    if run.sample.controls:
        scope += f" and given {named_controls(run)}"
    result = run.partial_result(partial, scope, _FEATURES, "partial_r")
    sentences = [f"The overall figure holds out whole clusters of {clusters.name} ({count:,})."]
    if not few:
        sentences.append(f"Within them, partial r is {interval(result.score)}.")
    return Finding(
        outcome=name,
        results=[result],
        decisive=result if few else None,
        sentences=sentences,
        predictions=partial.as_held_out(_FEATURES),
    )


def _methods(run: Run, cohort: Cohort, clusters: Clusters, findings: list[Finding]) -> str:
    whose = listing([outcome.name for outcome in cohort.outcomes])
    text = (
        f"For {whose}, whole clusters of {clusters.name} ({clusters.count(cohort.rows):,}) were "
        "held out, and intervals used cluster-robust variances with a t distribution."
    )
    if not run.plan.cluster:
        text += " That column was picked after a check of the data for clusters."
    if any(finding.results for finding in findings):
        text += (
            " Accuracy within clusters is the partial correlation with the cluster as a control, "
            "from folds of people."
        )
    if any(finding.decisive for finding in findings):
        text += (
            f" As the clusters were worth fewer than {FEW_CLUSTERS} of equal size, we tested that."
        )
    return text
