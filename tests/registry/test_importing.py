import contextlib
import os
import pickle
import random

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import fewdims
from fewdims.errors import InputError
from fewdims.registry.catalogue import Catalogue
from fewdims.registry.importing import read_pickle

ORDER = np.random.default_rng(0).permutation(768)


def dlatk_model(X, k=4, whiten=False):
    scaler = StandardScaler().fit(X[:, ORDER])
    pca = PCA(k, whiten=whiten, random_state=0).fit(scaler.transform(X[:, ORDER]))
    model = {
        "clusterModels": {"noOutcome": pca},
        "scalers": {"noOutcome": scaler},
        "fSelectors": {"noOutcome": None},
        "featureNames": [f"{i}me" for i in ORDER],
    }
    return model, pca.transform(scaler.transform(X[:, ORDER]))


@pytest.mark.parametrize(("protocol", "whiten"), [(2, False), (4, True), (5, False)])
def test_columns_are_put_in_order(tmp_path, people, cli, protocol, whiten):
    X = people(50).astype(float)
    model, wanted = dlatk_model(X, whiten=whiten)
    (tmp_path / "m.pickle").write_bytes(pickle.dumps(model, protocol))
    cli("import", tmp_path / "m.pickle", "--domain", "old", "-o", tmp_path / "lab")
    found = fewdims.load("old", k=4, models=tmp_path / "lab").transform(X)
    np.testing.assert_allclose(found, wanted, atol=1e-3)


def test_our_own_pickle(tmp_path):
    model = Catalogue().model("personality")
    (tmp_path / "m.pickle").write_bytes(model.download("pca-16.pickle"))
    np.testing.assert_array_equal(
        read_pickle(tmp_path / "m.pickle")[0].matrix, model.reduction(16).matrix
    )


def test_the_authors_models(tmp_path, shared, cli):
    X = np.load(shared / "reference/dlatk/kjell_dep_wor.npz")["embeddings"].astype(float)
    features = {}
    for path in shared.glob("reference/authors/*/*.pickle"):
        cli("import", path, "--domain", path.stem, "-o", tmp_path)
        features[path.stem] = fewdims.load(path.stem, k=4, models=tmp_path).transform(X)
    assert len(features) == 4
    # These two were fitted on the same people, with their columns shuffled differently.
    small, large = features["rpca_roberta_16_D_20"], features["rpca_roberta_256_D_20"]
    np.testing.assert_allclose(small, large, atol=0.05)


def test_nothing_in_the_file_runs(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "m.pickle").write_bytes(pickle.dumps({"clusterModels": Trap()}))
    with pytest.raises(InputError, match="mkdir"):
        read_pickle(tmp_path / "m.pickle")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content",
    [
        b"\x80\x02Nr\xff\xff\xff\x7f.",  # a memo slot that takes gigabytes
        b"\x80\x04\x8e" + (2**40).to_bytes(8, "little") + b".",
        b"\x80\x02})" + b"\x85" * 500_000 + b"Ns.",  # a key nested too deep to hash
        b"\x80\x02})q\x00" + b"h\x00\x86q\x00" * 200 + b"Ns.",  # a key of 2**200 parts
    ],
    ids=range(4),
)
def test_bombs(tmp_path, content):
    (tmp_path / "m.pickle").write_bytes(content)
    with pytest.raises(InputError):
        read_pickle(tmp_path / "m.pickle")


def test_damaged_files_give_only_input_errors(tmp_path, people):
    clean, chance = pickle.dumps(dlatk_model(people(9), k=1)[0], 2), random.Random(0)
    for _ in range(400):
        content = bytearray(clean)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(chance.choice([400, len(content)]))
            content[at : at + chance.randint(0, 2)] = chance.randbytes(1)
        (tmp_path / "m.pickle").write_bytes(content)
        with contextlib.suppress(InputError):
            assert read_pickle(tmp_path / "m.pickle")[0].matrix.shape == (1, 768)
