"""Run the task suite, and write its scores beside the models and into docs/evidence.md."""

import argparse
from pathlib import Path

from fewdims.building.corpora import Corpora
from fewdims.building.evidence import measure
from fewdims.building.learners import measure_learners
from fewdims.embedding.embedder import TextEmbedder
from fewdims.files import write_bytes
from fewdims.registry.catalogue import Catalogue
from fewdims.registry.manifest import EVIDENCE
from fewdims.reports.evidence import page_values
from fewdims.reports.rendering import render
from fewdims.reports.suite import suite_results

# How to measure each release, and how many people to take from corpora that have no outcomes.
MEASURES = {"v1": (measure, None), "v2": (measure_learners, 500)}

here = Path(__file__).parent
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, nargs="?", help="without it, only the docs are rewritten")
parser.add_argument("--release", nargs="+", choices=MEASURES, default=list(MEASURES))
given = parser.parse_args()
for release in given.release if given.data else ():
    run, unlabelled = MEASURES[release]
    corpora = Corpora(here / "corpora.toml", given.data, TextEmbedder(progress=True), unlabelled)
    evidence = run(corpora, Catalogue(), print).model_dump_json()
    write_bytes(here.parent / "models" / release / EVIDENCE, evidence.encode() + b"\n")
page = render("evidence.md", **page_values(*suite_results(Catalogue())))
write_bytes(here.parent / "docs" / "evidence.md", page.encode())
