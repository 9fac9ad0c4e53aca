"""Files in the shapes that researchers really have. Each is built here, and model-written."""

import zipfile

import docx
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

import fewdims
from fewdims import InputError

TEXTS = [f"I wrote this on day {n}." for n in range(24)]
QUALTRICS = "StartDate,Status,Progress,Finished,ResponseId,Q1,Q2"
LABELS = "Start Date,Response Type,Progress,Finished,Response ID,Mood,Your week"


def lines(header, row, count=24):
    return "\n".join([header, *(row(n) for n in range(count))]) + "\n"


def response(n, mood=None, status=0, more=""):
    return f"2026-01-05,{status},100,1,R_{n},{mood or n % 7},{TEXTS[n % 24]}{more}"


@pytest.fixture
def read(tmp_path):
    def run(content, name="a.csv", outcomes=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        if outcomes:
            (tmp_path / "o.csv").write_text(outcomes)
        return fewdims.read(tmp_path / name, outcomes=outcomes and tmp_path / "o.csv", **options)

    return run


PEOPLE = {
    "id last": lines("text,mood,ppt", lambda n: f"{TEXTS[n // 3]},1,k{n // 3}", 72),
    "placeholder": lines(
        f"{QUALTRICS},PROLIFIC_PID",
        lambda n: response(n, more=f",a{n}" if n % 8 else ",{{%PROLIFIC_PID%}}"),
    ),
    "gap": lines(
        f"{QUALTRICS},PROLIFIC_PID", lambda n: response(n, more=f",a{n % 20}" if n % 8 else ",")
    ),
    "previews": lines(
        f"{QUALTRICS}\n{LABELS}",
        lambda n: response(n, status="Survey Preview" * (n > 23) or "IP Address"),
        27,
    ),
    "older": lines(
        "ResponseID,Q2\nResponseID,Week\n{'ImportId': 'r'},{'ImportId': 'QID2-TEXT'}",
        lambda n: f"R_{n},{TEXTS[n]}",
    ),
    "spaced": lines(f"{QUALTRICS}\n,,,,,,\n{LABELS}\n", response),
    "spaced older": lines(
        "ResponseID,Q2\n\nResponseID,Week\n\n{'ImportId': 'r'},{'ImportId': 'QID2-TEXT'}",
        lambda n: f"R_{n},{TEXTS[n]}",
    ),
    "german": lines(
        f"{QUALTRICS}\nStart,Typ,Fortschritt,Fertig,Antwort-ID,Stimmung,Woche", response
    ),
    "dates first": lines(
        ",when,text", lambda n: f"{n + 1},2026-01-05 10:{n // 2:02}:00,{TEXTS[n]}"
    ),
    "doc_id": lines("doc_id,text,year", lambda n: f"p{n},{TEXTS[n]},2000"),
    "forms": lines("Timestamp,Your week", lambda n: f"2026/01/05 10:{n:02}:00 AM EST,{TEXTS[n]}"),
    "windows": lines("id,text", lambda n: f"p{n},I’m at the café").encode("cp1252"),
    "unquoted tabs": lines("id\ttext", lambda n: f'p{n}\t"Fine" is what I said.'),
}


@pytest.mark.parametrize("name", PEOPLE)
def test_who_is_a_person(read, name):
    study = read(PEOPLE[name])
    assert len(study.ids) == 24
    assert study.texts[0][0] in (TEXTS[0], "I’m at the café", '"Fine" is what I said.')


@pytest.mark.parametrize(
    ("content", "options", "words", "people"),
    [
        (lines("text,who_is_it", lambda n: f"{TEXTS[n // 3]},k{n // 3}", 72), {}, "who_is_it", 24),
        (lines("id,speaker,text", lambda n: f"p{n // 2},{'ab'[n % 2]},Hello", 48), {}, "whose", 24),
        (
            lines("id,text", lambda n: f"{n if n > 2 else 'NA'},Hello"),
            {},
            "id in 'id' is missing",
            21,
        ),
        (lines("author,text", lambda n: f"{n if n > 2 else '[deleted]'},Hi"), {}, "missing", 21),
        (
            lines("id,text,age", lambda n: f"p{n},Hi,{20 + n if n else 1987}"),
            {"outcome": "age"},
            "row 2.*1987",
            24,
        ),
        (
            lines("id,text,m", lambda n: f"p{n},Hi,{1 + n % 5 if n else 9}"),
            {"outcome": "m"},
            "row 2.*9",
            24,
        ),
        (
            lines("id,text,m", lambda n: f"p{n},Hi,{1 + n % 5 if n else -1}"),
            {"outcome": "m"},
            "row 2.*-1",
            24,
        ),
        (
            lines("id,text,s", lambda n: f"p{n},Hi,{n % 2 if n > 5 else -99}", 36),
            {"outcome": "s", "categorical": "s"},
            "-99",
            36,
        ),
        (
            lines("id,text,d", lambda n: f"p{n // 2},Hi,{n % 7}", 48),
            {"outcome": "d"},
            "several rows",
            48,
        ),
    ],
    ids=range(9),
)
def test_doubts_stop_and_the_advice_works(read, content, options, words, people):
    with pytest.raises(InputError, match=words) as caught:
        read(content, **options)
    remedy = caught.value.remedies[0]
    assert len(read(content, **options, **{remedy.setting: remedy.value}).ids) == people


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (lines("id,text", lambda n: f"1.2345{n % 3}E+17,Hello"), {}, "rounded"),
        ('id\ttext\np1\t"I am fine\np2\tAll well\np3\tIt is 15"\n', {}, "quotation mark"),
        (
            lines(QUALTRICS, lambda n: response(n, ["1", '"1,2"', "4"][n % 3])),
            {"outcome": "Q1"},
            "ticked",
        ),
        (lines("id,text,copy", lambda n: f"{n},Hello,{n}"), {"outcome": "copy"}, "copy of the id"),
    ],
    ids=range(4),
)
def test_refusals(read, content, options, words):
    with pytest.raises(InputError, match=words):
        read(content, **options)


