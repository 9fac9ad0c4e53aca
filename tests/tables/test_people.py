"""Who is a person, and which columns are their texts."""

import pytest

import fewdims

PEOPLE = range(24)


def text(n):
    return f"This is what number {n} wrote."


def test_subjects_numbered_within_sites(table, advised):
    data = table("ID,SITE,SUBJ,text", [(100 + n, n % 3, n // 3, text(n)) for n in PEOPLE])
    assert advised(data, "more than one 'SITE'").ids[:2] == ["100", "101"]
    assert len(advised(data.drop("ID"), "more than one 'SITE'").ids) == 24
    assert len(advised(data, "more than one 'SITE'", 1).ids) == 8


def test_an_id_that_numbers_messages_is_no_rival(table):
    rows = [(n, n // 2, n // 16, text(n)) for n in range(48)]
    assert len(fewdims.read(table("id,subj,site,text", rows)).ids) == 24


@pytest.mark.parametrize("order", [lambda row: row // 2, lambda row: row % 24])
def test_ids_under_any_name_in_any_place(table, advised, order):
    rows = [(row + 0.5, text(row), order(row), order(row) % 5) for row in range(48)]
    data = table("rt,answer,vp,stress", rows)
    assert advised(data, "'vp'", outcome="stress").plan.id_column == "vp"
    assert len(fewdims.read(data.rename({"vp": "subid"})).ids) == 24


def test_a_constant_names_nobody(table):
    data = table("FormID,answer", [(0, text(n)) for n in PEOPLE])
    assert len(fewdims.read(data).ids) == 24
    assert len(fewdims.read(data.rename({"FormID": "participant"})).ids) == 1


@pytest.mark.parametrize("counter", ["Event Index", "n"])
def test_a_counter_is_not_advised(table, advised, counter):
    rows = [(1 + row % 9, 7000 + row // 9, text(row)) for row in range(90)]
    assert len(advised(table(f"{counter},Login ID,text", rows), "'Login ID'").ids) == 10


def test_somebody_who_took_the_survey_twice(table, advised, saved):
    rows = [(f"R_{n}", f"p{n}", text(n), n % 7) for n in PEOPLE] + [("R_x", "p3", "Again", 6)]
    data = table("ResponseId,participant,text,mood", rows)
    study = advised(data, "first row of 'p3'", outcome="mood")
    assert (study.texts[3], study.outcomes[0].values[3]) == ([text(3)], 3)
    assert "R_x" not in saved(study).read_text()
    study = advised(data.drop("ResponseId"), "leave out 'p3'", outcome="mood")
    assert len(study.ids) == 23
    assert "p3" not in saved(study).read_text() + " ".join(study.shareable_notes)


def test_zeros_that_a_spreadsheet_dropped(table):
    texts = table("id,text", [(f"{n:03}", text(n)) for n in range(80, 130)])
    scores = [(n, n % 7) for n in range(80, 130)]
    study = fewdims.read(texts, outcomes=table("id,y", scores))
    assert study.outcomes[0].values.tolist() == [y for _, y in scores]
    assert "leading zeros (20) were matched" in " ".join(study.shareable_notes)
    study = fewdims.read(texts, outcomes=table("id,y", [*scores, ("0100", 1)]))
    assert study.outcomes[0].people == 30
    assert "were not matched" in " ".join(study.shareable_notes)


def test_a_blank_id_among_the_scores(table, advised, saved):
    texts = table("id,text", [(f"p{n}", text(n)) for n in PEOPLE])
    scores = table("id,y", [(f"p{n}" if n else "", n % 7) for n in PEOPLE])
    study = advised(texts, "id in 'id' is empty", outcomes=scores)
    assert fewdims.read(texts, outcomes=scores, plan=saved(study)).outcomes[0].people == 23


@pytest.mark.parametrize("name", ["openended", "week"])
def test_a_series_of_texts(table, name):
    data = table(f"id,{name}1,{name}2", [(n, text(n), text(-n)) for n in PEOPLE])
    assert fewdims.read(data).texts[1] == [text(1), text(-1)]


@pytest.mark.parametrize("named", [None, "response"])
def test_each_file_has_its_own_response(table, named):
    texts = table("id,response", [(f"p{n}", text(n)) for n in PEOPLE])
    scores = table("id,response", [(f"p{n}", n % 7) for n in PEOPLE])
    study = fewdims.read(texts, outcomes=scores, outcome="response", text_column=named)
    assert (study.texts[1], study.outcomes[0].values[1]) == ([text(1)], 1)


def test_a_persons_id_is_advised_before_that_of_their_pair(table, advised):
    data = table("gameid,text,workerid_uniq", [(f"g{n // 2}x", text(n), n + 0.0) for n in PEOPLE])
    assert advised(data, "'workerid_uniq'").plan.id_column == "workerid_uniq"


def test_a_table_of_trials_is_not_taken_for_a_diary(table):
    texts = table("id,text", [(n, text(n)) for n in PEOPLE])
    trials = table("id,effort", [(n % 24, n) for n in range(72)])
    with pytest.raises(fewdims.InputError, match="one score a person") as caught:
        fewdims.read(texts, outcomes=trials, outcome="effort")
    assert [remedy.setting for remedy in caught.value.remedies] == ["outcomes"]


@pytest.mark.parametrize("written", ["strongly{}", "strongly_{}"])
def test_ratings_as_programs_write_them(table, saved, written):
    labels = [written.format("Disagree"), "disagree", "neutral", "agree", written.format("Agree")]
    data = table("text,y", [(text(n), labels[n % 5]) for n in PEOPLE])
    study = fewdims.read(data, outcome="y")
    for each in (study, fewdims.read(data, plan=saved(study))):
        assert each.outcomes[0].values[:5].tolist() == [1, 2, 3, 4, 5]


def test_files_of_several_responses_are_asked_about(tmp_path, table):
    for n in PEOPLE:
        rows = [(f"R_{n}x{day}", text(f"{n} on day {day}")) for day in range(3)]
        table("ResponseId,text", rows).write_csv(tmp_path / f"p{n}.csv")
    with pytest.raises(fewdims.InputError, match="could name the people"):
        fewdims.read(tmp_path)
    assert len(fewdims.read(tmp_path, id_column="file name").ids) == 24
