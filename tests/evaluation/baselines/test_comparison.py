import numpy as np
import polars as pl
import pytest

from fewdims.choices import BASELINES
from fewdims.evaluation.baselines.trials import Trial
from fewdims.evaluation.metrics import decisions, score
from fewdims.tables.outcomes import Outcome

pytestmark = pytest.mark.usefixtures("text_extra")
GLAD, SAD = ["happy", "calm", "great", "fine"], ["tired", "afraid", "awful", "alone"]


def study(count):
    """Two messages a person, with words that tell their mood."""
    random = np.random.default_rng(0)
    moods = random.integers(0, 2, count)
    return moods, [
        [f"I am {' and '.join(random.choice([SAD, GLAD][mood], 3))} today" for _ in range(2)]
        for mood in moods
    ]


@pytest.fixture
def stop_words(tmp_path, monkeypatch):
    import nltk

    (folder := tmp_path / "nltk/corpora/stopwords").mkdir(parents=True)
    (folder / "english").write_text("i\nam\nand\n")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk")])
    loader = nltk.corpus.LazyCorpusLoader("stopwords", nltk.corpus.WordListCorpusReader, ".*")
    monkeypatch.setattr(nltk.corpus, "stopwords", loader)
    return folder


@pytest.fixture
def files(tmp_path):
    moods, people = study(80)
    columns = {"id": range(80), "text1": [p[0] for p in people], "text2": [p[1] for p in people]}
    pl.DataFrame(columns).write_csv(tmp_path / "t.csv")
    pl.DataFrame({"id": range(80), "mood": moods}).write_csv(tmp_path / "o.csv")
    outcomes = ["--outcomes", tmp_path / "o.csv", "--domain", "personality"]
    return ["evaluate", tmp_path / "t.csv", *outcomes, "-o", tmp_path / "out"]


@pytest.mark.parametrize("classes", [(), ("sad", "glad")])
@pytest.mark.parametrize("name", ["finetune", "ulmfit", "scratch"])
def test_each_network_learns_from_the_training_people_alone(tiny, name, classes):
    from fewdims.evaluation.baselines.tuning import TrainedBaseline

    moods, people = study(130)
    values, train, test = 100.0 * (not classes) + moods, np.arange(100), np.arange(100, 130)

    def predictions(people, values):
        trial = Trial(Outcome("mood", values, classes), train, test)
        return next(TrainedBaseline(name, people, tiny, 0, False, False).predict([trial]))

    found, outcome = predictions(people, values), Outcome("mood", values, classes)
    assert score(outcome, test, decisions(outcome, found, train)) > 0.8
    assert classes or abs(found.mean() - 100.5) < 0.3
    values[test] = values[test][::-1]
    others = predictions([*people[:-1], ["something else", "entirely"]], values)
    np.testing.assert_allclose(others[:-1], found[:-1], atol=0.05)


def test_adapting_learns_the_language_without_the_test_people(tiny, monkeypatch):
    from fewdims.evaluation.baselines import adapting, network, tuning

    losses, read = [], []

    def descend(loss, *rest):
        losses.append(loss.item())
        network.descend(loss, *rest)

    def adapted(encoder, pieces, advance):
        read.extend(pieces)
        return adapting.adapted(encoder, pieces, advance)

    for name, value in {"descend": descend, "_RATE": 0.01, "_BATCH_TOKENS": 64}.items():
        monkeypatch.setattr(adapting, name, value)
    monkeypatch.setattr(tuning, "adapted", adapted)
    moods, people = study(100)
    people[80:] = [["private " * 40]] * 20
    trial = Trial(Outcome("mood", moods * 1.0), np.arange(20), np.arange(80, 100))
    next(tuning.TrainedBaseline("ulmfit", people, tiny, 0, False, False).predict([trial]))
    assert (len(read), max(piece.tokens for piece in read) < 20) == (160, True)
    assert losses[-1] < losses[0] - 2


def test_uneven_classes_and_changed_labels(tiny, tmp_path):
    from fewdims.evaluation.baselines.tuning import TrainedBaseline

    baseline, rare = (
        TrainedBaseline("finetune", study(150)[1], tiny, 0, tmp_path, False),
        np.arange(150) % 10,
    )
    for common, values in enumerate([rare == 0, rare != 0]):
        trial = Trial(Outcome("y", values * 1.0, ("a", "b")), np.arange(50), np.arange(50, 150))
        assert np.mean(next(baseline.predict([trial])).argmax(1) == common) > 0.9


def test_word_features_ignore_the_test_people(stop_words):
    from fewdims.evaluation.baselines.words import BagOfWords, Word2Vec

    people = study(40)[1]
    changed, others = [*people[:-1], ["zebra zebra happy"] * 9], np.arange(39)
    for baseline in (BagOfWords, lambda texts: Word2Vec(texts, None, 0)):
        a, b = (baseline(texts).features(others)[others] for texts in (people, changed))
        np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_layer_by_layer_is_the_same_network(kind):
    import torch
    import transformers

    from fewdims.embedding.pytorch.layers import Stack

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 50}
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))
    rows = [torch.arange(3, 3 + length) for length in (4, 30, 9)]
    for row, found in zip(rows, Stack(model).eval()(rows), strict=True):
        wanted = model.eval()(row[None].to(found.device)).last_hidden_state[0]
        torch.testing.assert_close(found, wanted, atol=0.02, rtol=0)


def test_the_command_compares_and_resumes(tmp_path, cli, tiny, files, stop_words, monkeypatch):
    command = [*files, "--compare", "--compare-encoder", tiny, "--compare-draws", 2]
    said = cli(*command)
    assert said.index("'scratch' will take") < said.index("Evaluating")
    found = pl.read_csv(tmp_path / "out/comparison.csv")
    assert found["method"].to_list() == ["reduced", "full", *BASELINES]
    assert found["score"][:4].min() > 0.9
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Validation error" in page
    assert "in place of its AWD-LSTM" in page
    monkeypatch.setattr("fewdims.evaluation.baselines.network.MessageNetwork.fit", None)
    cli(*command)
    assert pl.read_csv(tmp_path / "out/comparison.csv").equals(found)


def test_a_file_of_vectors(tmp_path, cli, files):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("8 1\n" + "".join(f"{w} {int(w in GLAD)}\n" for w in GLAD + SAD))
    cli(*files, "--compare", "word2vec", "--vectors", vectors)
    assert pl.read_csv(tmp_path / "out/comparison.csv")["score"][-1] == 1
    vectors.write_bytes(b"\x80\x04 a pickle")
    assert "as word2vec" in cli(*files, "--compare", "word2vec", "--vectors", vectors, status=2)


def test_refusals_come_before_the_work(tmp_path, cli, files, stop_words, people, save):
    stop_words.rename(stop_words.with_name("gone"))
    said = cli(*files, "--compare", status=2)
    assert "python -m nltk.downloader stopwords" in said
    assert "Embedding" not in said
    save(files[1], people(80), list(map(str, range(80))))
    assert "needs the texts" in cli(*files, "--compare", status=2)