def test_non_answers_are_no_texts(read):
    cells = ["NA", "n/a", "NULL", "\\N", "-99", ".", "[deleted]", "skip", "No", "nothing", "None"]
    content = lines("id,text", lambda n: f"p{n},{cells[n]}", len(cells))
    study = read(content, missing=["skip", "nothing"])
    assert study.usable.tolist() == [False] * 8 + [True] * 3
    assert "texts that only say -99 (1)" in study.shareable_notes[0]
    assert read(content, real="NA").usable[0]


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["1 - Not at all", "2", "3", "4 - Very much"], [1, 2, 3, 4]),
        (["Often", "never", "Always", "Rarely"], [4, 1, 5, 2]),
        (["Agree", "Strongly disagree", "Neutral", "Disagree"], [4, 1, 3, 2]),
        (['"1,5"', "2", '"2,5"', "3"], [1.5, 2, 2.5, 3]),
    ],
)
def test_scales(read, cells, wanted):
    (outcome,) = read(lines(QUALTRICS, lambda n: response(n, cells[n % 4])), outcome="Q1").outcomes
    assert (outcome.values[:4].tolist(), outcome.classes) == (wanted, ())


def test_a_code_in_one_column_is_a_score_in_another(read):
    content = lines("id,text,mood,phq", lambda n: f"p{n},Hi,{1 + n % 5 if n else 9},{n}")
    study = read(content, outcome=["mood", "phq"], missing="mood=9")
    assert [outcome.people for outcome in study.outcomes] == [23, 24]


def test_a_blank_is_no_second_value(read):
    content = lines(
        "record_id,diary_text,phq",
        lambda n: f"{n // 2},,{n}" if n % 2 else f"{n // 2},{TEXTS[n // 2]},",
        48,
    )
    assert read(content, outcome="phq").outcomes[0].values[:2].tolist() == [1, 3]


