import numpy as np
import polars as pl
import pyreadstat
import pytest

import fewdims
from fewdims.errors import InputError

IDS = [f"{i:03}" for i in range(40)]


def people(ids, id_column="who"):
    return fewdims.read(
        pl.DataFrame({"text": ["a"] * len(ids), id_column or "x": ids}),
        id_column=id_column or "none",
    )


def read(folder, columns, ids=IDS, **options):
    pl.DataFrame({"ID": IDS} | columns).reverse().write_csv(folder / "o.csv", separator=";")
    return fewdims.read(people(ids), outcomes=folder / "o.csv", **options)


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
    assert [note.split()[0] for note in result.notes if "is left out" in note] == [
        "'note'",
        "'same'",
    ]


def test_partial_matches_are_counted(tmp_path):
    result = read(tmp_path, {"y": np.arange(40) / 2}, ["x", *IDS[10:]])
    assert "30 people have both" in result.shareable_notes[0]
    assert "1 have only texts and 10 only outcomes" in result.shareable_notes[0]
    np.testing.assert_array_equal(result.outcomes[0].values, [np.nan, *np.arange(10, 40) / 2])


@pytest.mark.parametrize(
    ("columns", "ids", "words"),
    [
        ({"y": ["absent", *map(str, range(39))]}, IDS, "row 41.*missing=.'absent'"),
        ({"y": [f"{i + 1},000" for i in range(40)]}, IDS, "decimals or thousands"),
        ({"y": ["900", *(f"{i + 1}.500" for i in range(39))]}, IDS, "decimals or thousands"),
        ({"y": range(40)}, [str(i) for i in range(40)], "only 0 of its ids.*leading zeros"),
        ({"ID": ["000", *IDS[:39]], "y": range(40)}, IDS, "different values on several rows"),
    ],
)
def test_refusals(tmp_path, columns, ids, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, columns, ids)


@pytest.mark.parametrize(
    ("header", "texts_id", "flag", "result"),
    [
        ("who", "who", None, "by id"),
        ("", "who", None, "by id"),
        ("code", "who", None, "no id column was found"),
        ("SubID", "who", None, "by id"),
        ("LoginID", "who", None, "outcomes_id_column='LoginID'"),
        ("id", None, None, "the texts have none"),
        ("id", None, "none", "in order"),
        ("score", None, None, "in order"),
    ],
)
def test_rows_are_paired_in_order_only_without_ids(tmp_path, header, texts_id, flag, result):
    (tmp_path / "o.csv").write_text(
        f"{header},y\n" + "".join(f"{n},{n}.5\n" for n in range(30, 0, -1))
    )
    source = {"outcomes": tmp_path / "o.csv", "outcomes_id_column": flag, "outcome": "y"}
    numbers, wanted = list(range(1, 31)), people([str(n) for n in range(1, 31)], texts_id)
    if result in ("by id", "in order"):
        (outcome,) = fewdims.read(wanted, **source).outcomes
        assert list(outcome.values - 0.5) == (numbers if result == "by id" else numbers[::-1])
    else:
        with pytest.raises(InputError, match=result):
            fewdims.read(wanted, **source)


def test_a_table_of_messages_with_odd_columns(tmp_path):
    rows = [
        f'{2 * i + j},{name},text {i} {j},{i * 7 % 40}%,"{("1,3", "2,4", "1,2", "3")[i % 4]}"\n'
        for i, name in enumerate(IDS)
        for j in (0, 1)
    ]
    (tmp_path / "o.csv").write_text(",id,text,^share$,boxes\n" + "".join(rows))
    result = fewdims.read(people(IDS), outcomes=tmp_path / "o.csv")
    assert [(o.name, list(o.values)) for o in result.outcomes] == [
        ("^share$ ", [i * 7 % 40 for i in range(40)])
    ]
    assert [note.split()[0] for note in result.notes if "is left out" in note] == [
        "'text'",
        "'boxes'",
    ]


def test_nominal_codes_in_spss_are_classes(tmp_path):
    frame = pl.DataFrame({"id": IDS, "town": [1.0, 2, 3, 3] * 10}, strict=False)
    labels = {"town": {1: "Ayr", 2: "Ely", 3: "Rye"}}
    pyreadstat.write_sav(
        frame,
        tmp_path / "o.sav",
        variable_value_labels=labels,
        variable_measure={"town": "nominal"},
    )
    (town,) = fewdims.read(people(IDS), outcomes=tmp_path / "o.sav").outcomes
    assert town.classes == ("1 = Ayr", "2 = Ely", "3 = Rye")
    (town,) = fewdims.read(people(IDS), outcomes=tmp_path / "o.sav", missing=["3"]).outcomes
    assert town.classes == ("1 = Ayr", "2 = Ely")
