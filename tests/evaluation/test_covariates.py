import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewdims.evaluation.covariates import Adjustment, Covariates, spline_columns
from fewdims.evaluation.folds import make_folds
from fewdims.tables.outcomes import Outcome


@given(st.integers(0, 10**6), st.integers(1, 12))
def test_it_is_least_squares_on_every_indicator(seed, sites):
    random = np.random.default_rng(seed)
    site, sex, age = np.arange(80) % sites, random.integers(0, 2, 80), random.normal(size=80)
    controls = [Outcome("sex", sex * 1.0, ("f", "m")), Outcome("age", age)]
    covariates = Covariates.of(controls, 80, within=site)
    design = np.column_stack([np.eye(sites)[site], sex, spline_columns(age)])
    y = random.normal(size=(60, 2))
    slope, _, rank, _ = np.linalg.lstsq(design[:60], y, rcond=None)
    adjustment = Adjustment(covariates.take(np.arange(60)))
    assert adjustment.rank == rank
    np.testing.assert_allclose(adjustment.residuals(y), y - design[:60] @ slope, atol=1e-8)
    np.testing.assert_allclose(adjustment.predict(y, covariates), design @ slope, atol=1e-8)


@given(st.integers(0, 10**6), st.sampled_from([None, 10]), st.booleans())
def test_no_model_sees_a_held_out_group_or_cluster(seed, limit, clustered):
    random = np.random.default_rng(seed)
    groups, clusters = random.integers(0, 150, 90), random.integers(0, 7, 90)
    rows = np.flatnonzero(random.random(90) < 0.9)
    folds = make_folds(rows, groups, clusters if clustered else None, seed, limit)
    for number, train in enumerate(folds.trains):
        held_out = rows[folds.numbers == number]
        assert set(train) <= set(rows)
        assert not set(groups[train]) & set(groups[held_out])
        assert not (clustered and set(clusters[train]) & set(clusters[held_out]))
