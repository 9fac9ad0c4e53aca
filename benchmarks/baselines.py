"""`fewdims evaluate --compare` on two corpora: the table and the figure of docs/comparing.md."""

import argparse
import shutil
import subprocess
from pathlib import Path

import polars as pl
from measuring import FEWDIMS, header, row
from playwright.sync_api import sync_playwright

from fewdims.analyses.baselines import METHODS, baselines_plot
from fewdims.evaluation.baselines.comparison import BaselineScore
from fewdims.reports.rendering import decimal, static_files

TASKS = {
    "Stress in Reddit posts": ("dreaddit", "stress", "mental-health"),
    "Age from texts on COVID-19": ("covid_worry", "age", "demographics"),
}


def compare(data, output, corpus, outcome, domain):
    folder, output = data / "labelled" / corpus, output / corpus
    scores = pl.read_csv(folder / "outcomes.csv", columns=["user_id", outcome])
    if outcome == "stress":  # a few posts were judged partly stressed; the rest make two classes
        scores = scores.filter(pl.col(outcome).is_in([0.0, 1.0]))
    output.mkdir(parents=True, exist_ok=True)
    scores.write_csv(output / "outcomes.csv")
    files = [folder / "messages.csv.gz", "--outcomes", output / "outcomes.csv", "-o", output]
    options = ["--outcome", outcome, "--domain", domain, "--compare"]
    subprocess.run([FEWDIMS, "evaluate", *files, *options], check=True)
    return [BaselineScore(**found) for found in pl.read_csv(output / "comparison.csv").to_dicts()]


def draw(results, path):
    plots = [baselines_plot(title, baseline_scores) for title, baseline_scores in results.items()]
    plots += [baselines_plot("Validation error", found, "error") for found in results.values()]
    style = static_files()["site.css"].decode() + "figure:not(:nth-child(n+3)) ul {display: none}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 832, "height": 600}, device_scale_factor=1.25)
        page.set_content(
            f"<style>{style}</style><div "
            f"class=pair>{''.join(plot.__html__() for plot in plots)}</div>"
        )
        page.screenshot(path=path, full_page=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("output", type=Path, help="a folder for the reports and ladder.png")
    given = parser.parse_args()
    results = {title: compare(given.data, given.output, *task) for title, task in TASKS.items()}
    baseline_scores = [baseline_score for found in results.values() for baseline_score in found]
    header(
        ["Method", *(f"{s.outcome} {s.samples:,}" for s in baseline_scores if s.method == "full")]
    )
    for method, label in METHODS.items():
        row(label, *(decimal(s.score) for s in baseline_scores if s.method == method))
    draw(results, given.output / "ladder.png")
