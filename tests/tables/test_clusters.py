from dataclasses import replace

import polars as pl
import pytest

import fewdims
from fewdims import InputError, Plan, PlannedControl, PlannedOutcome
from fewdims.plan.toml import from_toml, to_toml


def table(rows=40, each=1, **columns):
    usual = {
        "id": [f"p{n // each}" for n in range(rows)],
        "text": [f"This is what was written on row {n}" for n in range(rows)],
        "y": [n // each for n in range(rows)],
    }
    return pl.DataFrame(usual | columns)


def test_labels_are_unified():
    data = table(School=["Ayr", "ayr ", "1", "1.0", "n/a", "", "99", "b"] * 5)
    study = fewdims.read(data, outcome="y", cluster="school")
    assert study.plan.cluster == "School"
    assert list(study.labels("school")[:8]) == ["ayr", "ayr", "1", "1", None, None, "99", "b"]


def test_a_cluster_is_not_the_id_or_a_default_outcome():
    texts = table(group_id=list("abcd") * 10).drop("id", "y")
    scores = table(group_id=list("abcd") * 10, site=[1, 2] * 20).drop("id", "text")
    assert fewdims.read(texts, outcomes=scores, cluster="group_id").id_column is None
    study = fewdims.read(table().drop("y"), outcomes=table(site=[1, 2] * 20), cluster="site")
    assert [outcome.name for outcome in study.outcomes] == ["y"]


def test_a_cluster_may_have_other_roles():
    data = table(site=list("ab") * 20)
    fewdims.read(data, outcome="y", cluster="site", control="site", by="site")
    outcomes = (PlannedOutcome(name="y", cluster="SITE"), PlannedOutcome(name="site"))
    plan = fewdims.read(data, plan=Plan(outcomes=outcomes)).plan
    assert plan.outcomes[0].cluster == "site"
    assert "site" in fewdims.read(data, plan=plan, outcome="y").columns
    assert fewdims.read(data, plan=plan, cluster="none").plan.outcomes[0].cluster is None


@pytest.mark.parametrize(
    "text", ['\nseed = 1\ncluster = "x"', '[[outcomes]]\nname = "y"\ncluster = "x"']
)
def test_a_lacking_column_names_its_line(text):
    with pytest.raises(InputError, match=r"line 3: .*no column 'x'"):
        fewdims.read(table(), plan=from_toml(text))


@pytest.mark.parametrize("repeated", [False, True])
def test_a_person_is_in_one_cluster(repeated):
    data = table(80, 2, site=list("ab") * 40)
    design = {"outcome": "y", "repeated": repeated, "cluster": "site", "id_column": "id"}
    with pytest.raises(InputError, match="differs between the rows") as caught:
        fewdims.read(data, **design)
    advice = {remedy.setting: remedy.value for remedy in caught.value.remedies}
    assert len(fewdims.read(data, **design | advice).controls) == repeated


def test_a_blank_first_row_is_passed_over():
    data = table(80, 2, site=["", "a", "NA", "b"] * 20)
    assert list(fewdims.read(data, outcome="y").columns["site"][:2]) == ["a", "b"]
    diary = fewdims.read(data, outcome="y", repeated=True, cluster="site")
    assert list(diary.labels("site")[:4]) == list("aabb")


@pytest.mark.parametrize("write", [int, "k{}".format])
def test_matched_pairs_are_a_control(write):
    data = table(599, pair=[write(n // 2) for n in range(599)])
    study = fewdims.read(data, outcome="y", control="pair")
    assert len(study.controls[0].classes) == 300
    assert study.plan.controls[0].coding == fewdims.Coding(kind="classes")


@pytest.mark.parametrize("sites", [[1, 2, 77, 88, 99], ["a", "b", "c", "d", "99"]])
def test_site_codes_are_classes(sites):
    study = fewdims.read(table(where=sites * 8), outcome="y", control="where", by="where")
    assert len(study.controls[0].classes) == len(study.by.classes) == 5
    second = fewdims.read(table(where=["new", "a"] * 20), plan=study.plan)
    assert len(second.controls[0].classes) == 2


def test_a_code_among_ages_still_stops():
    with pytest.raises(InputError, match="also holds 99"):
        fewdims.read(table(age=[*range(18, 37), 99] * 2), outcome="y", control="age")


def test_the_form_of_a_control_is_kept():
    plan = Plan(controls=(PlannedControl(name="age", form="spline"),))
    study = fewdims.read(table(age=range(40)), plan=plan, outcome="y", control="age")
    assert from_toml(to_toml(study.plan)).controls[0].form == "spline"
    with pytest.raises(InputError, match="no form"):
        replace(plan.controls[0], form="line")


@pytest.mark.parametrize("by", ["id", "mail"])
def test_ids_are_no_groups(by):
    data = table(120, 4, mail=[f"m{n // 4}@example.org" for n in range(120)])
    with pytest.raises(InputError, match="names people, not groups") as caught:
        fewdims.read(data, outcome="y", repeated=True, by=by)
    assert "m0@" not in str(caught.value)
