import sqlite3
from contextlib import closing

import numpy as np
import pytest

import fewdims
from fewdims.embedding import embedder, runtime

TEXTS = [f"On day {n} I wrote" + " more" * (n + 200) for n in range(12)]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE vectors SET vector = zeroblob(length(vector))",
        "UPDATE vectors SET vector = (SELECT max(vector) FROM vectors)",
        "UPDATE vectors SET vector = substr(vector, 1, 7)",
        "UPDATE vectors SET vector = CAST(vector AS TEXT) || 'x'",
        "UPDATE vectors SET vector = NULL",
        None,
    ],
)
def test_damage_is_embedded_again(tmp_path, texts, damage):
    before = fewdims.Embedder(tmp_path).transform(texts)
    (file,) = tmp_path.iterdir()
    if damage:
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(damage)
    else:
        file.write_bytes(b"x" * file.stat().st_size)
    np.testing.assert_array_equal(fewdims.Embedder(tmp_path).transform(texts), before)


@pytest.mark.parametrize("seconds", [0, 1000])
def test_work_is_saved_as_it_goes_and_on_an_interrupt(tmp_path, monkeypatch, seconds):
    def saved():
        with closing(sqlite3.connect(next(tmp_path.iterdir()))) as database:
            return database.execute("SELECT count(*) FROM vectors").fetchone()[0]

    def interrupt(_, share):
        if share > 0.3:
            assert saved() == (0 if seconds else 4)
            raise KeyboardInterrupt

    monkeypatch.setattr(embedder, "_SAVE_SECONDS", seconds)
    with pytest.raises(KeyboardInterrupt):
        fewdims.Embedder(tmp_path, progress=interrupt).transform(TEXTS)
    assert saved() == 4
    forward, seen = runtime.OnnxEngine._forward, []
    monkeypatch.setattr(
        runtime.OnnxEngine, "_forward", lambda *given: seen.extend(given[1]) or forward(*given)
    )
    fewdims.Embedder(tmp_path).transform(TEXTS)
    assert len(seen) == len(TEXTS) - 4
