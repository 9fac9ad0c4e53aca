import pickle

import pytest

import fewdims
from fewdims.cli.wording import as_option
from fewdims.web.wording import as_control, for_the_api


def test_each_interface_words_the_same_error(tmp_path):
    (tmp_path / "a.csv").write_text("Our $code,text\na,x\na,y\n")
    with pytest.raises(fewdims.InputError) as caught:
        fewdims.read(tmp_path / "a.csv")
    error = pickle.loads(pickle.dumps(caught.value))
    assert "give id_column='Our $code'" in str(error)
    assert "pass --id-column 'Our $code'" in error.worded(as_option)
    assert "mark “Our $code” alone as naming the people" in error.worded(as_control)
    assert [(r.field, r.value) for r in for_the_api(error).remedies] == [
        ("id_column", "Our $code"),
        ("id_column", "none"),
    ]


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "sav", "csv.gz"])
def test_no_library_speaks_to_the_user(tmp_path, kind):
    (path := tmp_path / f"a.{kind}").write_text("junk")
    with pytest.raises(
        fewdims.InputError, match=r": it is damaged, or not a \.\w+ file. Save or export it again.$"
    ):
        fewdims.read(path)
