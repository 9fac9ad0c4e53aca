import json
import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fewdims
from fewdims.embedding import engines
from fewdims.embedding.encoder import ROBERTA
from fewdims.errors import InputError


@pytest.fixture(scope="module")
def exact(texts):
    return fewdims.Embedder(cache=False, precision="exact").transform(texts)


def test_exact_is_the_documented_embedding(texts, exact, text_extra):
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(ROBERTA.name, revision=ROBERTA.revision)
    model = transformers.AutoModel.from_pretrained(ROBERTA.name, revision=ROBERTA.revision)
    for text, found in zip(texts, exact, strict=True):
        with torch.no_grad():
            output = model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        np.testing.assert_allclose(found, output.hidden_states[11][0, 1:-1].mean(0), atol=2e-4)


def test_other_layers_lack_the_fingerprint(texts, exact, text_extra):
    model = fewdims.load("personality", k=16)
    assert np.isfinite(model.transform(exact)).all()
    for layer in (10, 12):
        with pytest.raises(InputError, match="fingerprint"):
            model.transform(fewdims.Embedder(layer=layer).transform(texts))


def test_fast_is_faithful(texts, exact, fidelity):
    cosines = fidelity(fewdims.Embedder(cache=False).transform(texts), exact)
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.98


@pytest.mark.parametrize("precision", ["exact", "fast"])
def test_nobody_depends_on_anybody_else(texts, fidelity, precision):
    embedder = fewdims.Embedder(cache=False, precision=precision)
    crowd = embedder.transform([*texts, *texts[::-1], "yes", "no", "Some long padding. " * 150])[
        : len(texts)
    ]
    alone = np.concatenate([embedder.transform([text]) for text in texts])
    assert fidelity(crowd, alone).min() > 0.99999


def test_a_person_is_the_mean_of_their_messages(texts):
    first, second = texts[:2]
    people = [first, second, [first, "", None, f" {second}\r\n"], [" "], float("nan"), "<pad>"]
    a, b, both, blank, gap, typed = fewdims.Embedder().transform(people)
    np.testing.assert_allclose(both, (a + b) / 2, atol=1e-6)
    assert np.isnan([blank, gap]).all()
    assert np.isfinite(typed).all()


def test_invisible_differences_change_nothing():
    typed, saved = fewdims.Embedder(cache=False).transform(["a café\nb", "a\xa0cafe\u0301\r\nb "])
    np.testing.assert_array_equal(typed, saved)


@pytest.fixture(scope="module")
def splitter():
    return engines.splitter(ROBERTA)


@given(st.integers(1, 3000))
def test_pieces_hold_every_token_and_are_near_equal(splitter, count):
    (pieces,) = splitter.split(["a" + " a" * (count - 1)])
    sizes = [piece.tokens for piece in pieces]
    assert (sum(sizes), len(sizes)) == (count, -(-count // 510))
    assert max(sizes) - min(sizes) <= 1
    assert all((piece.ids[0], piece.ids[-1]) == (0, 2) for piece in pieces)


def test_the_end_of_a_huge_message_counts(tiny):
    start = "word " * 100_000
    a, b = fewdims.Embedder(encoder=tiny).transform([start + "cat " * 99, start + "dog " * 99])
    assert 0 < np.abs(a - b).max() < 0.1


def test_resuming_from_a_cache_that_holds_no_text(tmp_path, tiny, texts, monkeypatch):
    from fewdims.embedding import embedder
    from fewdims.embedding.pytorch import engine

    folder = shutil.copytree(tiny, tmp_path / "encoder")
    forward, seen = engine.TorchEngine._forward, []

    def counting(self, pieces):
        seen.append(pieces)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return forward(self, pieces)

    def work(messages, **options):
        before = len(seen)
        fewdims.Embedder(tmp_path / "cache", str(folder), **options).transform(messages)
        return len(seen) - before

    monkeypatch.setattr(engine.TorchEngine, "_forward", counting)
    monkeypatch.setattr(embedder, "_BLOCK_CHARACTERS", 1)
    with pytest.raises(KeyboardInterrupt):
        work(texts)
    assert (work(texts), work(texts), work([texts[0] + "!"])) == (len(texts) - 2, 0, 1)
    assert work(texts, layer=2) == len(texts)
    (folder / "config.json").write_text((folder / "config.json").read_text() + " ")
    assert work(texts) == len(texts)
    assert not any(b"market" in file.read_bytes() for file in (tmp_path / "cache").iterdir())


def test_precisions_do_not_share_a_cache(tmp_path, texts, exact):
    fewdims.Embedder(tmp_path).transform(texts)
    found = fewdims.Embedder(tmp_path, precision="exact").transform(texts)
    np.testing.assert_allclose(found, exact, atol=1e-5)


def test_texts_to_features(tmp_path, cli, texts):
    frame = pl.DataFrame({"id": ["b", "007", "b", "NA"], "text": [texts[0], "No", texts[1], " "]})
    frame.write_csv(source := tmp_path / "m.csv")
    printed = cli("reduce", source, "--domain", "personality", "-o", tmp_path / "f.csv")
    assert "k = 16" in printed
    assert "no usable text, and so an empty row: 'NA'" in printed
    cli("embed", source, "-o", tmp_path / "e.parquet")
    cli("reduce", tmp_path / "e.parquet", "--domain", "personality", "-o", tmp_path / "g.csv")
    assert (tmp_path / "f.csv").read_text() == (tmp_path / "g.csv").read_text()
    rows = pl.read_csv(tmp_path / "f.csv", infer_schema=False).rows()
    assert [(row[0], row[1] is None) for row in rows] == [
        ("b", False),
        ("007", False),
        ("NA", True),
    ]
    record = json.loads((tmp_path / "f.csv.json").read_text())
    assert (record["encoder"]["layer"], record["model"]["release"]) == (11, "v1")
    assert {"fewdims", "onnxruntime"} <= set(record["versions"])


def test_a_model_for_another_encoder(tmp_path, cli, tiny):
    pl.DataFrame({"text": [f"day {i} of {i * i}" for i in range(40)]}).write_csv(tmp_path / "m.csv")
    source, lab, out = tmp_path / "m.csv", tmp_path / "lab", tmp_path / "f.csv"
    cli("fit", source, "--encoder", tiny, "--domain", "days", "-o", lab)
    use = ["--models", lab, "--domain", "days", "--k", 5, "-o", out]
    cli("reduce", source, *use)
    assert pl.read_csv(out).shape == (40, 6)
    cli("embed", source, "--encoder", tiny, "--layer", 2, "-o", tmp_path / "e.csv")
    assert "wrong features" in cli("reduce", tmp_path / "e.csv", *use, status=2)
    ours = ["--encoder", tiny, "--domain", "personality", "-o", out]
    assert "wrong features" in cli("reduce", source, *ours, status=2)
