import numpy as np

from fewdims.evaluation.members import Members


def test_texts_of_one_narrow_kind_are_told_apart():
    random = np.random.default_rng(0)
    kinds = np.tile([-1.0, 1.0], 100)[:, None]
    X = kinds + 0.3 * random.normal(size=(200, 256))
    X -= X[:100].mean(0)
    members = Members.of(X[:100], np.eye(256))
    embedded_again = X + 0.1 * random.normal(size=X.shape)
    assert members.recognise(embedded_again, np.eye(256)).tolist() == [True] * 100 + [False] * 100
