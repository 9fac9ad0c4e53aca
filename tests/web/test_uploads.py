import gzip
import io
import json
import random
import zipfile

import numpy as np
import polars as pl
import pytest

import fewdims
from fewdims.tables.output import as_frame

URL = "/api/v1/reduce?domain=personality"
IDS = ["007", "NA", "c"]


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture(scope="module")
def files(people):
    X = people(3)
    frame = as_frame(IDS, X, "dim")
    long = frame.unpivot(index="user_id", variable_name="feat").rename({"user_id": "group_id"})
    return {
        "a.csv": written(frame.write_csv),
        "long.csv": written(long.write_csv),
        "a.csv.gz": gzip.compress(written(frame.write_csv), mtime=0),
        "a.npy": written(lambda file: np.save(file, X)),
        "a.npz": written(lambda file: np.savez_compressed(file, user_id=IDS, embeddings=X)),
        "a.json": json.dumps({"embeddings": X.tolist(), "user_id": IDS}).encode(),
        "a.jsonl": written(frame.write_ndjson),
        "a.parquet": written(frame.write_parquet),
        "a.xlsx": written(frame.write_excel),
    }


def test_every_kind_of_upload(site, files, people):
    wanted = fewdims.load("personality", k=16).transform(people(3))
    answers = [site.post(URL, files={"file": pair}) for pair in files.items()]
    answers.append(site.post(URL, json=json.loads(files["a.json"])))
    answers.append(site.post(URL, content=files["a.csv"]))
    for answer in answers:
        assert (answer.json()["k"], answer.json()["samples"]) == (16, 3)
        assert answer.json()["user_id"] in (IDS, ["1", "2", "3"])
        np.testing.assert_allclose(answer.json()["features"], wanted, atol=1e-4)
    answer = site.post(f"{URL}&samples=500&format=csv", content=files["a.csv"])
    table = pl.read_csv(answer.content, infer_schema=False)
    assert (table.shape, table["user_id"].to_list()) == ((3, 65), IDS)


def test_a_person_without_text_keeps_their_place(site, people):
    body = {"user_id": ["a", "b"], "embeddings": [[None] * 768, people(1)[0].tolist()]}
    empty, full = site.post(URL, json=body).json()["features"]
    assert (empty, len(full)) == (None, 16)


def test_refusals(site, people):
    for body, words in [
        ({"json": {"embeddings": people(3)[:, ::-1].tolist()}}, "fingerprint"),
        ({"json": {"embeddings": [[1, 2]]}}, "768 dimensions"),
        ({"content": "id,text\na,Dear diary\n"}, "on your own machine"),
        ({"files": {"other": b"x"}}, '"file"'),
        ({"files": {"file": ("m.pickle", b"x")}}, "cannot be read"),
    ]:
        answer = site.post(URL, **body)
        assert (answer.status_code, words in answer.json()["detail"]) == (422, True)


def test_limits(serving, files, people):
    def zipped(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("embeddings.npy", bytes(3 * 10**6))

    with serving("--max-people", 2, "--max-megabytes", 1) as client:
        for body in [
            {"content": files["a.csv"]},
            {"content": bytes(2 * 10**6)},
            {"content": iter([bytes(10**5)] * 11)},
            {"files": {"file": ("a.csv.gz", gzip.compress(b"0" * 3 * 10**6))}},
            {"files": {"file": ("a.npz", written(zipped))}},
            {"files": {"file": ("a.xlsx", written(zipped))}},
        ]:
            assert client.post(URL, **body).status_code == 413
        assert client.post(URL, json={"embeddings": people(2).tolist()}).status_code == 200


def test_damaged_uploads_never_break_the_service(site, files):
    chance = random.Random(0)
    for name, clean in files.items():
        for _ in range(30):
            content = bytearray(clean)
            for _ in range(chance.randint(1, 3)):
                at = chance.randrange(-200, chance.choice([200, len(content)]))
                content[at : at + chance.choice([0, 1, 1, 9])] = chance.choice(
                    [chance.randbytes(1), b",", b"\n", b'"', b"9", b"["]
                )
            answer = site.post(URL, files={"file": (name, bytes(content))})
            assert answer.status_code in (200, 413, 422), name
    assert site.post(URL, content=files["a.csv"]).status_code == 200
