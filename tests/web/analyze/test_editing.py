"""The form and its preview, without a server."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims import InputError, Plan, PlannedControl, PlannedOutcome
from fewdims.tables.source import Source
from fewdims.web.analyze.editing import Edits
from fewdims.web.analyze.fields import Form
from fewdims.web.analyze.marks import item_of, key
from fewdims.web.analyze.previewing import preview
from fewdims.web.analyze.request import AnalysisRequest, MakePreview, RunAnalysis
from fewdims.web.analyze.running import run
from fewdims.web.analyze.showing import plan_file
from fewdims.web.wording import as_control

PEOPLE = 30
IDS = [f"p{n}" for n in range(PEOPLE)]
FOUND = Plan(
    id_column="user_id",
    outcomes=(PlannedOutcome(name="y", cluster="school"),),
    controls=(PlannedControl(name="age", form="spline"),),
    seed=7,
)


def shown(request, **options):
    return preview(MakePreview(request, **options), None)


def edited(seen, fields=(), **marks):
    sent = {key("mark", Form(seen).scores_file, name): mark for name, mark in marks.items()}
    return shown(Edits(Form(seen), sent | dict(fields)).applied(["stress"]))


def problem(seen):
    return seen.problem.worded(as_control)


def ratings(count, stem="q_"):
    random = np.random.default_rng(0)
    return {f"{stem}{n + 1}": random.integers(1, 6, PEOPLE) for n in range(count)}


@pytest.fixture
def asked(tmp_path, survey, people):
    columns = {"y": range(PEOPLE), "age": [20 + n % 17 for n in range(PEOPLE)]}
    columns |= {"school": list("abcde") * 6, "site": ["x"] * 28 + ["z"] * 2} | ratings(6)
    survey(people(PEOPLE), **columns).write_csv(tmp_path / "e.csv")
    return AnalysisRequest(tmp_path, Source(tmp_path / "e.csv"))


def test_a_form_that_is_left_alone_changes_nothing(asked):
    plan = replace(FOUND, cluster="age", missing=("no idea, sorry",))
    assert edited(shown(replace(asked, plan=plan))).request.plan == plan


def test_stated_clusters_replace_those_found(asked):
    seen = shown(replace(asked, plan=FOUND))
    plan = edited(seen, site="cluster").request.plan
    assert (plan.cluster, plan.outcomes[0].cluster) == ("site", None)
    plan = edited(seen, {"no_clusters": "1"}).request.plan
    assert (plan.cluster, plan.outcomes[0].cluster) == ("none", None)
    with pytest.raises(InputError, match="is ticked"):
        edited(seen, {"no_clusters": "1"}, site="cluster")


def test_a_block_can_be_split_into_subscales_and_unticked(asked):
    sent = {key("block", "q"): "1", key("reversed", "q_2"): "1"}
    seen = edited(shown(asked), sent, q_4="new-scale", q_5="new-scale")
    seen = edited(seen, q_6=item_of("q 2"))
    assert [(scale.items, scale.reversed) for scale in seen.request.plan.scales] == [
        (("q_1", "q_2", "q_3"), ("q_2",)),
        (("q_4", "q_5", "q_6"), ()),
    ]
    assert not edited(seen, {key("block", "q"): ""}).request.plan.outcomes


def test_a_reversed_item_needs_a_scale(asked):
    with pytest.raises(InputError, match="is in no scale"):
        edited(shown(asked), {key("reversed", "q_2"): "1"})


def test_a_stated_range_is_that_of_the_reversal(asked):
    seen = edited(shown(asked), {key("block", "q"): "1", key("reversed", "q_2"): "1"})
    assert "guessed" in seen.summaries[0].remarks
    assert "set range" not in seen.summaries[0].remarks
    seen = edited(seen, {key("low", "q"): "0", key("high", "q"): "7"})
    assert "reversed on the range 0 to 7" in seen.summaries[0].remarks
    with pytest.raises(InputError, match="or neither"):
        edited(seen, {key("high", "q"): ""})


def test_what_would_fail_the_job_is_refused_at_the_preview(asked):
    seen = shown(asked)
    assert "untick “Show the words" in problem(edited(seen, {"explain": "1"}, y="score"))
    assert "needs an outcome" in problem(edited(seen, age="control"))
    assert "has the same 'site'" in problem(edited(seen, y="score", site="cluster"))
    classes = edited(seen, school="classes")
    assert "more than two classes" in problem(edited(classes, {key("like", "school"): "stress"}))


def test_a_predictor_s_outcome_can_be_matched(asked, tmp_path, survey, people):
    earlier = survey(people(PEOPLE, 1), stress=range(PEOPLE))
    fewdims.evaluate(earlier, outcome="stress", output=tmp_path / "report", quiet=True)
    seen = shown(replace(asked, predictor=Source(tmp_path / "report/predictor.npz")))
    seen = edited(seen, y="score")
    assert seen.predicted == ["stress"]
    assert "The predictor has no 'y'" in problem(seen)
    seen = edited(seen, {key("match", "y"): "stress"})
    assert seen.problem is None
    assert run(RunAnalysis(seen.request), lambda *_: None).scores[0].summary.startswith("y")


def test_columns_that_a_file_lacks_stay_in_the_plan_until_they_are_given_up(asked):
    scale = PlannedOutcome(name="total", items=("q_1", "q_2", "gone"))
    seen = shown(replace(asked, plan=Plan(outcomes=(scale,))))
    assert (seen.absent, seen.request.plan.outcomes) == (["gone"], (scale,))
    assert shown(seen.request, forget_absent=True).request.plan.items == ["q_1", "q_2"]


@pytest.mark.parametrize(("columns", "marked"), [(2, 2), (74, 0), (2100, 0)])
def test_only_a_few_outcomes_arrive_marked(asked, tmp_path, columns, marked):
    pl.DataFrame({"user_id": IDS} | ratings(columns, "s")).write_csv(tmp_path / "o.csv")
    seen = shown(replace(asked, outcomes=Source(tmp_path / "o.csv")))
    assert (len(seen.request.plan.outcomes), seen.problem) == (marked, None)


def test_two_sheets_need_one_upload(tmp_path):
    from xlsxwriter import Workbook

    texts = pl.DataFrame({"id": IDS, "text": [f"It was day {n}" for n in IDS], "y": range(PEOPLE)})
    with Workbook(tmp_path / "book.xlsx") as book:
        texts.write_excel(book, "baseline")
        texts.select("id", pl.col("y") + 100).write_excel(book, "followup")
    seen = shown(AnalysisRequest(tmp_path, Source(tmp_path / "book.xlsx")))
    seen = edited(seen, {"outcomes_sheet": key("sheet", "followup")})
    assert "from 100 to 129" in seen.summaries[0].facts


def test_a_plan_that_cannot_be_read_is_saved_without_what_may_name_people(asked):
    plan = Plan(outcomes=(PlannedOutcome(name="gone"),), missing=("-99", "p7"))
    saved = plan_file(shown(replace(asked, plan=plan)))
    assert ('"-99"' in saved, "p7" in saved) == (True, False)


def test_a_question_of_a_long_table_can_be_the_outcome(tmp_path):
    rows = [(name, "day", f"Today I walked {n} miles to the sea") for n, name in enumerate(IDS)]
    rows += [(name, "mood", str(n % 5)) for n, name in enumerate(IDS)]
    pl.DataFrame(rows, ["id", "question", "answer"], orient="row").write_csv(tmp_path / "long.csv")
    seen = edited(shown(AnalysisRequest(tmp_path, Source(tmp_path / "long.csv"))), mood="score")
    assert seen.filled.text_columns == ("day",)
    assert "from 0 to 4" in seen.summaries[0].facts
