import numpy as np
import pytest

from fewdims.tables.keying import against_the_others


@pytest.mark.parametrize(
    "signs", [[1, 1, 1], [1, -1, 1], [-1, 1, 1], [1, -1, 1, -1], [1, 0, -1, 1]]
)
def test_only_the_missed_reversals_are_named(signs):
    random = np.random.default_rng(0)
    answers = random.normal(size=100) + random.normal(size=(len(signs), 100)) / 2
    found = against_the_others(np.array(signs)[:, None] * answers)
    assert found.tolist() == [sign < 0 for sign in signs]
