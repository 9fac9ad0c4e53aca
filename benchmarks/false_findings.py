"""How often each study design is called significant, with no real effect and with a planted one.

The embeddings are real ones, from corpora that guided no shipped model.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from designs import DESIGNS, OUTCOMES, rates, signal, verdicts
from measuring import corpus, header, row

import fewdims

CORPORA = {"labelled/dreaddit": 800, "labelled/blog": 500, "labelled/essays": 450}
PLANTED = 0.8  # standard deviations of the noise, which is a true r of about .6
ADDED = " Sorry, I was not sure that my first answer went through."


def some_texts(data, name, count):
    texts = corpus(data, name).texts
    return [texts[i] for i in np.sort(np.random.default_rng(0).permutation(len(texts))[:count])]


def drawing(data):
    """Each corpus is moved to the first one's mean, so that genre makes no clusters of its own."""
    embedder = fewdims.Embedder(progress=True)
    parts = [embedder.transform(some_texts(data, *pair)) for pair in CORPORA.items()]
    pool = np.vstack([part - part.mean(0) + parts[0].mean(0) for part in parts])
    return lambda random, count: pool[random.choice(len(pool), count, replace=False)]


def resent_texts(texts, change, effect, seeds, embedded):
    """25 of 80 people send their real text again. It goes to the library as text, or `embedded`."""
    found = []
    for seed in seeds:
        random = np.random.default_rng(seed)
        own = [texts[i] for i in random.choice(len(texts), 80, replace=False)]
        frame = pl.DataFrame({"user_id": range(105), "text": own + list(map(change, own[:25]))})
        vectors = fewdims.embed(frame, quiet=True)
        frame = vectors if embedded else frame
        for name in OUTCOMES:
            y = effect * signal(vectors.head(80)) + random.normal(size=80)
            frame = frame.with_columns(pl.Series(name, np.append(y, y[:25])))
        found += verdicts(frame, {}, seed)["verdict"]
    return np.mean(found)


def cells(found):
    return ", ".join(f"{share:.1%}" for share in found.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("--studies", type=int, default=40, help="each has ten outcomes")
    parser.add_argument("--seed", type=int, default=1000, help="of the first study")
    given = parser.parse_args()
    fewer = max(given.studies // 8, 1)
    draw = drawing(given.data)
    header(["Design", "No effect", "Planted effect"])
    for title, design in DESIGNS.items():
        null = rates(design, draw, 0, given.studies, given.seed)
        row(title, cells(null), cells(rates(design, draw, PLANTED, fewer, given.seed)))
    texts = [" ".join(person) for person in some_texts(given.data, "labelled/dreaddit", 800)[:200]]
    seeds = range(given.seed, given.seed + given.studies)
    for title, change in {"in lower case": str.lower, "added to": lambda t: t + ADDED}.items():
        for embedded in (False, True):
            null = resent_texts(texts, change, 0, seeds, embedded)
            planted = resent_texts(texts, change, PLANTED, seeds[:fewer], embedded)
            kind = "embeddings" if embedded else "texts"
            row(f"25 of 80 real texts {title}, as {kind}", f"{null:.1%}", f"{planted:.1%}")
