"""Every feature through each interface that has it, on a small and a large input."""

import argparse
import os
import re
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
from fewdims.plan.keywords import listed
from fewdims.tables.output import as_frame

SITE = "http://127.0.0.1:8731"
DOMAIN = ["--domain", "demographics"]


def prepare(data):
    """Small and large files, in the current folder. Nothing was tuned on them."""
    for name, count in (("labelled/blog", 100), ("fit/blog", 10_000)):
        ids, vectors = embedded(data, name, count)
        as_frame(ids, vectors, "dim").write_csv(f"embeddings{count}.csv")
        scores = pl.read_csv(data / name / "outcomes.csv").select("user_id", "age", "gender")
        scores.write_csv(f"embeddings{count}-outcomes.csv")
        # The same rows as a questionnaire, and as a diary of five days a person.
        age = pl.col("age")
        more = scores.with_columns(q1=age // 3, q2=20 - age // 4, half=pl.int_range(pl.len()) % 2)
        survey = as_frame(ids, vectors, "dim").join(more.cast({"user_id": str}), "user_id")
        survey.write_csv(f"survey{count}.csv")
        diary = survey.drop("gender").with_columns(user_id=pl.int_range(count) // 5)
        diary.write_csv(f"diary{count}.csv")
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


def cli(*arguments):
    return command(FEWDIMS, *arguments, stderr=subprocess.DEVNULL)[0]


def get(path):
    return seconds(lambda: client.get(path, follow_redirects=True).raise_for_status())


def post(count, method="pca"):
    with Path(f"embeddings{count}.csv").open("rb") as file:
        path = f"/api/v1/reduce?domain=demographics&format=csv&method={method}"
        return seconds(lambda: client.post(path, files={"file": file}).raise_for_status())


def result_page(samples):
    return seconds(lambda: page.goto(f"{SITE}/?domain=demographics&samples={samples}"))


def analyze(stem, marks=None, more=None, reverse=None, like=None, **files):
    """From sending the files to the page of results, with no time to check the columns."""
    page.goto(f"{SITE}/analyze")
    for field, name in (files | {"people": f"{stem}.csv"}).items():
        page.set_input_files(f"[name={field}]", name)
    time.sleep(3)  # as short a time as a person takes to choose a file
    start = time.perf_counter()
    page.click("button:text('Check the columns')")
    page.click("summary:text('More choices')")
    for column, mark in (marks or {}).items():
        page.get_by_label(column, exact=True).select_option(mark)
    if reverse:
        page.get_by_label(f"reversed: {reverse}").check()
    domain = {} if "predictor" in files else {"domain": "demographics"}
    for field, value in (domain | (more or {})).items():
        control = page.locator(f"[name={field}]")
        control.check() if value is True else control.select_option(value)
    if marks:  # a job starts only once its outcomes have been shown
        page.click("button:text('Check my choices')")
    if like:
        page.get_by_label("What it measures").select_option(like)
    page.click("button[name=start]")
    page.wait_for_function("() => document.title.includes('Your results')", polling=20)
    return time.perf_counter() - start


def both(name, data, output, **options):
    """The times of a command, and of the library's function with the same options."""

    def filled(size):
        given = options | {"data": data, "output": output}
        return {key: v.format(size) if isinstance(v, str) else v for key, v in given.items()}

    def as_command(size):
        given = filled(size)
        words = [name.removesuffix("_pickle"), given.pop("data")]
        for key, value in given.items():
            flag = f"--{'no-' * (value is False)}{key.replace('_', '-')}"
            words += [flag] if isinstance(value, bool) else [flag, *listed(value)]
        return cli(*words)

    def as_function(size):
        return seconds(partial(getattr(fewdims, name), **filled(size), quiet=True))

    return as_command, as_function


def features():
    """For each feature, its two sizes and its time in the browser, HTTP, CLI and library."""
    reduce, evaluate = (
        partial(both, name, output=output, domain="demographics")
        for name, output in (("reduce", "out.csv"), ("evaluate", "report"))
    )
    numbers, texts = "embeddings{}.csv", "texts{}.csv"
    scores, their_scores = "embeddings{}-outcomes.csv", "texts{}-outcomes.csv"
    predictor = "report/predictor.npz"
    examples = {"output": "out.csv", "examples": "examples{}.csv", "cache": False}
    marks = {"q1": "new-scale", "q2": "new-scale", "half": "control", "gender": "by"}
    analyses = {"scale": "s=q1,-q2", "like": "s=age", "control": "half", "by": "gender"}
    return {
        ("Get a matrix and a plan", 50, 10_000): (
            result_page,
            lambda n: get(f"/download?domain=demographics&samples={n}"),
            lambda n: cli("recommend", *DOMAIN, "--samples", n),
            lambda n: seconds(partial(fewdims.load, "demographics", n)),
        ),
        ("Embeddings to features", 100, 10_000): (
            lambda n: analyze(f"embeddings{n}"),
            post,
            *reduce(numbers),
        ),
        ("Embeddings to constructs", 100, 10_000): (
            lambda n: analyze(f"embeddings{n}", more={"method": "named"}),
            partial(post, method="named"),
            *reduce(numbers, method="named"),
        ),
        ("Embeddings to a report", 100, 10_000): (
            lambda n: analyze(f"embeddings{n}", outcomes=scores.format(n)),
            None,
            *evaluate(numbers, outcomes=scores),
        ),
        ("`predict`", 100, 10_000): (
            lambda n: analyze(f"embeddings{n}", predictor=predictor),
            None,
            *both("predict", numbers, "out.csv", predictor=predictor),
        ),
        ("`--scale`, `--like`, `--control` and `--by`", 100, 10_000): (
            lambda n: analyze(f"survey{n}", marks, reverse="q2", like="age"),
            None,
            *evaluate("survey{}.csv", **analyses),
        ),
        ("`--repeated`", 100, 10_000): (
            lambda n: analyze(f"diary{n}", {"age": "score"}, {"repeated": True}),
            None,
            *evaluate("diary{}.csv", outcome="age", repeated=True),
        ),
        ("Texts to features", 80, 500): (
            lambda n: analyze(f"texts{n}"),
            None,
            *reduce(texts, cache=False),
        ),
        ("Texts to a report, with `--explain`", 80, 500): (
            lambda n: analyze(f"texts{n}", more={"explain": True}, outcomes=their_scores.format(n)),
            None,
            *evaluate(texts, outcomes=their_scores, explain=True, cache=False),
        ),
        ("`publish`", 100, 10_000): (
            *(None, None),
            lambda n: cli("publish", f"site{n}", "--models", f"own{n}"),
            None,
        ),
    } | {
        key: (None, None, *runs)
        for key, runs in {
            ("`embed`, from the cache", 80, 500): both("embed", texts, "out.csv"),
            ("`--compare words word2vec`", 80, 500): evaluate(
                texts, outcomes=their_scores, outcome="openness", compare=["words", "word2vec"]
            ),
            ("`fit`", 100, 10_000): both("fit", numbers, "fitted", domain="own"),
            ("`import`", 16, 512): both("import_pickle", "{}.pickle", "imported", domain="own"),
            ("`classify`", 50, 3000): both("classify", "answers{}.csv", **examples),
            ("`train`", 50, 3000): both("train", "examples{}.csv", "net.safetensors"),
            ("`classify --relation`", 50, 3000): both(
                "classify", "answers{}.csv", relation="net.safetensors", **examples
            ),
        }.items()
    }


def shown(elapsed):
    return f"{elapsed:.2g}" if elapsed < 10 else f"{elapsed:.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--only", help="a pattern that picks some of the rows")
    data = (given := parser.parse_args()).data.resolve()
    serve = [FEWDIMS, "serve", "--analyze", "--port", SITE.rpartition(":")[2]]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(serve, stderr=subprocess.DEVNULL) as server,
        sync_playwright() as playwright,
        httpx.Client(base_url=SITE, timeout=300) as client,
    ):
        try:
            os.chdir(folder)
            prepare(data)
            fewdims.embed("texts500.csv")  # fills the cache
            for count in (100, 10_000):
                fewdims.fit(f"embeddings{count}.csv", domain="own", output=f"own{count}")
            for k in (16, 512):
                link = f"/models/v1/demographics/pca-{k}.pickle"
                Path(f"{k}.pickle").write_bytes(client.get(link).content)
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(600_000)
            header(["Seconds, small / large", "Browser", "HTTP", "Command", "Library"])
            for (title, *sizes), runs in features().items():
                if given.only and not re.search(given.only, title):
                    continue
                cells = [" / ".join(shown(run(n)) for n in sizes) if run else "" for run in runs]
                row(f"{title}, {sizes[0]:,} / {sizes[1]:,}", *cells)
        finally:
            server.terminate()
