"""Accuracy within clusters, such as schools.

Whole clusters are held out for the overall score, so it says how well people in a new cluster would
be predicted. With few clusters, that rests on as few independent cases. The verdict is then on the
accuracy within them: the partial correlation with the cluster as one more control. An outcome
that never varies within them makes it a study of clusters, and their means are correlated.
"""

from dataclasses import replace

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.clusters import FEW_CLUSTERS, Clusters
from ..evaluation.controls import Partial
from ..reports.findings import Analysis, Finding
from ..reports.methods import listing
from ..reports.rendering import interval
from .controls import and_given
from .run import Cohort, Run

_FEATURES = f"{ADAPTIVE}|cluster"
_BETWEEN = "r_clusters"
_BETWEEN_MEANS = "Pearson r between clusters correlates their scores with their mean predictions."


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
    if not partial.varies:
        return _between(run, name, clusters)

    count = clusters.count(partial.rows)
    few = clusters.are_few(partial.rows)
    if not few:
        partial = replace(partial, groups=clusters.levels[partial.rows])
    scope = f"within {clusters.name}{and_given(run)}"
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


def _between(run: Run, name: str, clusters: Clusters) -> Finding:
    (held_out,) = (own for own in run.headlines if own.outcome.name == name)
    means = run.partial(held_out).between(clusters.levels, run.covariates_of(clusters.levels))
    scope = f"between clusters of {clusters.name}{and_given(run)}"
    result = run.partial_result(means, scope, ADAPTIVE, _BETWEEN)
    everybody = run.result(held_out)
    result = replace(result, people=everybody.people, rows=everybody.rows)
    if not run.sample.controls:
        result = replace(result, title="Pearson r", meaning=_BETWEEN_MEANS)
    count = len(means.rows)
    sentence = f"It does not vary within {clusters.name}, so it rests on {count:,} clusters."
    return Finding(outcome=name, results=[result], decisive=result, sentences=[sentence])


def _methods(run: Run, cohort: Cohort, clusters: Clusters, findings: list[Finding]) -> str:
    whose = listing([outcome.name for outcome in cohort.outcomes])
    text = (
        f"For {whose}, whole clusters of {clusters.name} ({clusters.count(cohort.rows):,}) were "
        "held out, and intervals used cluster-robust variances with a t distribution."
    )
    if not run.plan.cluster:
        text += " That column was picked after a check of the data for clusters."
    within = [finding for finding in findings if finding.results[0].metric != _BETWEEN]
    if within:
        text += (
            " Accuracy within clusters is the partial correlation with the cluster as a control, "
            "from folds of people."
        )
    if any(finding.decisive for finding in within):
        text += (
            f" As the clusters were worth fewer than {FEW_CLUSTERS} of equal size, we tested that."
        )
    if len(within) < len(findings):
        text += " Where an outcome did not vary within clusters, we tested their means."
    return text
