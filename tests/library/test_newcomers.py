import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims import InputError


@pytest.fixture(scope="module")
def draw(survey, people, signal):
    def make(count, seed):
        X = people(count, seed)
        y = signal(X) + np.random.default_rng(seed + 100).normal(size=count)
        return survey(X, y=y, user_id=[f"s{seed}-{n}" for n in range(count)])

    return make


@pytest.fixture(scope="module")
def folder(tmp_path_factory, draw, evaluate):
    folder = tmp_path_factory.mktemp("report")
    evaluate(draw(100, 0), outcome="y", output=folder)
    return folder


@pytest.mark.parametrize("old", [1, 50])
def test_the_private_predictor_leaves_out_its_people(draw, folder, old):
    mixed = pl.concat([draw(100, 0).head(old), draw(50, 1)])
    found = fewdims.predict(mixed, predictor=folder, outcome="y")
    clean = fewdims.predict(draw(50, 1), predictor=folder, outcome="y")
    assert len(found) == old + 50
    assert found.summary == clean.summary
    assert "in 50 new people" in found.summary[0]
    assert f"leaves out {old} of" in found.notes[0]


def test_too_few_remain(draw, folder):
    mixed = pl.concat([draw(100, 0).head(30), draw(10, 1)])
    with pytest.raises(InputError, match=r"leaves 10 .* leave out outcome\."):
        fewdims.predict(mixed, predictor=folder, outcome="y")


def test_the_public_predictor_calls_nobody_new(draw, folder):
    found = fewdims.predict(draw(50, 1), predictor=folder / "predictor.npz", outcome="y")
    assert "in 50 people" in found.summary[0]
    assert "cannot tell whether these are new" in found.notes[0]


def test_a_diary_counts_people_and_leaves_out_all_their_entries(draw, evaluate):
    def diary(seed):
        return draw(120, seed).with_columns(user_id=np.arange(120) // 4 + 1000 * seed)

    report = evaluate(diary(0), outcome="y", repeated=True)
    assert report.fitted_.record.people == 30
    assert report.fitted_.record.outcomes[0].people == 30
    one_old_entry = diary(0).head(1).with_columns(user_id=pl.lit(1000, pl.Int64))
    mixed = pl.concat([one_old_entry, diary(1)])
    found = fewdims.predict(mixed, predictor=report, outcome="y", repeated=True)
    assert "in 116 rows of 29 new people" in found.summary[0]


@pytest.fixture
def lab(tmp_path, draw):
    earlier = draw(60, 2)
    fewdims.fit(earlier, outcome="y", domain="own", method="guided", output=tmp_path / "lab")
    return tmp_path / "lab"


def test_those_who_guided_a_labs_model_are_not_new(draw, lab):
    report = fewdims.evaluate(draw(40, 0), outcome="y", models=lab)
    found = fewdims.predict(pl.concat([draw(60, 2), draw(30, 1)]), predictor=report, outcome="y")
    assert "in 30 new people" in found.summary[0]
    (labs_model,) = report.fitted_.record.guidance
    assert labs_model not in report.fitted_.public.record.guidance


@pytest.mark.parametrize("reduction", [{}, {"domain": "own", "method": "guided", "k": 16}])
def test_a_model_with_no_record_takes_the_users_word(draw, lab, reduction):
    next(lab.glob("*/guiding-people.npz")).unlink()
    study = draw(40, 0)
    with pytest.raises(InputError, match="other_people=True"):
        fewdims.evaluate(study, outcome="y", models=lab, **reduction)
    with pytest.raises(InputError, match="other_people=True"):
        fewdims.Predictor("own", models=lab).fit(study, study["y"])
    fewdims.Predictor("own", models=lab, other_people=True).fit(study, study["y"])
    report = fewdims.evaluate(study, outcome="y", models=lab, other_people=True, **reduction)
    assert report.plan.other_people

    new = draw(30, 1)
    assert len(fewdims.predict(new, predictor=report)) == 30
    with pytest.raises(InputError, match="other_people=True"):
        fewdims.predict(new, predictor=report, outcome="y")
    assert fewdims.predict(new, predictor=report, outcome="y", other_people=True).validation
