import numpy as np
import polars as pl
import pytest

from fewdims.errors import InputError
from fewdims.tables.outcomes import read_outcomes
from fewdims.tables.source import Source

IDS = [f"{i:03}" for i in range(40)]


def read(folder, columns, ids=IDS, **options):
    pl.DataFrame({"ID": IDS} | columns).reverse().write_csv(folder / "o.csv", separator=";")
    return read_outcomes(Source(folder / "o.csv"), ids, [True] * len(ids), **options)


def test_kinds_and_gaps(tmp_path):
    result = read(
        tmp_path,
        {
            "score": ["NA", "", "-99", *(f"{i},5" for i in range(3, 40))],
            "sex": ["Male", "female", "male. ", "FEMALE"] * 10,
            "site": ["1", "2", "3", "3"] * 10,
            "flag": ["0", "1.0", "1", "0"] * 10,
            "note": [f"note {i}" for i in range(40)],
            "same": ["1"] * 40,
        },
        categorical=["Site"],
        missing=["-99"],
    )
    score, sex, site, flag = result.outcomes
    assert [o.metric for o in result.outcomes] == ["r", "auc", "f1", "auc"]
    np.testing.assert_array_equal(score.values[:5], [np.nan, np.nan, np.nan, 3.5, 4.5])
    assert (sex.classes, list(sex.values[:4])) == (("female", "Male"), [1, 0, 1, 0])
    assert (site.classes, list(flag.values[:4])) == (("1", "2", "3"), [0, 1, 1, 0])
    assert [note.split()[0] for note in result.notes[1:]] == ["'note'", "'same'"]


def test_partial_matches_are_counted(tmp_path):
    result = read(tmp_path, {"y": list(range(40))}, ["x", *IDS[10:]])
    assert "30 people have both" in result.notes[0]
    assert "1 have only texts and 10 only outcomes" in result.notes[0]
    np.testing.assert_array_equal(result.outcomes[0].values, [np.nan, *range(10, 40)])


@pytest.mark.parametrize(
    ("columns", "ids", "words"),
    [
        ({"y": ["refused", *map(str, range(39))]}, IDS, 'row 41.*--missing "refused"'),
        ({"y": [f"{i + 1},000" for i in range(40)]}, IDS, "decimals or thousands"),
        ({"y": ["900", *(f"{i + 1}.500" for i in range(39))]}, IDS, "decimals or thousands"),
        ({"y": range(40)}, [str(i) for i in range(40)], "only 0 of its ids"),
        ({"ID": ["000", *IDS[:39]], "y": range(40)}, IDS, "'000' is on several rows"),
    ],
)
def test_refusals(tmp_path, columns, ids, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, columns, ids)
