import numpy as np
import polars as pl
import pytest

import fewdims


def test_reduce_counts_the_people(tmp_path, cli, save, people):
    X = people(101)
    X[0] = np.nan
    source, output = save(tmp_path / "e.csv", X), tmp_path / "f.npz"
    assert "22, so 32" in cli("reduce", source, "--domain", "mental-health", "-o", output)
    wanted = fewdims.load("mental-health", k=32).transform(X)
    np.testing.assert_array_equal(np.load(output)["features"], wanted)


def test_dlatks_own_table(tmp_path, cli, shared):
    source = shared / "reference/dlatk/feature_table.csv.gz"
    cli("reduce", source, "--domain", "personality", "--k", 64, "-o", tmp_path / "f.csv")
    assert pl.read_csv(tmp_path / "f.csv").shape == (26, 65)


@pytest.mark.parametrize(
    ("output", "words"),
    [("e.csv", "overwrite the input"), ("no/f.csv", "does not exist"), ("f.xls", "must end in")],
)
def test_the_output_is_checked_first(tmp_path, cli, output, words):
    (tmp_path / "e.csv").write_text("not even a table")
    assert words in cli("embed", tmp_path / "e.csv", "-o", tmp_path / output, status=2)


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("row_names", [True, False])
def test_what_r_writes(tmp_path, cli, people, separator, row_names):
    vectors = people(3)
    lines = [[f'"texts.Dim{n + 1}_texts"' for n in range(768)]]
    lines += [[f'"{n + 1}"'] * row_names + list(map(str, row)) for n, row in enumerate(vectors)]
    (tmp_path / "r.txt").write_text("".join(separator.join(line) + "\n" for line in lines))
    cli("reduce", tmp_path / "r.txt", "--domain", "personality", "-o", tmp_path / "f.csv")
    wanted = fewdims.load("personality", k=16).transform(vectors)
    np.testing.assert_allclose(pl.read_csv(tmp_path / "f.csv")[:, 1:], wanted, atol=1e-4)
