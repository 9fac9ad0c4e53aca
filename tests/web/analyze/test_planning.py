from dataclasses import replace
from pathlib import Path

import pytest

from fewdims import InputError, Plan, PlannedControl, PlannedOutcome
from fewdims.tables.source import Source
from fewdims.web.analyze.planning import marks_of, plan_of
from fewdims.web.analyze.request import AnalysisRequest, Upload

FOUND = Plan(
    outcomes=(PlannedOutcome(name="y", cluster="school"),),
    controls=(PlannedControl(name="age", form="spline"),),
)


def request(saved, marks=None, **fields):
    people = Upload(Source(Path("a.csv")), marks_of(saved) | (marks or {}))
    return AnalysisRequest(Path(), people, None, None, saved=saved, **fields)


def test_what_was_found_is_kept():
    plan = plan_of(request(FOUND))
    assert (plan.outcomes, plan.controls) == (FOUND.outcomes, FOUND.controls)


def test_stated_clusters_replace_those_found():
    marked = plan_of(request(FOUND, {"site": "cluster"}))
    assert (marked.cluster, marked.outcomes[0].cluster) == ("site", None)
    ticked = plan_of(request(FOUND, ticked=frozenset({"no_clusters"})))
    assert (ticked.cluster, ticked.outcomes[0].cluster) == ("none", None)
    with pytest.raises(InputError, match="is ticked"):
        plan_of(request(FOUND, {"site": "cluster"}, ticked=frozenset({"no_clusters"})))


def test_clusters_that_are_also_a_control_are_kept():
    assert plan_of(request(replace(FOUND, cluster="age"))).cluster == "age"


def test_labels_and_ranges_have_a_line_each():
    plan = plan_of(request(FOUND, labels="y=no,so; so,yes\r\n\r\n", range="y=1,3\r\nage=0,99"))
    assert plan.labels == {"y": {"no": 1, "so; so": 2, "yes": 3}}
    assert plan.range == {"y": (1, 3), "age": (0, 99)}
