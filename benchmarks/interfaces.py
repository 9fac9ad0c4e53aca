"""Every feature through each interface that has it, on a small and a large input."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import httpx
import polars as pl
from measuring import FEWDIMS, command, corpus, embedded, header, row, seconds
from playwright.sync_api import sync_playwright

import fewdims
from fewdims.tables.output import as_frame

SITE = "http://127.0.0.1:8731"
DOMAIN = ["--domain", "demographics"]


def prepare(data):
    """Small and large files, in the current folder. Nothing was tuned on them."""
    ids, vectors = embedded(data, "fit/blog", 10_000)
    scores = pl.read_csv(data / "fit/blog/outcomes.csv").select("user_id", "age", "gender")
    for count in (100, 10_000):
        as_frame(ids[:count], vectors[:count], "dim").write_csv(f"embeddings{count}.csv")
        scores.write_csv(f"embeddings{count}-outcomes.csv")
    people = corpus(data, "labelled/persuasion")
    scores = pl.read_csv(data / "labelled/persuasion/outcomes.csv", infer_schema=False)
    for count in (80, 500):
        frame = pl.DataFrame({"user_id": people.ids[:count], "text": people.texts[:count]})
        frame.explode("text").write_csv(f"texts{count}.csv")
        scores.select("user_id", "age", "openness").write_csv(f"texts{count}-outcomes.csv")
    banking = pl.read_csv(data / "fewshot/banking77/texts.csv.gz").filter(split="train")
    for count, classes, each in ((50, 6, 5), (3000, 77, 10)):
        own = banking.filter(pl.col("label").rank("dense") <= classes).drop("split")
        own.group_by("label", maintain_order=True).tail(each).write_csv(f"examples{count}.csv")
        own.sample(count, seed=0).select("text").write_csv(f"answers{count}.csv")
    return vectors, people.texts


def cli(*arguments):
    return command(FEWDIMS, *arguments, stderr=subprocess.DEVNULL)[0]


def get(path):
    return seconds(lambda: client.get(path, follow_redirects=True).raise_for_status())


def post(count):
    with Path(f"embeddings{count}.csv").open("rb") as file:
        path = "/api/v1/reduce?domain=demographics&format=csv"
        return seconds(lambda: client.post(path, files={"file": file}).raise_for_status())


def result_page(samples):
    return seconds(lambda: page.goto(f"{SITE}/?domain=demographics&samples={samples}"))


def analyze(stem, outcomes=False):
    """From sending the files to the page of results, with no time to check the columns."""
    page.goto(f"{SITE}/analyze")
    page.set_input_files("[name=people]", f"{stem}.csv")
    page.set_input_files("[name=outcomes]", [f"{stem}-outcomes.csv"] * outcomes)
    time.sleep(3)  # as short a time as a person takes to choose a file
    start = time.perf_counter()
    page.click("button:text('Check the columns')")
    page.select_option("[name=domain]", "demographics")
    page.click("button[name=start]")
    page.wait_for_function("() => document.getElementById('methods')", polling=20)
    return time.perf_counter() - start


def evaluate(stem, *more):
    outcomes = ["--outcomes", f"{stem}-outcomes.csv"]
    return cli("evaluate", f"{stem}.csv", *outcomes, *DOMAIN, "-o", "report", *more)


def classify(count, *more):
    files = [f"answers{count}.csv", "--examples", f"examples{count}.csv", "-o", "out.csv"]
    return cli("classify", *files, "--no-cache", *more)


def features(vectors, texts):
    """For each feature, its two sizes and its time in the browser, HTTP, CLI and library."""

    def load(samples):
        return fewdims.load("demographics", samples)

    def embed(count):
        return fewdims.Embedder(cache=False).transform(texts[:count])

    def timed(work):
        return lambda size: seconds(partial(work, size))

    return {
        ("Get a matrix: people", 50, 10_000): (
            result_page,
            lambda n: get(f"/download?domain=demographics&samples={n}"),
            lambda n: cli("recommend", *DOMAIN, "--samples", n),
            timed(load),
        ),
        ("Embeddings to features: people", 100, 10_000): (
            lambda n: analyze(f"embeddings{n}"),
            post,
            lambda n: cli("reduce", f"embeddings{n}.csv", *DOMAIN, "-o", "out.csv"),
            timed(lambda n: load(n).transform(vectors[:n])),
        ),
        ("Embeddings to a report: people", 100, 10_000): (
            lambda n: analyze(f"embeddings{n}", True),
            None,
            lambda n: evaluate(f"embeddings{n}"),
        ),
        ("Texts to features: people", 80, 500): (
            lambda n: analyze(f"texts{n}"),
            None,
            lambda n: cli("reduce", f"texts{n}.csv", *DOMAIN, "-o", "out.csv", "--no-cache"),
            timed(lambda n: load(n).transform(embed(n))),
        ),
        ("Texts to a report: people", 80, 500): (
            lambda n: analyze(f"texts{n}", True),
            None,
            lambda n: evaluate(f"texts{n}", "--no-cache"),
        ),
        ("`embed` again, from the cache: people", 80, 500): (
            *(None, None),
            lambda n: cli("embed", f"texts{n}.csv", "-o", "out.csv"),
            timed(lambda n: fewdims.Embedder().transform(texts[:n])),
        ),
    } | {
        key: (None, None, run)
        for key, run in {
            ("`--compare words word2vec`: people", 80, 500): lambda n: evaluate(
                f"texts{n}", "--outcome", "openness", "--compare", "words", "word2vec"
            ),
            ("`fit`: people", 100, 10_000): lambda n: cli(
                "fit", f"embeddings{n}.csv", "--domain", "own", "-o", f"own{n}"
            ),
            ("`publish`: that model", 100, 10_000): lambda n: cli(
                "publish", f"site{n}", "--models", f"own{n}"
            ),
            ("`import`: k", 16, 512): lambda k: cli(
                "import", f"{k}.pickle", "--domain", "own", "-o", f"imported{k}"
            ),
            ("`classify`: texts", 50, 3000): classify,
            ("`train`: examples", 30, 770): lambda n: cli(
                "train", f"examples{50 if n == 30 else 3000}.csv", "-o", "net.safetensors"
            ),
            ("`classify --relation`: texts", 50, 3000): lambda n: classify(
                n, "--relation", "net.safetensors"
            ),
        }.items()
    }


def shown(elapsed):
    return f"{elapsed:.2g}" if elapsed < 10 else f"{elapsed:.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data.resolve()
    serve = [FEWDIMS, "serve", "--analyze", "--port", SITE.rpartition(":")[2]]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(serve, stderr=subprocess.DEVNULL) as server,
        sync_playwright() as playwright,
        httpx.Client(base_url=SITE, timeout=300) as client,
    ):
        try:
            os.chdir(folder)
            vectors, texts = prepare(data)
            fewdims.Embedder().transform(texts[:500])  # fills the cache
            for k in (16, 512):
                link = f"/models/v1/demographics/pca-{k}.pickle"
                Path(f"{k}.pickle").write_bytes(client.get(link).content)
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(600_000)
            header(["Seconds, small / large", "Browser", "HTTP", "Command", "Library"])
            for (title, *sizes), runs in features(vectors, texts).items():
                cells = [" / ".join(shown(run(n)) for n in sizes) if run else "" for run in runs]
                row(f"{title} {sizes[0]:,} / {sizes[1]:,}", *[*cells, ""][:4])
        finally:
            server.terminate()
