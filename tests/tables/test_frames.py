import numpy as np
import pandas as pd
import pytest

import fewdims


def test_pandas_columns_of_every_kind():
    frame = pd.DataFrame(
        {
            "text": [["a", "b"], None, "c"],
            "n": pd.array([1, None, 3], "Int64"),
            "group": pd.Categorical(["x", None, "y"]),
            "when": pd.to_datetime(["2026-01-01", None, "2026-01-02"]),
        },
        index=pd.Index([7, 8, 9], name="participant"),
    )
    study = fewdims.read(frame)
    assert (study.ids, study.texts) == (["7", "8", "9"], [["a", "b"], [""], ["c"]])
    assert study.columns.row(1) == (None, None, None)


def test_embeddings_go_round_as_frames(people):
    frame = pd.DataFrame(people(3)).add_prefix("dim").assign(user_id=["a", "b", "c"])
    features = fewdims.reduce(frame, domain="personality")
    assert list(features["user_id"]) == ["a", "b", "c"]
    wanted = fewdims.load("personality", k=16).transform(people(3))
    np.testing.assert_allclose(features.iloc[:, 1:], wanted, atol=1e-4)


@pytest.mark.parametrize("data", [None, 3, ["a text"]])
def test_other_things_are_refused(data):
    with pytest.raises(fewdims.InputError, match="path or a pandas or polars frame"):
        fewdims.read(data)
