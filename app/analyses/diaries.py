"""Whether predictions follow each person's ups and downs, and whether they order people.

The r *between* people correlates each person's mean outcome with their mean prediction. The r
*within* people correlates each row's deviations from those means, which is the repeated measures
correlation of Bland and Altman (1995, BMJ 310). Any controls are taken out of both.
"""

from dataclasses import replace

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.controls import Partial
from ..evaluation.crossvalidation import HeldOut
from ..reports.findings import Analysis, Finding, Result
from ..reports.rendering import interval
from .controls import and_given
from .run import Run


def analyse(run: Run) -> Analysis:
    ordered = [held_out for held_out in run.headlines if held_out.outcome.metric != "f1"]
    if not (run.plan.repeated and ordered):
        return Analysis()
    findings = [_finding(run, held_out) for held_out in ordered]
    methods = "We also correlated people’s mean predictions with their mean outcomes"
    if any(len(finding.results) > 1 for finding in findings):
        methods += ", and each row’s deviations from those means"
    if run.sample.controls:
        methods += ", given the controls"
    return Analysis(findings, [f"{methods}."])


def _finding(run: Run, held_out: HeldOut) -> Finding:
    overall = run.partial(held_out)
    given = and_given(run)
    means = overall.between(run.sample.persons, run.person_covariates)
    between = _result(run, means, "between people", "r_between")
    results = [between]
    sentences = [f"Between people’s means{given}, r is {interval(between.score)}."]

    # A person with one row is their own mean, and adds nothing.
    within = Partial.of(held_out, overall.predicted, run.covariates(within=run.sample.persons))
    if within.varies:
        results.append(_result(run, within, "within people", "r_within"))
        sentences.append(f"Within people{given}, r is {interval(results[-1].score)}.")
    return Finding(outcome=held_out.outcome.name, results=results, sentences=sentences)


def _result(run: Run, partial: Partial, scope: str, metric: str) -> Result:
    result = run.partial_result(partial, scope, ADAPTIVE, metric)
    return result if run.sample.controls else replace(result, title="Pearson r")
