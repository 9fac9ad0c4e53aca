import numpy as np
import pytest

from fewdims.tables.suspects import find_suspects

REAL = {
    "income": lambda random, n: random.lognormal(10, 1, n).round(),
    "sick days": lambda random, n: np.minimum(random.negative_binomial(0.3, 0.02, n), 365),
    "children": lambda random, n: random.poisson(1.5, n),
    "age": lambda random, n: random.integers(18, 80, n),
    "change": lambda random, n: random.normal(0, 4, n).round(),
}


@pytest.mark.parametrize("kind", REAL)
@pytest.mark.parametrize("count", [50, 2000])
def test_real_skew_passes(kind, count):
    random = np.random.default_rng(0)
    stops = [len(find_suspects(REAL[kind](random, count) * 1.0, False)) > 0 for _ in range(200)]
    assert np.mean(stops) <= 0.02


@pytest.mark.parametrize("ages", [range(18, 80), [18, 19, 19, 20, 20, 20, 21, 22, 25, 41] * 5])
@pytest.mark.parametrize("slip", [1987, -99, 999])
def test_a_slip_among_ages(ages, slip):
    assert find_suspects(np.array([*ages, slip], float), False).tolist() == [slip]