def test_a_grid_of_surveymonkey(read):
    header = "Respondent ID,Week,Rate each,,\n,Open-Ended Response,Happy,Sad,Calm"
    content = lines(header, lambda n: f"{n + 100},{TEXTS[n]},{n % 5},{n % 4},{n % 3}")
    assert len(read(content, outcome=["Happy", "Sad", "Calm"]).outcomes) == 3


@pytest.mark.parametrize(
    ("header", "ours", "theirs"), [("", "{}", "{}"), ("id", "{}", "{}.0"), ("id", "p{}", "P{}.txt")]
)
def test_ids_that_programs_write_differently(read, header, ours, theirs):
    texts = lines(f"{header},text", lambda n: f"{ours.format(n + 1)},Hi")
    scores = lines(f"{header},y", lambda n: f"{theirs.format(24 - n)},{(24 - n) * 2}")
    assert read(texts, outcomes=scores).outcomes[0].values.tolist() == list(range(2, 50, 2))


def test_unmatched_ids_are_listed_but_never_shared(read):
    study = read(
        lines("id,text", lambda n: f"anna{n},Hi"),
        outcomes=lines("id,y,z", lambda n: f"anna{n % 24 + 1},{n % 24},{n}", 25),
    )
    assert "Only texts: 'anna0'." in study.notes
    assert "anna" not in " ".join(study.shareable_notes)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_of_spss_and_stata(tmp_path, write):
    frame = pl.DataFrame({"id": range(24), "text": TEXTS, "mood": [9, 1, 2, 3, 4, 5, 1, 2] * 3})
    path = tmp_path / f"a.{write.__name__[-3:]}"
    write(
        frame, path, variable_value_labels={"mood": {1: "very bad", 5: "very good", 9: "Refused"}}
    )
    (mood,) = fewdims.read(path, outcome="mood").outcomes
    assert (mood.people, mood.metric) == (21, "r")


def test_folders_documents_and_zips(tmp_path):
    for n in range(12):
        (folder := tmp_path / "all" / ("patients", "control")[n % 2]).mkdir(
            parents=True, exist_ok=True
        )
        document = docx.Document()
        document.add_table(1, 1).cell(0, 0).text = TEXTS[n]
        document.save(folder / f"p{n}.docx")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for path in tmp_path.glob("all/*/*"):
            archive.write(path, path.relative_to(tmp_path))
    for data in (tmp_path / "all", tmp_path / "a.zip"):
        with pytest.raises(InputError, match="a person or a group"):
            fewdims.read(data)
        assert sorted(fewdims.read(data, id_column="file").texts) == sorted([t] for t in TEXTS[:12])
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("survey.csv", PEOPLE["german"])
    assert len(fewdims.read(tmp_path / "b.zip").ids) == 24


def test_a_stray_cell_in_another_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *TEXTS])
        (notes := book.add_worksheet()).write("A1", "notes")
        notes.write("XFD1048576", "x")
    assert len(fewdims.read(tmp_path / "a.xlsx").ids) == 24


def test_half_an_emoji(read):
    study = read('{"id": "a", "text": "Good \\ud83d"}\n', "a.jsonl")
    first, second = fewdims.Embedder().transform([study.texts[0], "Good \ud83d"])
    assert (first == second).all()


def test_r_texts_output_here_and_over_http(tmp_path, people, site):
    frame = pl.DataFrame(people(130), [f"Dim{n + 1}_texts" for n in range(768)])
    frame.insert_column(0, pl.Series("id_texts", [n % 100 + 1 for n in range(130)]))
    frame.with_row_index("", 1).write_csv(tmp_path / "r.csv")
    assert fewdims.read(tmp_path / "r.csv").ids[-1] == "130"
    answer = site.post(
        "/api/v1/reduce?domain=personality", content=(tmp_path / "r.csv").read_bytes()
    )
    assert len(answer.json().get("features", ())) == 130, answer.text


def test_no_real_outcome_stops_without_cause(shared):
    for path in shared.glob("data/*/*/outcomes.csv"):
        scores = pl.read_csv(path, infer_schema=False)
        study = fewdims.read(scores.select("user_id", text=pl.lit("Hello")), outcomes=path)
        assert len(study.outcomes) == scores.width - 1, path
