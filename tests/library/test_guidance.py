import numpy as np
import pytest

import fewdims
from fewdims import InputError
from fewdims.evaluation.summaries import FULL, LIKE, NAMED, REVERSED, WRONG
from fewdims.registry.catalogue import Catalogue
from fewdims.reports.suite import mean_score, measured, suite_results


def adaptive(report):
    return report.scores.filter(features="adaptive")["score"][0]


@pytest.fixture(scope="module")
def example(root):
    stem = root / "app/example/model-written"
    return fewdims.read(f"{stem}-diaries.csv", outcomes=f"{stem}-scores.csv", outcome="stress")


def test_named_features_have_names_and_need_no_labels(example, site):
    features = fewdims.reduce(example, domain="mental-health", method="named")
    assert features.columns == ["user_id", "depression", "anxiety", "stress"]
    assert np.corrcoef(features["stress"], example.outcomes[0].values)[0, 1] > 0.5
    answer = site.get("/api/v1/recommend?domain=mental-health&samples=50&method=named").json()
    linked = fewdims.load(
        answer["downloads"]["npy"]["url"], sha256=answer["downloads"]["npy"]["sha256"]
    )
    np.testing.assert_allclose(linked.transform(fewdims.embed(example)), features[:, 1:], atol=1e-4)


def test_every_shipped_construct_was_tested_elsewhere():
    named = [model for model in Catalogue().models if model.entry.method == "named"]
    assert len(named) == 3
    for model in named:
        used = {corpus.title for corpus in model.entry.corpora}
        for construct in model.entry.constructs:
            assert construct.validity
            assert all(own.low > 0 and own.corpus not in used for own in construct.validity)


@pytest.mark.parametrize(
    ("labels", "construct"), [(None, "-female"), (("male", "female"), "female")]
)
def test_a_construct_helps_whichever_way_it_is_coded(evaluate, survey, people, labels, construct):
    X = people(30)
    female = fewdims.load("demographics", method="named").transform(X)[:, 1]
    frame = survey(X, y=np.array(labels)[(female > np.median(female)) * 1] if labels else -female)
    told = evaluate(frame, outcome="y", like={"y": construct})
    assert 1 - adaptive(told) < (1 - adaptive(evaluate(frame, outcome="y"))) / 2
    assert f"direction of {construct}" in told.methods


PAIRS = [
    ("I am so tense and swamped.", "I feel calm and rested."),
    ("Deadlines crush me.", "Work is easy."),
    ("I lay awake worrying about money.", "I slept well and woke up happy."),
    ("Everything went wrong and I cannot cope.", "We had a lovely walk and a slow lunch."),
]


@pytest.mark.parametrize(
    "content",
    [
        "high,low\n" + "".join(f"{high},{low}\n" for high, low in PAIRS),
        "Item;Keying\n" + "".join(f"{high};+\n{low};-\n" for high, low in PAIRS),
    ],
)
def test_a_users_own_statements(tmp_path, example, content):
    (path := tmp_path / "mine.csv").write_text(content)
    X, y = fewdims.embed(example), example.outcomes[0].values
    scores = [
        np.corrcoef(fewdims.Predictor(like=like).fit(X[:6], y[:6]).predict(X[6:]), y[6:])[0, 1]
        for like in (None, path)
    ]
    assert scores[1] > scores[0]
    path.write_text("item,reversed\nI am tense.,no\n")
    with pytest.raises(InputError, match="both ends"):
        fewdims.evaluate(example, domain="mental-health", like=f"stress={path}")
    with pytest.raises(InputError, match=r"neither a construct.*depression"):
        fewdims.evaluate(example, domain="mental-health", like="stress=strain")


def test_what_the_evidence_promises():
    tasks = suite_results(Catalogue())[1].tasks()
    large = measured(tasks, 400)
    for size in (50, 100):
        assert (
            mean_score(tasks, size, "adaptive")
            >= max(mean_score(tasks, 2 * size, n) for n in ("pca", FULL)) - 0.005
        )
    assert mean_score(tasks, 0, NAMED) >= mean_score(tasks, 100, "pca")
    assert mean_score(tasks, 50, LIKE) >= mean_score(tasks, 200, "pca")
    assert mean_score(large, 100, LIKE) >= mean_score(large, 400, "pca") - 0.005
    assert (
        min(mean_score(tasks, 100, n) for n in (WRONG, REVERSED))
        > mean_score(tasks, 100, "adaptive") - 0.02
    )
