import polars as pl
import pytest

from fewdims.library.reading import open_table
from fewdims.tables.blocks import find_blocks, labels_in, split_wording

RATINGS = ["Often", "Never", "often", ""] * 10


def blocks(columns):
    table = open_table(pl.DataFrame(columns))
    return {block.name: list(block.items) for block in find_blocks(table, table.columns)}


@pytest.mark.parametrize(
    ("stem", "names"),
    [
        ("Q6", ["Q6_1", "Q6_2", "Q6_10"]),
        ("phq", ["phq1", "phq2r", "phq13"]),
        ("G01Q02", ["G01Q02[SQ001]", "G01Q02[SQ002]", "G01Q02[SQ003]"]),
        ("How often?", ["How often? [Sad]", "How often? [Calm]", "How often? [Tense]"]),
    ],
)
def test_items_are_found_by_their_stem(stem, names):
    assert blocks(dict.fromkeys([*names, "age_1", "age_2"], RATINGS)) == {stem: names}


def test_other_questions_of_the_same_stem_are_no_items():
    columns = {"Q1": [f"My day, number {n}" for n in range(40)], "Q2": range(40)}
    assert blocks(columns | dict.fromkeys(["Q3", "Q4", "Q5"], RATINGS)) == {"Q": ["Q3", "Q4", "Q5"]}


def test_each_item_keeps_its_own_sentence():
    wordings = ["How often? - I felt low", "How often? - I felt hopeful"]
    assert split_wording(wordings) == ("How often?", ["I felt low", "I felt hopeful"])


def test_people_s_own_words_are_not_listed_as_labels():
    table = open_table(pl.DataFrame({"a": RATINGS, "b": [f"day {n}" for n in range(40)]}))
    assert (labels_in(table, ["a"]), labels_in(table, ["b"])) == (["Never", "Often"], [])
