"""Embedding speed, fidelity and memory, beside sentence-transformers and DLATK.

Needs `pip install sentence-transformers`. For DLATK, set DLATK to the dlatkInterface.py of an
environment that can embed, and NLTK_DATA to a folder with punkt. To time another version of
fewdims in the same run, set BEFORE to a folder that `pip install --target` put it in.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from measuring import FEWDIMS, bloggers_outcomes, command, corpus, embedded, header, row, seconds

import fewdims
from fewdims.embedding.encoder import ROBERTA
from fewdims.embedding.engines import splitter
from fewdims.embedding.hub import hub_file
from fewdims.embedding.pytorch.engine import has_bfloat16
from fewdims.evaluation.learner import Features
from fewdims.evaluation.suite import suite_scores
from fewdims.tables.output import write_people

SNAPSHOT = hub_file(ROBERTA.name, ROBERTA.revision, "config.json").parent
PEER_TYPE = "bfloat16" if has_bfloat16() else "float32"
FAST, EXACT = fewdims.Embedder(cache=False), fewdims.Embedder(precision="exact")


def inputs(data, times=1):
    """None of these corpora was used to calibrate or tune the int8 path."""
    covid = corpus(data, "labelled/covid_worry").texts
    return {
        "tweets": [person[-1] for person in covid[: 400 * times]],
        "posts": [person[0] for person in corpus(data, "labelled/blog").texts[: 101 * times]],
        "essays": [person[0] for person in corpus(data, "labelled/essays").texts[: 20 * times]],
    }


def fidelity(found, exact):
    a, b = ((x - exact.mean(0)) / exact.std(0) for x in (found, exact))
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def dlatk_seconds(texts, folder):
    folder = Path(tempfile.mkdtemp(dir=folder))
    (folder / "roberta-base").symlink_to(SNAPSHOT)
    with sqlite3.connect(folder / "corpus.db") as database:
        database.execute("CREATE TABLE msgs (message_id INT, user_id INT, message TEXT)")
        database.executemany("INSERT INTO msgs VALUES (?1, ?1, ?2)", enumerate(texts, 1))
        database.execute("CREATE INDEX people ON msgs (user_id)")
    options = "-t msgs -c user_id --add_embedding --emb_model roberta-base --emb_layers 11 "
    options += "--emb_msg_aggregation mean --batch_size 30 --db_engine sqlite -d"
    with (folder / "log").open("w") as log:
        run = [os.environ["DLATK"], *options.split(), folder / "corpus"]
        return command(*run, cwd=folder, stderr=log)[0]


def embed_command(texts, folder):
    pl.DataFrame({"text": texts}).write_csv(folder / "m.csv")
    return command(
        FEWDIMS, "embed", folder / "m.csv", "-o", folder / "e.npz", "--no-cache", "--quiet"
    )


_TIMER = """
import json, sys, time, fewdims
for line in sys.stdin:
    texts, start = json.loads(line), time.perf_counter()
    fewdims.Embedder(cache=False).transform(texts)
    print(time.perf_counter() - start, flush=True)
