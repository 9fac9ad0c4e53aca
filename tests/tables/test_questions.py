"""Tables with one row a question."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest

import fewdims

PEOPLE = range(24)
OFTEN = ["Never", "Rarely", "Sometimes", "Often", "Always"]
HEADER = "participant,question,response"


def text(n, about="day"):
    return f"This is what number {n} wrote about the {about}."


def answered(**questions):
    return [(f"p{n}", name, answer(n)) for n in PEOPLE for name, answer in questions.items()]


def often(n):
    return OFTEN[n % 5]


OWN_TEXTS = [[text(n)] for n in PEOPLE]
STRESS = [1 + n % 5 for n in PEOPLE]


@pytest.mark.parametrize("header", [HEADER, "participant,x,y"])
@pytest.mark.parametrize("named", [False, True])
def test_ratings_are_no_texts(table, header, named):
    data = table(header, answered(day=text, stress=often))
    study = fewdims.read(data, text_column=data.columns[2] if named else None)
    assert study.texts == OWN_TEXTS
    assert "not texts: 'stress'" in study.notes[1]


def test_a_question_is_an_outcome_an_item_a_control_or_a_filter(table, saved):
    rows = answered(
        day=text,
        stress=often,
        q1=lambda n: n % 4,
        q2=lambda n: 3 - n % 4,
        age=lambda n: 20 + n,
        consent=lambda n: "yes" if n < 22 else "no",
    )
    data = table(HEADER, rows)
    study = fewdims.read(
        data, outcome="stress", scale="s=q1,-q2", control="age", only="consent=yes"
    )
    for each in (study, fewdims.read(data, plan=saved(study))):
        assert each.plan == study.plan
        assert each.texts == OWN_TEXTS[:22]
        assert each.outcomes[0].values[:4].tolist() == [0, 2, 4, 6]
        assert each.outcomes[1].values.tolist() == STRESS[:22]
        assert each.controls[0].values[:2].tolist() == [20, 21]
    assert "p1" not in saved(study).read_text()


@pytest.mark.parametrize(("key", "outcome"), [("stress", "stress"), ("Q0", "survey-likert Q0")])
def test_json_cells(table, saved, key, outcome):
    rows = []
    for n in PEOPLE:
        rows += [(f"p{n}", "html-keyboard-response", 900 + press, "j") for press in range(9)]
        rows.append((f"p{n}", "survey-text", 3000 + n, json.dumps({"Q0": text(n)})))
        rows.append((f"p{n}", "survey-likert", 4000 + n, json.dumps({key: STRESS[n]})))
    data = table("participant,trial_type,rt,response", rows)
    study = fewdims.read(data, outcome=outcome)
    assert study.texts == OWN_TEXTS == fewdims.read(data, plan=saved(study)).texts
    assert study.outcomes[0].values.tolist() == STRESS
    assert fewdims.read(data, only="trial_type=survey-text").texts == OWN_TEXTS


def test_one_new_person_is_read_in_the_same_way(table):
    assert fewdims.read(table(HEADER, answered(day=text, stress=often)[:2])).texts == OWN_TEXTS[:1]


def test_scores_with_one_row_a_question(table):
    texts = table("participant,text", [(f"p{n}", text(n)) for n in PEOPLE])
    scores = table("participant,item,value", answered(a=lambda n: n % 4, b=lambda n: n % 3)[::-1])
    (total,) = fewdims.read(texts, outcomes=scores, scale="s=a,b").outcomes
    assert total.values.tolist() == [n % 4 + n % 3 for n in PEOPLE]


def test_a_skipped_day_shifts_no_rating(table):
    rows = []
    for n in PEOPLE:
        rows.append((f"p{n}", "mon", "day", text(n, "Monday")))
        rows.append((f"p{n}", "tue", "day", text(n, "Tuesday")))
        rows.append((f"p{n}", "tue", "stress", STRESS[n]))
    data = table("participant,when,question,response", rows)
    study = fewdims.read(data, outcome="stress", repeated=True)
    assert study.texts[1] == [text(0, "Tuesday")]
    assert study.outcomes[0].values[1::2].tolist() == STRESS
    with pytest.raises(fewdims.InputError, match="one occasion"):
        fewdims.read(data.drop("when"), outcome="stress", repeated=True)


@pytest.mark.parametrize(
    "other", [lambda n: f"name{n}@example.org", lambda n: f"I am sad on {n % 4} days a week."]
)
def test_what_is_neither_prose_nor_a_rating_is_asked_about(table, advised, other):
    data = table(HEADER, answered(day=text, stress=often, other=other))
    assert advised(data, "which questions").texts == OWN_TEXTS
    assert advised(data, "which questions", 1).texts[0] == [text(0), other(0)]


def test_ratings_with_no_question_column(table, advised):
    data = table(HEADER, answered(day=text, stress=often)).drop("question")
    assert advised(data, "short answers").texts[0] == [text(0), ""]
    assert advised(data, "short answers", 1).texts[0] == [text(0), "Never"]


def test_stock_replies_in_a_chat_are_texts(table):
    rows = [(f"p{n}", text(n)) for n in PEOPLE]
    rows += [(f"p{n}", ["ok", "yes", "lol"][turn % 3]) for n in PEOPLE for turn in range(1 + n % 4)]
    assert fewdims.read(table("participant,text", rows)).texts[0] == [text(0), "ok"]


def test_partners_are_not_blended(table, advised):
    rows = [(*row, role) for role in "ab" for row in answered(day=text, stress=often)]
    data = table(f"{HEADER},role", rows[1:])
    assert advised(data, "whose", 1).texts == OWN_TEXTS


def test_a_plan_can_keep_the_rows_as_they_stand(table):
    data = table(HEADER, answered(day=text, stress=often))
    plan = replace(fewdims.Plan(), question_column="none", only={"question": ("day", "stress")})
    assert fewdims.read(data, plan=plan).texts[0] == [text(0), "Never"]


@pytest.mark.parametrize("seed", range(8))
def test_the_layout_changes_nothing(table, seed):
    chance = random.Random(seed)
    ratings = {f"q{k}": [chance.randint(1, 5) for _ in PEOPLE] for k in range(chance.randint(2, 9))}
    rows = answered(day=text, **{name: own.__getitem__ for name, own in ratings.items()})
    chance.shuffle(rows)
    study = fewdims.read(table(HEADER, rows), scale={"total": list(ratings)})
    for name, texts, total in zip(study.ids, study.texts, study.outcomes[0].values, strict=True):
        n = int(name[1:])
        assert (texts, total) == ([text(n)], sum(own[n] for own in ratings.values()))


def test_a_question_with_the_name_of_a_column(table, advised, saved):
    data = table(HEADER, answered(response=text, stress=often, name=lambda n: f"Name{n}"))
    study = advised(data, "which questions")
    assert study.plan.text_columns == ("response (question)",)
    assert fewdims.read(data, plan=saved(study)).texts == OWN_TEXTS


def test_days_with_nothing_to_tell_are_no_question(table):
    rows = []
    for n in PEOPLE:
        for day in range(6):
            event = (n * n + day // 2) % 3 > 0
            rows.append((f"p{n}", day, event, text(n, day) if event else "nothing", (n + day) % 7))
    study = fewdims.read(
        table("participant,day,event,text,mood", rows), outcome="mood", repeated=True
    )
    assert study.texts == [[row[3]] for row in rows]


def test_recipients_are_no_questions(table, saved):
    rows = [(f"p{n}", f"p{(n + 1) % 24}", text(n, turn)) for n in PEOPLE for turn in range(2)]
    rows += [(f"p{n}", "team", n % 5) for n in PEOPLE]
    study = fewdims.read(table("participant,to,text", rows), missing=[*"01234"])
    assert "p1" not in saved(study).read_text()


def test_a_day_and_a_beep_are_one_occasion(table):
    rows = [(f"p{n}", 0, 0, "age", 20 + n) for n in PEOPLE]
    for n, day, beep in product(PEOPLE, (1, 2), (1, 2)):
        if (n, day, beep) != (0, 1, 1):
            rows.append((f"p{n}", day, beep, "event", text(n, f"beep {day}{beep}")))
        if (n, day, beep) != (0, 2, 2):
            rows.append((f"p{n}", day, beep, "mood", f"{day}{beep}"))
    data = table("participant,day,beep,item,value", rows)
    study = fewdims.read(data, outcome="mood", control="age", repeated=True)
    paired = zip(study.texts, study.outcomes[0].values, study.controls[0].values, strict=True)
    scored = [(texts, mood, age) for texts, mood, age in paired if mood > 0]
    assert len(scored) == 24 * 4 - 2
    assert scored[0] == ([text(0, "beep 12")], 12, 20)
    assert all(texts[0].endswith(f"{mood:g}.") for texts, mood, _ in scored)
    with pytest.raises(fewdims.InputError, match="one occasion"):
        fewdims.read(data[24:].drop("day", "beep"), outcome="mood", repeated=True)


def test_the_id_is_no_cluster_of_a_diary(table):
    data = table("user_id,text,mood", [(n % 24, text(n), n % 5) for n in range(72)])
    with pytest.raises(fewdims.InputError, match="'user_id' names the people"):
        fewdims.read(data, outcome="mood", cluster="user_id", repeated=True)


def test_a_question_in_another_letter_case(table):
    rows = answered(day=text, stress=often)
    rows[-1] = (rows[-1][0], "Stress", rows[-1][2])
    assert fewdims.read(table(HEADER, rows), outcome="stress").outcomes[0].values.tolist() == STRESS
