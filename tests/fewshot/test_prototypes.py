import numpy as np
import pytest

from fewdims.fewshot.prototypes import NearestMean, spoken_names


def clusters(labels, seed, noise=1.5):
    centres = np.random.default_rng(0).normal(size=(3, 64)) + 2
    return centres[labels] + noise * np.random.default_rng(seed).normal(size=(len(labels), 64))


@pytest.mark.parametrize("shares", [(50, 50, 50), (200, 10, 5), (1, 0, 0)])
@pytest.mark.parametrize("shots", [(1, 1, 1), (1, 9, 3)])
def test_it_learns_whatever_the_shares(shares, shots):
    truth, labels = np.repeat(range(3), shares), np.repeat(range(3), shots)
    task = NearestMean.of(clusters(truth, 1, 1), clusters(labels, 2, 1), labels, None)
    chances = task.probabilities()
    np.testing.assert_allclose(chances.sum(1), 1)
    assert np.mean(chances.argmax(1) == truth) > 0.95
    assert len(task.leave_one_out()) == sum(count for count in shots if count > 1)


def test_the_estimate_is_not_fooled_by_random_labels():
    labels, noise = np.repeat(range(3), 20), np.random.default_rng(0).normal(size=(160, 64))
    assert np.mean(NearestMean.of(noise[60:], noise[:60], labels, None).leave_one_out()) < 0.5


def test_codes_are_not_names():
    assert spoken_names(["Card_arrival", "FOOD & DRINK"]) == ["card arrival", "food drink"]
    assert [spoken_names(c) for c in (["1", "2"], ["A", "B"], ["theme1", "theme2"])] == [None] * 3
