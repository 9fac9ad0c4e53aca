"""Columns that put people in clusters, such as schools."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ..choices import NO_CLUSTERS
from ..errors import InputError, Remedy
from ..plan.model import Plan
from .matching import Matched

_LEAST_CLUSTERS = 2  # with one, nobody can be predicted from another cluster


def cluster_labels(tables: Sequence[Matched], ids: list[str], name: str, plan: Plan) -> pl.Series:
    """A label for each of the `ids`. A diary may give the stated cluster on one row a person."""
    table, column = _find(tables, name)
    labels = table.labels(column)
    if plan.repeated and column == plan.cluster:
        frame = pl.DataFrame({"id": ids, "label": labels})
        labels = frame.select(pl.col("label").drop_nulls().first().over("id")).to_series()
    return labels.alias(column)


def with_checked_clusters(plan: Plan, tables: Sequence[Matched]) -> Plan:
    """The plan with each column of clusters under the name that it has in its table."""
    outcomes = []
    for outcome in plan.outcomes:
        column = outcome.cluster
        if column and column != NO_CLUSTERS:
            _, column = _find(tables, column)
        outcomes.append(replace(outcome, cluster=column))
    plan = replace(plan, outcomes=tuple(outcomes))
    if not plan.stated_cluster:
        return plan
    table, column = _find(tables, plan.stated_cluster)
    try:
        _check_stated(table, column, plan)
    except InputError as error:
        raise plan.located(error, "cluster", plan.stated_cluster) from None
    return replace(plan, cluster=column)


def _find(tables: Sequence[Matched], name: str) -> tuple[Matched, str]:
    """The table of outcomes comes first, and an exact name before one that is much like it."""
    exact = [table for table in tables if name in table.rows.table.columns]
    alike = [table for table in tables if table.rows.table.has(name)]
    table = (exact or alike or tables)[-1]
    return table, table.rows.table.find(name)


def _check_stated(table: Matched, column: str, plan: Plan) -> None:
    source = table.rows.table.source
    row = table.row_that_differs(column)
    if row is None and table.labels(column).drop_nulls().n_unique() < _LEAST_CLUSTERS:
        raise source.error(
            f"'{column}' has fewer than two different values, so it gives no clusters.",
            Remedy("To do without clusters", "cluster", NO_CLUSTERS),
        )
    if row is None:
        return
    problem = (
        f"'{column}' differs between the rows of one person, who must be in one cluster. "
        "Correct it, or if two people share an id, give each their own."
    )
    if not plan.repeated:
        do_without = Remedy("To do without clusters", "cluster", NO_CLUSTERS)
        raise source.error(problem, do_without, row=row)
    controls = dict.fromkeys([*(control.name for control in plan.controls), column])
    raise source.error(
        problem,
        Remedy("If it does change from row to row", "control", list(controls)),
        Remedy("Together with that", "cluster", NO_CLUSTERS),
        row=row,
    )
