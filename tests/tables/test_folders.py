import io
import unicodedata
import warnings
import zipfile

import pytest

import fewdims
from fewdims import InputError
from fewdims.errors import TooLargeError
from fewdims.tables.source import Source
from fewdims.tables.table import read_table


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files:
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture(params=["folder", "zip"])
def place(request, tmp_path):
    def write(files):
        if request.param == "zip":
            (tmp_path / "a.zip").write_bytes(zipped(files.items()))
            return tmp_path / "a.zip"
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")
        return tmp_path

    return write


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        ("participant,text,\nk1,A,\n,B,\n", "text,participant,rt\nC,k2,5\n", ["k1", "k2"]),
        ("trial,text\n1,A\n2,B\n", "trial,text\n1,C\n", ["anna", "bo"]),
        ("participant,text\n,A\n,B\n", "participant,text\n,C\n", ["anna", "bo"]),
        ("participant,text\nx,A\nx,B\n", "participant,text\nx,C\n", ["anna", "bo"]),
        ("id,text\n1,A\n2,B\n", "id,text\n1,C\n", ["anna", "bo"]),
        ("file,text\ncat.png,A\ndog.png,B\n", "file,text\ncat.png,C\n", ["anna", "bo"]),
    ],
)
def test_one_table_each(place, first, second, ids):
    study = fewdims.read(place({"anna.csv": first, "bo.csv": second}))
    assert study.ids == ids
    assert study.texts == [["A", "B"], ["C"]]


def test_waves_of_many_people(place):
    wave = "participant,text\n" + "".join(f"p{n},Hello\n" for n in range(8))
    assert len(fewdims.read(place({"wave1.csv": wave, "wave2.csv": wave})).ids) == 8


def test_tables_that_are_not_alike(place):
    with pytest.raises(InputError, match="different columns"):
        fewdims.read(place({"texts.csv": "id,text\na,Hi\n", "scores.csv": "id,stress\na,1\n"}))


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "text\nHi\n", "b.csv": "text\nHo\n", "c.csv": ""},
        {"a.txt": "Hi", "b.txt": "Ho", "c.md": "Hm"},
        {"a.txt": "Hi", "b.txt": "Ho", "d.txt": "Ha", "c.csv": "id,y\na,1\n"},
    ],
)
def test_no_file_is_skipped_in_silence(place, files):
    study = fewdims.read(place(files))
    assert study.ids[:2] == ["a", "b"]
    assert "Not read" in study.notes[1]
    assert "'c." in study.notes[1]


@pytest.mark.parametrize("name", [unicodedata.normalize("NFD", "José").encode(), b"Jos\x82"])
def test_names_in_zips_from_a_mac_and_from_windows(tmp_path, name):
    stand_in = "N" * len(name)  # Python would flag any other name as UTF-8, which neither does
    files = [(f"all/{stand_in}.txt", "Hola"), ("all/Ann.txt", "Hi")]
    files.append((f"__MACOSX/all/._{stand_in}.txt", "junk"))
    (tmp_path / "a.zip").write_bytes(zipped(files).replace(stand_in.encode(), name))
    study = fewdims.read(tmp_path / "a.zip")
    assert study.ids == ["Ann", "José"]
    assert len(study.notes) == 1


def test_two_files_of_one_name_in_a_zip(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        (tmp_path / "a.zip").write_bytes(zipped([("a.txt", "Hi"), ("a.txt", "Ho")]))
    with pytest.raises(InputError, match="two files called"):
        fewdims.read(tmp_path / "a.zip")


def test_documents_in_a_zip_count_towards_the_limit_unpacked(tmp_path):
    document = zipped([("word/document.xml", " " * 600_000)])
    (tmp_path / "a.zip").write_bytes(zipped([("a.docx", document), ("b.docx", document)]))
    with pytest.raises(TooLargeError):
        read_table(Source(tmp_path / "a.zip", max_bytes=10**6))
