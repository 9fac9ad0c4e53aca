import polars as pl
import pyreadstat
import pytest
import xlsxwriter

import fewdims
from fewdims import InputError


@pytest.mark.parametrize(
    "text",
    [
        "==========\nParticipant 1\n\nIt rained. I read.\nThen I slept.\n",
        "Essay 1\nIt rained, and I read.\nThen I slept.\n\nEssay 2\nI ran.\n",
        "It rained, so I read.\nThen, at last, I slept.\nI ran.\n",
        "Interviewer: How are you?\nParticipant: Fine.\n",
    ],
)
def test_a_document_is_no_table(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match="a document, not a table"):
        fewdims.read(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("text\nIt rained, and I read.\nI ran.\n", {}),
        ("Your week\nIt rained, and I read.\nI ran.\n", {"text_column": "Your week"}),
        ("Woche\tAlter\nIt rained all day.\t20.5\nI ran and ran.\t31\n", {}),
    ],
)
def test_a_table_may_still_be_a_txt_file(tmp_path, text, options):
    (tmp_path / "a.txt").write_text(text)
    assert len(fewdims.read(tmp_path / "a.txt", **options).ids) == 2


@pytest.mark.parametrize("names_the_file_again", [True, False])
def test_outcomes_on_another_sheet(tmp_path, names_the_file_again):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for name, first in (("baseline", 0), ("followup", 30)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["id", "text", "stress"])
            for n in range(24):
                sheet.write_row(n + 1, 0, [f"p{n}", name, first + n])
    outcomes = path if names_the_file_again else None
    study = fewdims.read(
        path, sheet="baseline", outcomes=outcomes, outcomes_sheet="followup", outcome="stress"
    )
    assert study.texts[0] == ["baseline"]
    assert study.outcomes[0].values[0] == 30


@pytest.mark.parametrize(
    "labels",
    [
        ["Strongly disagree", "Disagree", "Agree", "Strongly agree"],
        ["Poor", "Fair", "Good", "Excellent"],
        ["Not at all like me", "A little like me", "Mostly like me", "Very much like me"],
    ],
)
def test_a_rating_that_spss_calls_nominal(tmp_path, labels):
    frame = pl.DataFrame({"id": range(24), "text": "Hello", "mood": [1, 2, 3, 4] * 6})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={"mood": dict(enumerate(labels, 1))},
        variable_measure={"mood": "nominal"},
    )
    (mood,) = fewdims.read(tmp_path / "a.sav", outcome="mood").outcomes
    assert mood.metric == "r"
    assert mood.values[:4].tolist() == [1, 2, 3, 4]
