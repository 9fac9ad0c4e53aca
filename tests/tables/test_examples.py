from dataclasses import astuple

import pytest

from fewdims.errors import InputError
from fewdims.library.reading import open_table
from fewdims.plan.model import Plan
from fewdims.tables.examples import read_examples


def test_a_partly_coded_file(tmp_path):
    (tmp_path / "e.csv").write_text("id,text,Code\n1,a,Work\n2,b,\n3,c,work \n4,d,Home\n5,e,NA\n")
    examples = read_examples(open_table(tmp_path / "e.csv"), Plan())
    assert astuple(examples)[:3] == (list("acd"), [0, 0, 1], ["Work", "Home"])
    (tmp_path / "e.csv").write_text("text,response\na,x\nb,y\n")
    assert read_examples(open_table(tmp_path / "e.csv"), Plan(), "response").texts == ["a", "b"]
    (tmp_path / "e.csv").write_text("text,label\na,x\n,y\n")
    with pytest.raises(InputError, match=r"row 3.*no text"):
        read_examples(open_table(tmp_path / "e.csv"), Plan())


def test_labels_are_single_and_numbers_are_one_class(tmp_path):
    (tmp_path / "e.csv").write_text("text,label\na,1\nb,2\nc,1.0\nd,2.0\n")
    assert read_examples(open_table(tmp_path / "e.csv"), Plan()).classes == ["1", "2"]
    (tmp_path / "e.csv").write_text("text,label\na,sleep\nb,work\nc,work; sleep\n")
    with pytest.raises(InputError, match=r"row 4.*several labels"):
        read_examples(open_table(tmp_path / "e.csv"), Plan())
