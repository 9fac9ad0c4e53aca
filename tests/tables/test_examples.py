from dataclasses import astuple

import pytest

from fewdims.errors import InputError
from fewdims.library.reading import open_table
from fewdims.tables.examples import read_examples


def test_a_partly_coded_file(tmp_path):
    (tmp_path / "e.csv").write_text("id,text,Code\n1,a,Work\n2,b,\n3,c,work \n4,d,NA\n")
    examples = read_examples(open_table(tmp_path / "e.csv"))
    assert astuple(examples)[:3] == (list("acd"), [0, 0, 1], ["Work", "NA"])
    (tmp_path / "e.csv").write_text("text,response\na,x\nb,y\n")
    assert read_examples(open_table(tmp_path / "e.csv"), (), "response").texts == ["a", "b"]
    (tmp_path / "e.csv").write_text("text,label\na,x\n,y\n")
    with pytest.raises(InputError, match=r"row 3.*no text"):
        read_examples(open_table(tmp_path / "e.csv"))
