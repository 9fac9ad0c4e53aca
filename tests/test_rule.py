import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewdims.errors import InputError
from fewdims.rule import SIZES, TABLE, domain_name, parse_count, recommend


@given(st.sampled_from(list(TABLE)), st.integers(1, 10**6))
def test_serves_the_least_size_that_is_enough(domain, samples):
    rule = recommend(domain, samples)
    assert rule.k == min(size for size in SIZES if size >= rule.recommended_k)
    assert rule.k <= recommend(domain, samples + 1).k
    assert rule.row <= max(samples, 50)


@pytest.mark.parametrize(
    ("domain", "samples", "words"),
    [
        ("mental-health", 200, "45, so 64"),
        ("personality", 10, "did not test fewer than 50"),
        ("demographics", 500, "a rotation, not a reduction"),
        ("personality", 499, "nearest smaller size to your 499"),
    ],
)
def test_reason(domain, samples, words):
    assert words in recommend(domain, samples).reason


@pytest.mark.parametrize("text", ["Mental Health", "mental_health", " MENTAL-HEALTH "])
def test_domain_spellings(text):
    assert domain_name(text) == "mental-health"


@pytest.mark.parametrize("value", [0, -5, 1.5, "abc", "", True, "1e3", "٣", "9" * 5000])
def test_bad_counts(value):
    with pytest.raises(InputError, match="whole number of 1 or more"):
        parse_count(value)
