import numpy as np
import pytest

import fewdims

LABELS = np.array(["Not at all", "Several days", "More than half the days", "Nearly every day"])


@pytest.fixture(scope="module", params=["numbers", "labels"])
def draw(request, survey, people, signal):
    """A study whose answers start at `lowest`, and its true totals."""

    def make(seed, lowest):
        X = people(80, seed)
        noise = np.random.default_rng(seed + 100).normal(size=(3, 80))
        a, b, c = np.clip(np.round(1.5 + signal(X) + noise), lowest, 3).astype(int)
        turned = np.maximum(3 - c, lowest)
        items = {"a": a, "b": b, "c": turned}
        if request.param == "labels":
            items = {name: LABELS[values] for name, values in items.items()}
        return survey(X, **items), a + b + 3 - turned

    return make


@pytest.fixture(scope="module")
def folder(tmp_path_factory, draw, evaluate):
    folder = tmp_path_factory.mktemp("report")
    evaluate(draw(0, lowest=0)[0], scale="total=a,b,-c", output=folder)
    return folder


@pytest.mark.parametrize("file", ["predictor.npz", "predictor-private.npz"])
@pytest.mark.parametrize("how", ["outcomes", "outcome", "scale", "totals"])
def test_a_scale_is_read_as_it_was(draw, folder, file, how):
    new, totals = draw(1, lowest=1)
    (stored,) = fewdims.Predictor.load(folder).fitted_.record.outcomes
    totals += 3 * int(stored.coding.range[0])  # labels may be numbered from 1
    options = {
        "outcomes": {"outcomes": new.select("user_id", "a", "b", "c")},
        "outcome": {"outcome": "total"},
        "scale": {"scale": "total=a,b,-c"},
        "totals": {"outcomes": new.select("user_id", total=totals)},
    }
    data = new.drop("a", "b", "c") if how == "totals" else new
    found = fewdims.predict(data, predictor=folder / file, **options[how])
    assert found.validation[0].bias.score == pytest.approx(found["total"].mean() - totals.mean())


def test_other_items_are_noted(draw, folder):
    found = fewdims.predict(draw(1, lowest=0)[0], predictor=folder, scale="total=a,b,c")
    assert "other items or reversals" in found.notes[0]
