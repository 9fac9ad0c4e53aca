"""The accuracy of `fewdims classify` on HuffPost's test classes and on banking77."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from measuring import header, row

from fewdims.embedding.people import Embedding
from fewdims.fewshot.prototypes import ENCODER, LAYER, Task, spoken_names

EMBEDDING = Embedding(ENCODER, LAYER, progress=True)


def embed(texts):
    return EMBEDDING([[text] for text in texts])


def huffpost(data, queries, episodes, per_class):
    """Five-way two-shot. The unlabelled texts are the episode's own queries, and no others."""
    frame = pl.read_csv(data / "fewshot/huffpost/texts.csv.gz").filter(split="test")
    groups = frame.partition_by("label", as_dict=True)
    vectors = np.array([embed(group["text"][:per_class]) for group in groups.values()])
    names, random = embed(spoken_names([label for (label,) in groups])), np.random.default_rng(0)
    for _ in range(episodes):
        classes = random.choice(len(vectors), 5, replace=False)
        drawn = [
            random.permutation(vectors[c])[: 2 + n] for c, n in zip(classes, queries, strict=True)
        ]
        examples, texts = np.vstack([d[:2] for d in drawn]), np.vstack([d[2:] for d in drawn])
        yield texts, np.repeat(range(5), queries), examples, np.repeat(range(5), 2), names[classes]


def banking(data, episodes):
    """Five examples a class from the training split, and the whole test split to class."""
    frame = pl.read_csv(data / "fewshot/banking77/texts.csv.gz")
    classes = sorted(set(frame["label"]))
    frame = frame.with_columns(pl.col("label").cast(pl.Enum(classes)).to_physical().cast(pl.Int64))
    test, names = frame.filter(split="test"), embed(spoken_names(classes))
    texts = embed(test["text"])
    for seed in range(episodes):
        shuffled = frame.filter(split="train").sample(fraction=1, shuffle=True, seed=seed)
        examples = shuffled.group_by("label", maintain_order=True).head(5)
        labels = examples["label"].to_numpy()
        yield texts, test["label"].to_numpy(), embed(examples["text"]), labels, names


def report(title, episodes):
    scores = [
        [
            np.mean(Task.of(texts, examples, labels, used).probabilities().argmax(1) == truth)
            for used in (names, None)
        ]
        for texts, truth, examples, labels, names in episodes
    ]
    reaches = 1.96 * np.std(scores, 0, ddof=1) / np.sqrt(len(scores))
    cells = [f"{m:.1%} ± {r:.1%}" for m, r in zip(np.mean(scores, 0), reaches, strict=True)]
    row(title, f"{len(scores):,}", *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fewshot/")
    parser.add_argument("--per-class", type=int, default=900, help="headlines to draw from")
    given = parser.parse_args()
    header(["Task", "Episodes", "With class names", "Without"])
    report("HuffPost, 15 texts a class", huffpost(given.data, [15] * 5, 1000, given.per_class))
    uneven = [150, 30, 10, 5, 5]
    report("HuffPost, 150, 30, 10, 5 and 5", huffpost(given.data, uneven, 200, given.per_class))
    report("banking77", banking(given.data, 3))
