import numpy as np
import pytest

import fewdims
from fewdims.tables.output import as_frame


@pytest.mark.parametrize(
    ("count", "component", "said", "unsaid"),
    [
        (200, 1, "better than chance", "do not show"),
        (200, None, "do not show that the texts predict", "better than chance"),
        (30, 1, "too few people to measure", "took the score"),
    ],
)
def test_verdicts(people, count, component, said, unsaid):
    X, noise = people(count), np.random.default_rng(1).normal(size=count)
    y = noise if component is None else fewdims.load("personality", k=16).transform(X)[:, component]
    frame = as_frame([f"p{n}" for n in range(count)], X, "dim").with_columns(y=y)
    page = fewdims.evaluate(frame, outcome="y", domain="personality").html
    assert (said in page, unsaid in page) == (True, False)
