"""The grid beside a plain RidgeCV loop, the default report, and our PCA beside the authors'."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import FEWDIMS, bloggers_outcomes, command, embedded, header, row, seconds
from sklearn.linear_model import RidgeCV

import fewdims
from fewdims.evaluation.learner import Features
from fewdims.evaluation.protocol import bootstrap, grid
from fewdims.evaluation.ridge import PENALTIES
from fewdims.evaluation.suite import suite_scores
from fewdims.registry.importing import read_pickle
from fewdims.rule import SIZES
from fewdims.tables.output import write_people


def bloggers(data, count, *names):
    _, vectors = embedded(data, "labelled/blog", count)
    return vectors, bloggers_outcomes(data, count, *names)


def plain_loop(features, y, splits):
    """With copies as weights, RidgeCV leaves a person's copies out together, as we do."""
    scores = []
    for train, test in splits:
        people, copies = np.unique(train, return_counts=True)
        for f in features:
            model = RidgeCV(PENALTIES).fit(f.values[people], y[people], sample_weight=copies)
            scores.append(np.corrcoef(model.predict(f.values[test]), y[test])[0, 1])
    return np.array(scores)


def speed(data):
    vectors, (age,) = bloggers(data, 2000, "age")
    features = [
        Features(f"pca-{k}", fewdims.load("demographics", k=k).transform(vectors)) for k in SIZES
    ]
    splits = [split for drawn in bootstrap(np.arange(2000)).values() for split in drawn]
    difference = grid(features, [age], splits).ravel() - plain_loop(features, age.values, splits)
    times = [
        (
            seconds(lambda: grid(features, [age], splits)),
            seconds(lambda: plain_loop(features, age.values, splits)),
        )
        for _ in range(3)
    ]
    ours, theirs = np.min(times, axis=0)
    header(["Fits", "fewdims", "`RidgeCV` loop", "Ratio", "Largest difference in r"])
    row(
        len(difference),
        f"{ours:.2f} s",
        f"{theirs:.2f} s",
        f"{theirs / ours:.1f}×",
        f"{abs(difference).max():.0e}",
    )


def reports(data, folder):
    header(["`fewdims evaluate` on embeddings", "Time"])
    for name, count, domain in [
        ("kjell_dep_wor", 500, "mental-health"),
        ("essays", 500, "personality"),
        ("blog", 500, "demographics"),
        ("covid_worry", 2471, "mental-health"),
    ]:
        write_people(folder / "e.csv", *embedded(data, f"labelled/{name}", count), "embeddings", {})
        options = ["--outcomes", data / "labelled" / name / "outcomes.csv", "--domain", domain]
        elapsed, _ = command(
            FEWDIMS, "evaluate", folder / "e.csv", *options, "-o", folder / name, "--quiet"
        )
        outcomes = pl.read_csv(folder / name / "results.csv")["outcome"].n_unique()
        row(f"{count:,} people of {name}, {outcomes} outcomes", f"{elapsed:.1f} s")


def against_the_authors(data, fb20):
    vectors, outcomes = bloggers(data, 1000, "age", "gender")
    header(["k", "Outcome", "Our PCA", "The authors' fb20"])
    for k in (16, 64):
        models = fewdims.load("demographics", k=k), read_pickle(fb20)[0].first(k)
        features = [Features("pca", model.transform(vectors)) for model in models]
        for name, scores in suite_scores(features, outcomes, 100).items():
            row(k, name, *(f"{r:.3f}" for r in scores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("--fb20", type=Path, help="the authors' rpca_roberta_256_D_20.pickle")
    given = parser.parse_args()
    speed(given.data)
    with tempfile.TemporaryDirectory() as scratch:
        reports(given.data, Path(scratch))
    if given.fb20:
        against_the_authors(given.data, given.fb20)
