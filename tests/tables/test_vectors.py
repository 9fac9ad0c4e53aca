import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fewdims
from fewdims.errors import InputError
from fewdims.tables import decoding
from fewdims.tables.output import as_frame, write_people

IDS = ["007", "NA", "c"]
X = np.random.default_rng(0).normal(size=(3, 768)).astype(np.float32)
FRAME = as_frame(IDS, X, "dim")
LONG = pl.DataFrame(
    [(name, f"{j}me", 0, X[i, j]) for j in reversed(range(768)) for i, name in enumerate(IDS)],
    ["group_id", "feat", "value", "group_norm"],
    orient="row",
)
R_TEXT = FRAME.rename({f"dim{i}": f"Dim{i + 1}_texts" for i in range(768)})


def read(path, content=None):
    if content is not None:
        path.write_text(content)
    return fewdims.read(path)


@pytest.mark.parametrize(
    "content",
    [
        FRAME.select(sorted(FRAME.columns)).write_csv(),
        FRAME.write_csv(separator=";", decimal_comma=True),
        FRAME.write_csv().replace(",", ", "),
        "Embeddings\n\n" + FRAME.write_csv().replace("\nc,", "\n\nc,"),
        R_TEXT.write_csv(),
        R_TEXT.write_csv().replace("user_id", '""', 1),
        LONG.write_csv(),
        LONG.with_row_index("id").write_csv(separator="\t"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("block", [2**24, 40_000])
def test_layouts(tmp_path, monkeypatch, content, block):
    monkeypatch.setattr(decoding, "_BLOCK", block)
    people = read(tmp_path / "a.csv", content)
    assert people.ids == IDS
    np.testing.assert_array_equal(people.embeddings, X)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".npz"])
def test_our_files_read_back_with_their_empty_rows(tmp_path, suffix):
    vectors = X.copy()
    vectors[1] = np.nan
    write_people(tmp_path / f"a{suffix}", IDS, vectors, "embeddings", {})
    people = read(tmp_path / f"a{suffix}")
    assert (people.ids, list(people.usable)) == (IDS, [True, False, True])
    np.testing.assert_array_equal(people.embeddings, vectors)


@given(st.lists(st.text("=+-@'(1a,\"", min_size=1), min_size=1, max_size=4, unique=True))
def test_ids_are_never_formulas_and_read_back(tmp_path_factory, ids):
    path = tmp_path_factory.mktemp("t") / "a.csv"
    write_people(path, ids, np.ones((len(ids), 8), np.float32), "embeddings", {})
    for cell in pl.read_csv(path, infer_schema=False)["user_id"]:
        assert cell[0] != "="
        assert not (cell[0] in "+-@" and "(" in cell)
    assert read(path).ids == ids


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (FRAME.with_columns(dim5=pl.Series([1, float("nan"), 1.0], strict=False)), "row 3.*'NA'"),
        (FRAME.with_columns(dim5=pl.Series(["1", "2", ""])), "row 4.*dimension 5"),
        (FRAME.rename({"user_id": "who"}).with_row_index("n"), "id_column"),
        (FRAME.drop("dim9"), "dimension 9 is missing"),
        (FRAME.with_columns(user_id=pl.lit("a")), "several rows"),
        (LONG[1:], "'007' has 0 rows for dimension 767"),
        (pl.concat([LONG, LONG[-1]]), "'c' has 2 rows"),
    ],
)
def test_refusals(tmp_path, frame, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path / "a.csv", frame.write_csv())


def test_numpy_files(tmp_path):
    np.save(tmp_path / "a.npy", X.astype(float))
    np.testing.assert_array_equal(read(tmp_path / "a.npy").embeddings, X)
    np.save(tmp_path / "b.npy", np.array([{}], object))
    with pytest.raises(InputError, match="plain numbers"):
        read(tmp_path / "b.npy")


@pytest.mark.parametrize("column", ["user_id", "dim0"])
@pytest.mark.parametrize("values", [[[1]] * 3, [b"x"] * 3, pl.Series([1, 2, 3], dtype=pl.Duration)])
def test_odd_parquet_columns(tmp_path, column, values):
    FRAME.with_columns(pl.Series(column, values)).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match=column):
        read(tmp_path / "a.parquet")
