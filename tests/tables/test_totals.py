"""Cells that are not the scores they seem to be."""

import random

import pytest

import fewdims

HEADER = "id,text,a,b,c,d,total"


def rows(seed, code, combine=sum):
    chance = random.Random(seed)
    found = []
    for n in range(40):
        items = [chance.randint(0, 3) for _ in range(4)]
        if n < 3:
            items[n] = code
        found.append((f"p{n}", "Hello", *items, combine(items)))
    return found


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("code", "combine"), [(-99, sum), (99, sum), (999, sum), (-99, lambda items: sum(items) / 4)]
)
def test_a_code_that_was_summed_in(table, advised, seed, code, combine):
    given = rows(seed, code, combine)
    study = advised(table(HEADER, given), "summed", outcome="total", missing=code)
    assert study.outcomes[0].people == 37


def test_without_the_items(table, advised):
    data = table(HEADER, rows(0, -99)).select("id", "text", "total")
    assert advised(data, "summed", outcome="total", missing=-99).outcomes[0].people == 37
    assert advised(data, "summed", 1, outcome="total", missing=-99).outcomes[0].people == 40


def test_sound_totals_and_negative_scores_pass(table):
    for combine in (lambda items: sum(item for item in items if item > 0), lambda own: own[3] - 2):
        study = fewdims.read(table(HEADER, rows(0, -99, combine)), outcome="total", missing=-99)
        assert study.outcomes[0].people == 40


def test_what_prolific_withholds(table):
    cells = ["Female", "Male", "CONSENT_REVOKED", "DATA_EXPIRED"]
    data = table("id,text,Sex", [(f"p{n}", "Hello", cells[n % 4]) for n in range(48)])
    assert fewdims.read(data, outcome="Sex").outcomes[0].classes == ("Female", "Male")
