import pytest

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
    non_responses = NonResponses("pilot runs", {"mode": ["pilot"]})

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
