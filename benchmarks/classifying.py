"""The accuracy of `fewdims classify` on HuffPost's test classes and on banking77."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from measuring import five_a_class, header, row

from fewdims.embedding.embedder import TextEmbedder
from fewdims.evaluation.metrics import mean_and_reach
from fewdims.fewshot.prototypes import ENCODER, LAYER, NearestMean, spoken_names

EMBEDDING = TextEmbedder(ENCODER, LAYER, progress=True)


def embed(texts):
    return EMBEDDING([[text] for text in texts])


def huffpost(data, queries, episodes):
    """Five-way two-shot. The unlabelled texts are the episode's own queries, and no others."""
    frame = pl.read_csv(data / "fewshot/huffpost/texts.csv.gz").filter(split="test")
    groups = frame.partition_by("label", as_dict=True)
    vectors = np.array([embed(group["text"]) for group in groups.values()])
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
        examples = five_a_class(frame, seed)
        labels = examples["label"].to_numpy()
        yield texts, test["label"].to_numpy(), embed(examples["text"]), labels, names


def report(title, episodes):
    scores = [
        [
            np.mean(
                NearestMean.of(texts, examples, labels, used).probabilities().argmax(1) == truth
            )
            for used in (names, None)
        ]
        for texts, truth, examples, labels, names in episodes
    ]
    cells = [f"{m:.1%} ± {100 * r:.1f}" for m, r in np.transpose(mean_and_reach(np.array(scores)))]
    row(title, f"{len(scores):,}", *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fewshot/")
    given = parser.parse_args()
    header(["NearestMean", "Episodes", "With class names", "Without"])
    report("HuffPost, 15 texts a class", huffpost(given.data, [15] * 5, 1000))
    uneven = [150, 30, 10, 5, 5]
    report("HuffPost, 150, 30, 10, 5 and 5", huffpost(given.data, uneven, 200))
    report("banking77", banking(given.data, 3))
