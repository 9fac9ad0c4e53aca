"""Whose words a text is."""

import pytest

import fewdims

PEOPLE = range(24)


def own(n):
    return f"This is what number {n} said."


INTERVIEWS = {
    "asks": lambda n: [("x", f"And how are you, {n}?"), ("y", own(n))],
    "scripted": lambda n: [("x", "Please tell me about it."), ("y", own(n))],
    "alternates": lambda n: [("x", f"I see, {n}."), ("y", own(n)), ("x", f"Thanks to {n}.")],
    "named": lambda n: [("Therapist", f"I see, {n}."), ("y", own(n))],
    "numbered": lambda n: [(0, f"And how are you, {n}?"), (1, own(n))],
}


@pytest.mark.parametrize("kind", INTERVIEWS)
def test_whatever_the_column_is_called(table, advised, saved, kind):
    rows = [(f"p{n}", *turn) for n in PEOPLE for turn in INTERVIEWS[kind](n)]
    data = table("participant,v,text", rows)
    study = advised(data, "whose", 1)
    assert study.texts == [[own(n)] for n in PEOPLE]
    assert fewdims.read(data, plan=saved(study)).texts == study.texts
    assert len(advised(data, "whose", -1).texts[0]) == len(INTERVIEWS[kind](0))


@pytest.mark.parametrize("column", ["speaker", "v"])
def test_people_who_go_by_their_names(table, advised, saved, column):
    rows = []
    for n in PEOPLE:
        rows.append((f"p{n}", ["Dr Lee", "Dr Roy"][n % 2], "How are you?"))
        rows.append((f"p{n}", f"Name {n}", own(n)))
    data = table(f"participant,{column},text", rows)
    study = advised(data, "whose")
    assert study.texts == [[own(n)] for n in PEOPLE]
    assert "Lee" not in saved(study).read_text()


def test_speakers_are_not_the_people(table, advised):
    rows = [(f"k{n}", speaker, own(n)) for n in PEOPLE for speaker in "AB"]
    data = table("interview,speaker,text", rows)
    with pytest.raises(fewdims.InputError, match="take turns") as caught:
        fewdims.read(data)
    assert len(advised(data, "whose", id_column=caught.value.remedies[0].value).ids) == 24


def test_days_and_prompts_are_no_speakers(table):
    rows = [
        (f"p{n}", day, time, own(f"{n} {day} {time}"))
        for n in PEOPLE
        for day in range(3)
        for time in ("morning", "evening")
    ]
    assert len(fewdims.read(table("participant,v,time_of_day,text", rows)).texts[0]) == 6


def test_only_applies_to_each_table_with_the_column(table, saved):
    pairs = [(f"d{n}", role, n) for n in PEOPLE for role in ("seeker", "listener")]
    texts = table("pair,role,text", [(pair, role, f"{role}: {own(n)}") for pair, role, n in pairs])
    scores = table("pair,role,y", [(pair, role, n + len(role)) for pair, role, n in pairs])
    study = fewdims.read(texts, outcomes=scores, id_column="pair", only="role=seeker")
    assert study.outcomes[0].values.tolist() == [n + len("seeker") for n in PEOPLE]
    seekers = texts[::2].drop("role")
    again = fewdims.read(seekers, outcomes=scores, plan=saved(study))
    assert again.outcomes[0].values.tolist() == study.outcomes[0].values.tolist()
    with pytest.raises(fewdims.InputError, match="no column 'rol'"):
        fewdims.read(texts, outcomes=scores, id_column="pair", only="rol=seeker")
