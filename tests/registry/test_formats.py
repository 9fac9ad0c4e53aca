import io
import pickle

import numpy as np
import pytest

from fewdims.registry.catalogue import Catalogue


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("method", ["pca", "guided"])
def test_all_formats_mean_the_same(people, method):
    model, X = Catalogue().model("mental-health", method), people(20).astype(float)
    reduction = model.reduction(32)

    def file(name):
        return io.BytesIO(model.download(f"{method}-{name}"))

    arrays = np.load(file("32.npz"))
    csv, scalar = (np.loadtxt(file(n), np.float32, delimiter=",") for n in ("32.csv", "scalar.csv"))
    for matrix in (arrays["matrix"], np.load(file("32.npy")), csv):
        np.testing.assert_array_equal(matrix, reduction.matrix, strict=True)
    np.testing.assert_array_equal(arrays["mean"], reduction.mean)
    np.testing.assert_array_equal(scalar, [reduction.mean, np.ones(768)])
    dlatk = pickle.load(file("32.pickle"))
    features = dlatk["clusterModels"]["noOutcome"].transform(
        dlatk["scalers"]["noOutcome"].transform(X)
    )
    np.testing.assert_allclose(features, reduction.transform(X), atol=1e-9)
    assert dlatk["featureNames"] == [f"{i}me" for i in range(768)]
    assert (dlatk["modelName"], dlatk["fSelectors"]) == ("pca", {"noOutcome": None})


@pytest.mark.parametrize("domain", ["demographics", "personality", "mental-health"])
def test_shipped_components(domain):
    model = Catalogue().model(domain)
    whole = model.reduction(768)
    np.testing.assert_array_equal(model.reduction(64).matrix, whole.matrix[:64])
    assert whole.matrix.any(1).tolist() == [True] * 767 + [False]
    assert whole.variance.sum() == pytest.approx(768, rel=1e-4)
    assert model.entry.people >= 3000
