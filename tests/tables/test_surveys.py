import pytest

import fewdims
from fewdims.errors import InputError
from fewdims.tables import survey_tools
from fewdims.tables.selection import kept_rows
from fewdims.tables.source import Source
from fewdims.tables.survey_tools.tool import Heading, NonResponses, SurveyTool
from fewdims.tables.table import read_table

QUALTRICS = "Status,Progress,Finished,DistributionChannel,Q1"


@pytest.fixture
def table(tmp_path):
    def read(*lines):
        path = tmp_path / "survey.csv"
        path.write_text("\n".join(lines), "utf-8")
        return read_table(Source(path))

    return read


def test_either_mark_of_a_preview_leaves_it_out(table):
    rows = ["0,100,1,anonymous,a", "1,100,1,anonymous,b", "0,100,1,Preview,c"]
    kept = kept_rows(table(QUALTRICS, *rows))
    assert kept.frame["Q1"].to_list() == ["a"]
    assert kept.left_out == {"previews and tests of the survey": 2}


def test_nothing_but_previews(table):
    with pytest.raises(InputError, match="nothing but previews"):
        kept_rows(table(QUALTRICS, "1,100,1,preview,a"))


def test_a_status_of_the_study_marks_no_previews(table):
    kept = kept_rows(table("id,status,text", "a,1,Hello", "b,2,Goodbye"))
    assert len(kept.frame) == 2
    assert not kept.left_out


class MadeUpTool(SurveyTool):
    records = frozenset({"build", "browser", "screen", "mode"})
    non_responses = (NonResponses("pilot runs", {"mode": ["pilot"]}),)

    def heading_under(self, columns, rows):
        if rows and rows[0][0] == "#labels":
            return Heading(columns, wording=rows[0], height=2, free_text=("Q1",))
        return None


@pytest.fixture
def made_up_tool():
    tool = MadeUpTool()
    survey_tools.TOOLS.append(tool)
    yield
    survey_tools.TOOLS.remove(tool)


def test_a_new_tool_needs_only_its_adapter(table, made_up_tool):
    rows = ["#labels,,,,Your week", "7,x,y,pilot,a", "7,x,y,live,b"]
    kept = kept_rows(table("Build,Browser,Screen,Mode,Q1", *rows))
    assert kept.header.free_text == ("Q1",)
    assert kept.frame["Q1"].to_list() == ["b"]
    assert kept.left_out == {"pilot runs": 1}
    assert survey_tools.survey_records(kept.columns) == ["Build", "Browser", "Screen", "Mode"]


@pytest.mark.parametrize(
    ("own", "others"),
    [
        ("StartDate,Status,Progress,Finished,RecipientEmail", "ResponseId,Q1,status"),
        ("Collector ID,Start Date", "Respondent ID,Your week"),
        ("Event Index", "Participant Private ID,Response"),
        ("submitdate,lastpage,startlanguage,seed", "id,Q1"),
        ("trial_type,trial_index,time_elapsed", "rt,response"),
        ("date,expName,psychopyVersion", "participant,textbox.text"),
        ("", "id,date,status,progress,seed,text"),
    ],
)
def test_the_header_names_the_tools_own_columns(table, own, others):
    header = f"{own},{others}".lstrip(",")
    row = ",".join("1" for _ in header.split(","))
    assert ",".join(table(header, row).header.bookkeeping) == own


def test_old_qualtrics_exports_name_their_records_in_the_second_row(table):
    labels = "ResponseID,ResponseSet,Status,StartDate,Finished,Your week"
    import_ids = ",".join(["{'ImportId': 'x'}"] * 6)
    read = table("V1,V2,V7,V8,V10,Q1", labels, import_ids, "R_1,Default,0,2016,1,Fine")
    assert read.header.bookkeeping == ("V2", "V7", "V8", "V10")


IN_NUMBERS = ["0,1", "16,1", "0,0", "8,0", "9,1", "12,1", "17,1", "1,0"]
IN_WORDS = [
    *("IP Address,True", "Offline,TRUE", "IP Address,False", "Spam,False"),
    *("Survey Preview Spam,True", "Imported Spam,True", "Offline Survey Preview,True"),
    "Survey Preview,False",
]


@pytest.mark.parametrize("marks", [IN_NUMBERS, IN_WORDS])
def test_each_kind_of_non_response_has_its_own_name(table, marks):
    rows = [f"{mark},50,anonymous,{number}" for number, mark in enumerate(marks)]
    export = table("Status,Finished,Progress,DistributionChannel,Q1", *rows)
    kept = kept_rows(export)
    assert kept.frame["Q1"].to_list() == ["0", "1"]
    assert kept.left_out == {
        "spam": 3,
        "offline previews": 1,
        "previews and tests of the survey": 1,
        "unfinished responses": 1,
    }
    with_unfinished = kept_rows(export, {"finished": ["True", "False", "1", "0"]})
    assert with_unfinished.frame["Q1"].to_list() == ["0", "1", "2"]


def test_nothing_but_unfinished_responses(table):
    export = table(f"ResponseId,{QUALTRICS}", "R_1,0,40,False,anonymous,I was half way through.")
    with pytest.raises(InputError, match="nothing but unfinished") as caught:
        fewdims.read(export)
    assert fewdims.read(export, only=caught.value.remedies[0].value).ids == ["R_1"]


@pytest.mark.parametrize("end", ["END OF FILE", "END OF FILE,,,"])
def test_gorilla(table, end):
    header = "Event Index,Participant Public ID,Participant Private ID,Response"
    study = fewdims.read(table(header, "1,,7001,a", "2,,7001,b", end, "1,,7002,END OF FILE", end))
    assert study.ids == ["7001", "7002"]
    assert study.texts == [["a", "b"], ["END OF FILE"]]
