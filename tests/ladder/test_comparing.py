import numpy as np
import polars as pl
import pytest

from fewdims.evaluation.metrics import decisions, score
from fewdims.ladder import RUNGS
from fewdims.ladder.trials import Trial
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
    from fewdims.ladder.tuning import Tuning

    moods, people = study(130)
    values, train, test = 100.0 * (not classes) + moods, np.arange(100), np.arange(100, 130)

    def predictions(people, values):
        trial = Trial(Outcome("mood", values, classes), train, test)
        return next(Tuning(name, people, tiny, 0, False, False).predict([trial]))

    found, outcome = predictions(people, values), Outcome("mood", values, classes)
    assert score(outcome, test, decisions(outcome, found, train)) > 0.8
    assert classes or abs(found.mean() - 100.5) < 0.3
    values[test] = values[test][::-1]
    others = predictions([*people[:-1], ["something else", "entirely"]], values)
    np.testing.assert_allclose(others[:-1], found[:-1], atol=0.05)


def test_adapting_teaches_the_language(tiny):
    import torch

    from fewdims.embedding.hub import resolve
    from fewdims.embedding.layers import Stack, split_texts
    from fewdims.ladder.adapting import adapted

    encoder = resolve(tiny, -1)
    pieces = [
        p for text in split_texts(encoder, [m for p in study(50)[1] for m in p]) for p in text
    ]
    before, after = Stack.of(encoder), adapted(encoder, pieces, lambda _: None)
    assert not any(
        map(torch.equal, before.layers[0].output.parameters(), after.layers[0].output.parameters())
    )


def test_the_command_compares_and_resumes(tmp_path, cli, tiny, files, stop_words, monkeypatch):
    command = [*files, "--compare", "--compare-encoder", tiny, "--compare-draws", 2]
    said = cli(*command)
    assert said.index("'scratch' will take") < said.index("Embedding")
    found = pl.read_csv(tmp_path / "out/comparison.csv")
    assert found["method"].to_list() == ["reduced", "full", *RUNGS]
    assert found["score"][:4].min() > 0.9
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Validation error" in page
    assert "in place of its AWD-LSTM" in page
    monkeypatch.setattr("fewdims.ladder.network.Network.fit", None)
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