"""


@cache
def earlier_version():
    environment = os.environ | {"PYTHONPATH": os.environ["BEFORE"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", _TIMER], env=environment, **pipes)


def earlier_seconds(texts):
    if "BEFORE" not in os.environ:
        return np.nan
    print(json.dumps(texts), file=earlier_version().stdin, flush=True)
    return float(earlier_version().stdout.readline())


_SCRIPT = """
import csv, sys, numpy
from sentence_transformers import SentenceTransformer
texts = [row["text"] for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"))]
model = SentenceTransformer(sys.argv[2], device="cpu", model_kwargs={"dtype": sys.argv[3]})
numpy.save(sys.argv[1] + ".npy", model.encode(texts, batch_size=16))
"""


def pilot(data, folder):
    people = corpus(data, "labelled/covid_worry").texts
    texts = [" ".join(words[:40]) for p in people if len(words := p[0].split()) >= 40][:50]
    script = [sys.executable, "-c", _SCRIPT, folder / "m.csv", SNAPSHOT, PEER_TYPE]
    quiet = {"stderr": subprocess.DEVNULL}
    runs = [(embed_command(texts, folder)[0], command(*script, **quiet)[0]) for _ in range(5)]
    ours, theirs = np.median(runs, axis=0)
    header(["Whole commands", "fewdims", "sentence-transformers", "Ratio"])
    row("50 answers of 40 words", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×")


def speed(data, folder):
    from sentence_transformers import SentenceTransformer
    from transformers import AutoTokenizer

    peers = {
        attention: SentenceTransformer(
            str(SNAPSHOT),
            device="cpu",
            model_kwargs={"dtype": PEER_TYPE, "attn_implementation": attention},
        )
        for attention in ("sdpa", "eager")
    }
    decode = AutoTokenizer.from_pretrained(SNAPSHOT).decode
    header(["Input", "Tokens", "fewdims", "Before", "sentence-transformers", "Ratio", "Fidelity"])
    for name, texts in inputs(data).items():
        # The peer would drop what is past 512 tokens, so it gets the same pieces that we embed.
        pieces = [piece for pieces in splitter(ROBERTA).split(texts) for piece in pieces]
        whole = [decode(piece.ids[piece.text]) for piece in pieces]
        sizes = {"tweets": (8, 16, 32), "posts": (1, 2, 4), "essays": (1, 2, 4)}[name]
        trials = {
            (attention, size): seconds(partial(peer.encode, whole, batch_size=size))
            for attention, peer in peers.items()
            for size in sizes
        }
        attention, size = min(trials, key=trials.get)
        theirs = partial(peers[attention].encode, whole, batch_size=size)
        ours, found = partial(FAST.transform, texts), FAST.transform(texts)
        runs = [(seconds(ours), earlier_seconds(texts), seconds(theirs)) for _ in range(3)]
        mine, before, peer = np.min(runs, axis=0)
        cosines = fidelity(found, EXACT.transform(texts))
        row(
            f"{len(texts)} {name}",
            f"{sum(piece.tokens for piece in pieces):,}",
            f"{mine:.2f} s",
            f"{before:.2f} s",
            f"{peer:.2f} s ({attention}, batches of {size})",
            f"{peer / mine:.1f}×",
            f"{cosines.mean():.4f} ({cosines.min():.4f})",
        )


def dlatk(data, folder):
    header(["Input", "DLATK", "`fewdims embed`", "Ratio", "`Embedder`, loaded", "Ratio"])
    FAST.transform(["load"])
    for name, texts in inputs(data).items():
        theirs, ours = dlatk_seconds(texts, folder), embed_command(texts, folder)[0]
        loaded = seconds(partial(FAST.transform, texts))
        cells = [cell for t in (ours, loaded) for cell in (f"{t:.1f} s", f"{theirs / t:.0f}×")]
        row(f"{len(texts)} {name}", f"{theirs:.0f} s", *cells)


def growth(data, folder):
    header(["`fewdims embed`", "Time", "Peak memory"])
    for times in (1, 10):
        texts = [text for texts in inputs(data, times).values() for text in texts]
        elapsed, peak = embed_command(texts, folder)
        row(
            f"{len(texts):,} messages, {sum(map(len, texts)):,} characters",
            f"{elapsed:.1f} s",
            f"{peak:,.0f} MB",
        )


def accuracy(data, folder, count=600):
    """Bloggers' first posts, cut to 100 words so that the float32 pass stays short."""
    people = corpus(data, "labelled/blog")
    texts = [" ".join(person[0].split()[:100]) for person in people.texts[:count]]
    outcomes = bloggers_outcomes(data, count, "age", "gender")
    exact, fast = EXACT.transform(texts), FAST.transform(texts)
    header(["People", "k", "Outcome", "r, exact", "r, fast"])
    for samples in (100, 400):
        model = fewdims.load("demographics", samples)
        features = [Features("pca", model.transform(vectors)) for vectors in (exact, fast)]
        for name, scores in suite_scores(features, outcomes, samples).items():
            row(samples, model.k, name, *(f"{r:.4f}" for r in scores))


def commands(data, folder):
    ids, vectors = embedded(data, "fit/blog", 10_000)
    header(["Command", "Time (median of 3)", "Peak memory"])

    def measure(label, *arguments):
        elapsed, peak = np.median([command(FEWDIMS, *arguments) for _ in range(3)], axis=0)
        row(label, f"{elapsed:.2f} s", f"{peak:,.0f} MB")

    measure("`--help`", "--help")
    for suffix in ("csv", "parquet", "npz"):
        write_people(source := folder / f"e.{suffix}", ids, vectors, "embeddings", {})
        for domain in ("mental-health", "demographics"):
            options = ["--domain", domain, "-o", folder / "f.csv", "--quiet"]
            k = fewdims.load(domain, len(ids)).k
            measure(
                f"`reduce`, 10,000 people, {suffix} to {k} features", "reduce", source, *options
            )
    for times in (1, 10):
        np.save(folder / "e.npy", np.tile(vectors, (times, 1)))
        options = ["--domain", "own", "-o", folder / "lab", "--quiet"]
        measure(f"`fit`, {len(ids) * times:,} people, npy", "fit", folder / "e.npy", *options)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, pilot, dlatk, growth, accuracy, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fit/ and labelled/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in given.only:
            parts[part](given.data, Path(scratch))
