"""The last guesses, which need the sample: the controls' forms, copies and clusters.

Each is written into the plan that is saved, and said in a note.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..analyses.run import Run
from ..choices import NO_CLUSTERS
from ..errors import InputError, Remedy
from ..evaluation.clusters import LEAST_CLUSTERS, Clusters, Search
from ..evaluation.copies import find_groups
from ..evaluation.covariates import affords_categories
from ..evaluation.folds import LEAST_FOLDS, make_folds, renumbered
from ..evaluation.sample import Sample, is_same_within
from ..plan.model import Plan
from ..reports.verdicts import LEVEL
from ..tables.answers import UnusableError
from ..tables.outcomes import MIN_CLASS, Outcome


def with_control_forms(sample: Sample, plan: Plan) -> tuple[Sample, Plan]:
    """A control of numbers becomes categories if it has few values, and otherwise is a spline."""
    controls = []
    planned_controls = []
    for control, planned in zip(sample.controls, plan.controls, strict=True):
        if not control.classes:
            known = np.isfinite(control.values)
            values = np.unique(control.values[known])
            cases = sample.people_with(control) if sample.is_of_persons(control) else known.sum()
            few = affords_categories(len(values), cases)
            planned = replace(planned, form=planned.form or ("categories" if few else "spline"))
            if planned.form == "categories":
                places = np.where(known, np.searchsorted(values, control.values), np.nan)
                control = Outcome(control.name, places, tuple(f"{value:g}" for value in values))
        controls.append(control)
        planned_controls.append(planned)
    return replace(sample, controls=controls), replace(plan, controls=tuple(planned_controls))


def with_groups(sample: Sample) -> tuple[Sample, list[str]]:
    """With the rows that must share a fold, and a note if any are not of one person."""
    groups, copies = find_groups(sample)
    for outcome in sample.outcomes:
        count = renumbered(groups, np.flatnonzero(np.isfinite(outcome.values))).max() + 1
        if count < LEAST_FOLDS:
            raise InputError(
                f"'{outcome.name}' has only {count} different people or texts, and {LEAST_FOLDS} "
                "are needed."
            )
    notes = []
    if copies:
        whose = "1 person’s text is" if copies == 1 else f"{copies:,} people’s texts are"
        notes.append(f"{whose} the same as another’s, or very like it, and so in the same fold.")
    return replace(sample, groups=groups), notes


def with_clusters(run: Run) -> tuple[Run, list[str]]:
    """With the plan's clusters and, unless it states them or their absence, any that are found."""
    sample = run.sample
    plan = run.plan
    columns = {name: Clusters(name, cells) for name, cells in sample.labels.items()}
    stated = {own.name: plan.cluster or own.cluster for own in plan.outcomes}
    clusters = {name: columns[column] for name, column in stated.items() if column in columns}
    stated_run, notes = _among_the_clustered(run, clusters)

    open_outcomes = [name for name, column in stated.items() if column is None]
    search = Search(columns.values() if open_outcomes else [], sample.embeddings, sample.persons)
    found, reasons = _found_clusters(stated_run, search, open_outcomes) if search else ({}, [])
    if not found:
        return stated_run, notes
    outcomes = tuple(
        replace(own, cluster=found[own.name].name) if own.name in found else own
        for own in plan.outcomes
    )
    run = replace(run, plan=replace(plan, outcomes=outcomes))
    run, notes = _among_the_clustered(run, clusters | found)
    return run, reasons + notes


def _among_the_clustered(run: Run, clusters: Mapping[str, Clusters]) -> tuple[Run, list[str]]:
    sample = run.sample
    outcomes = []
    notes = []
    for outcome in sample.outcomes:
        own = clusters.get(outcome.name)
        kept = clustered(outcome, own, sample) if own else outcome
        outcomes.append(kept)
        lost = sample.people_with(outcome) - sample.people_with(kept)
        if own and lost:
            notes.append(f"'{outcome.name}' leaves out those with no '{own.name}' ({lost:,}).")
    return replace(run, sample=replace(sample, outcomes=outcomes), clusters=clusters), notes


def _found_clusters(
    run: Run, search: Search, outcomes: list[str]
) -> tuple[dict[str, Clusters], list[str]]:
    ids = search.ids()
    if ids:
        note = (
            f"'{ids.name}' looks like an id of {ids.count(ids.labelled):,} people, so rows with "
            "the same value share a fold."
        )
        return dict.fromkeys(outcomes, ids), [note]

    found = {}
    notes = []
    for held_out in run.headlines:
        name = held_out.outcome.name
        if name not in outcomes:
            continue
        partial = run.partial(held_out)
        tested = partial.score if run.sample.controls else held_out.score
        column = search.behind(partial) if tested.p < LEVEL else None
        if column:
            found[name] = column
            notes.append(
                f"People with the same '{column.name}' are alike in both their texts and '{name}', "
                "which could make a finding by itself. So they are taken as clusters. If they are "
                f"not, give '{NO_CLUSTERS}' as the cluster."
            )
    return found, notes


def clustered(outcome: Outcome, clusters: Clusters, sample: Sample) -> Outcome:
    """The outcome of those whose cluster is known. The rest cannot be kept apart from theirs."""
    do_without = Remedy("If these are not clusters", "cluster", NO_CLUSTERS)
    values = np.where(clusters.cells.is_null().to_numpy(), np.nan, outcome.values)
    try:
        outcome = replace(outcome, values=values).usable()
    except UnusableError as reason:
        raise InputError(
            f"'{outcome.name}' cannot be evaluated among those with a '{clusters.name}': "
            f"{reason.problem}.",
            do_without,
        ) from None
    rows = np.flatnonzero(np.isfinite(outcome.values))
    folds = make_folds(rows, sample.groups, clusters.levels)
    if min(map(len, folds.trains)) < MIN_CLASS:
        raise InputError(
            f"Nearly everybody with '{outcome.name}' has the same '{clusters.name}', so no cluster "
            "can be predicted from the others.",
            do_without,
        )
    count = clusters.count(rows)
    if count < LEAST_CLUSTERS and is_same_within(outcome, clusters.levels):
        raise InputError(
            f"'{outcome.name}' is the same for everybody within each '{clusters.name}', so this is "
            f"a study of {count} clusters, and {LEAST_CLUSTERS} are needed.",
            do_without,
        )
    return outcome
