import csv
import gzip
import json
import re

import polars as pl
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st

import fewdims
from fewdims.errors import InputError
from fewdims.tables.source import Source
from fewdims.tables.table import read_table

ROWS = [("007", "No"), ("NA", 'She said "no", twice'), ("007", "Café; two\nlines"), ("b", "none")]
WANTED = {"007": ["No", "Café; two\nlines"], "NA": ['She said "no", twice'], "b": ["none"]}
FRAME = pl.DataFrame(ROWS, ["user_id", "message"], orient="row")


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    people = fewdims.read(path, **options)
    return dict(zip(people.ids, people.texts, strict=True))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


WRITERS = {
    "a.csv": FRAME.write_csv,
    "a.TSV": lambda path: FRAME.write_csv(path, separator="\t"),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.write_csv().encode())),
    "a.parquet": FRAME.write_parquet,
    "a.jsonl": FRAME.write_ndjson,
    "a.json": FRAME.write_json,
    "a.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "a.xlsx": lambda path: workbook(
        path, notes=[["Read me"], ["Soon"]], data=[["Study 1"], [], FRAME.columns, *ROWS]
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_people_in_order(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert list(read(tmp_path / name).items()) == list(WANTED.items())


@pytest.mark.parametrize(
    "content",
    [
        FRAME.write_csv(separator=";"),
        FRAME.write_csv(line_terminator="\r\n", include_bom=True),
        FRAME.write_csv().replace("\n", "\r"),
        FRAME.write_csv(separator="\t").encode("utf-16"),
        "My study, 2024\nExported,today\n\n" + FRAME.write_csv() + ",\n\n",
        FRAME.write_csv() + "Total,\n",
        "sep=;\n" + FRAME.write_csv(separator=";"),
        FRAME.rename({"user_id": " Participant ID", "message": "TEXT "}).write_csv(),
        FRAME.with_row_index("id").write_csv(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path / "a.csv", content) == WANTED


@given(
    st.lists(st.tuples(st.sampled_from(["1", "01", "x y", "N"]), st.text("ab \n\t\",;|'é"))),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives(tmp_path_factory, rows, separator):
    path, rows, wanted = tmp_path_factory.mktemp("t") / "a.csv", [*rows, ("z", "last")], {}
    # In a file of tabs, a quoted text whose lines look like rows is refused as ambiguous.
    assume(separator != "\t" or not any(re.search(r"\n.+\t.", text) for _, text in rows))
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    for name, text in rows:
        wanted.setdefault(name, []).append(text.strip())
    assert {name: [t.strip() for t in texts] for name, texts in read(path).items()} == wanted


def test_qualtrics(tmp_path):
    marks = [json.dumps({"ImportId": name}, separators=",:") for name in ("_recordId", "QID1")]
    marks += [json.dumps({"ImportId": f"QID{n}_TEXT"}, separators=",:") for n in (2, 3, 4)]
    head = [["ResponseId", "Q1", "Q2", "Q3", "Q4"], ["Response ID", "Agree?", "Day", "Week", "Age"]]
    body = [
        ["R_1", "Neither agree nor disagree", "Fine on the whole", "Long and dull", "twenty"],
        ["R_2", "Yes", "", "", "21"],
    ]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([*head, marks, *body])
    wanted = {"R_1": ["Fine on the whole", "Long and dull"], "R_2": ["", ""]}
    assert read(tmp_path / "a.csv") == wanted
    workbook(tmp_path / "a.xlsx", data=head + body)
    assert read(tmp_path / "a.xlsx", text_column=("q2", "Q3")) == wanted
    with pytest.raises(InputError, match=r"text_column=.*'Q3'"):
        read(tmp_path / "a.xlsx")


def test_stray_quotes_and_single_columns(tmp_path):
    content = 'id\ttext\na\t5" tall\nb\tfine\nc\t6" too\n'
    assert read(tmp_path / "a.tsv", content) == {"a": ['5" tall'], "b": ["fine"], "c": ['6" too']}
    content = 'text\nHello, you\n"Yes, me"\ntext\n'
    assert read(tmp_path / "b.csv", content) == {
        "1": ["Hello, you"],
        "2": ["Yes, me"],
        "3": ["text"],
    }


def test_numeric_ids_stay_as_typed(tmp_path):
    assert list(
        read(tmp_path / "a.jsonl", '{"id": 1.10, "text": "a"}\n{"id": 7, "text": "b"}')
    ) == [
        "1.10",
        "7",
    ]
    workbook(tmp_path / "a.xlsx", data=[["id", "text"], [7, "a"], [123456789012, "b"]])
    assert list(read(tmp_path / "a.xlsx")) == ["7", "123456789012"]


def test_folder(tmp_path):
    (tmp_path / "bo").mkdir()
    for name in ("al.TXT", "bo/1.txt", "bo/2.txt", "._al.txt", "notes.md"):
        (tmp_path / name).write_text(name)
    assert read(tmp_path) == {"al": ["al.TXT\n"], "bo": ["bo/1.txt\n", "bo/2.txt\n"]}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "id,text\na,one, two\n", "row 2.*quotation marks"),
        ("a.csv", 'id,text\na,"open\nb,lost\n', "row 2.*does not close"),
        ("a.csv", "id,text\na,x\n,y\n", "row 3.*id.*empty"),
        ("a.csv", b"id,text\na,\x81\x8d\n", "give encoding"),
        ("a.csv", "Proband,text\na,x\na,y\n", "id_column='Proband'"),
        ("a.csv", "id,text,clean_text\na,a b c,a b c\n", "not clear which columns"),
        ("a.csv", '"",who,text\n1,P7,x\n2,P7,y\n', "id_column='who'"),
        ("a.csv", "id,subject,essay\n1,Art,x\n2,Art,y\n", "could name the people"),
        ("a.csv", "id,Q1,comments\n1,My day was long and dull,late\n", "text_column=.*'Q1'"),
        ("a.csv", "id,score\na,1\n", "no column of texts"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "id,text\na,\n", "no text in 'text'"),
        ("a.csv", "", "empty"),
        ("a.docx", "x", "cannot be read"),
        *(
            (f"a.{kind}", "junk", f"a.{kind}")
            for kind in ["xlsx", "parquet", "sav", "npy", "jsonl", "csv.gz"]
        ),
    ],
)
def test_errors_name_the_cause(tmp_path, name, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path / name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,pre_phq,post_phq,Q1\na,1,NA,It was fine\nb,2,7,No comment\n"),
        ("a.csv", "id,story_condition,Q1\na,sad,It was fine\nb,sad,No comment\n"),
        ("a.csv", "pid,group_id,text\na,1,It was fine\nb,1,No comment\n"),
        ("a.csv", '"",text\na,It was fine\nb,No comment\n'),
        ("a.csv", "id,role,Q1\na,,It was fine\nb,participant,No comment\n"),
        ("a.csv", "PROLIFIC_PID,ResponseId,text\n,a,It was fine\n5f,b,No comment\n"),
        ("a.csv", "Respondent ID,Why?\n,Open-Ended Response\na,It was fine\nb,No comment\n"),
        ("a.jsonl", '{"id": "a", "posts": ["It was fine"]}\n{"id": "b", "posts": ["No comment"]}'),
    ],
)
def test_columns_that_only_look_right_are_passed_over(tmp_path, name, content):
    assert read(tmp_path / name, content) == {"a": ["It was fine"], "b": ["No comment"]}


def test_without_ids_an_empty_row_keeps_its_place(tmp_path):
    assert read(tmp_path / "a.csv", 'text\nA\n""\nB\n\n') == {"1": ["A"], "2": [""], "3": ["B"]}


@pytest.mark.parametrize("encoding", ["windows-1252", "latin-1", "macroman"])
def test_a_named_encoding(tmp_path, encoding):
    assert read(tmp_path / "a.csv", FRAME.write_csv().encode(encoding), encoding=encoding) == WANTED


def test_the_answer_none_is_not_the_id_column_none(tmp_path):
    found = read(tmp_path / "a.csv", "text,label\nA,x\nNo reply,None\nB,y\n", id_column="none")
    assert found == {"1": ["A"], "2": ["No reply"], "3": ["B"]}


def test_repeated_names_become_distinct(tmp_path):
    (tmp_path / "t.csv").write_text("id,text,y (5),y,y\n1,a,2,3,4\n")
    assert read_table(Source(tmp_path / "t.csv")).columns[2:] == ["y (5)", "y", "y (5) (5)"]
