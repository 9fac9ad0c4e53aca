"""Run the task suite, and write its scores beside the models and into docs/evidence.md."""

import argparse
from pathlib import Path

from fewdims.building.corpora import Corpora
from fewdims.building.evidence import measure
from fewdims.embedding.embedder import TextEmbedder
from fewdims.files import write_bytes
from fewdims.registry.catalogue import Catalogue
from fewdims.registry.manifest import EVIDENCE
from fewdims.reports.evidence import page_values
from fewdims.reports.rendering import render
from fewdims.reports.suite import SuiteResults

here = Path(__file__).parent
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, nargs="?", help="without it, only the docs are rewritten")
parser.add_argument("--release", type=Path, default=here.parent / "models" / "v1")
given = parser.parse_args()
if given.data:
    corpora = Corpora(here / "corpora.toml", given.data, TextEmbedder(progress=True))
    evidence = measure(corpora, Catalogue(given.release), print)
    write_bytes(given.release / EVIDENCE, evidence.model_dump_json().encode() + b"\n")
page = render("evidence.md", **page_values(SuiteResults((given.release / EVIDENCE).read_bytes())))
write_bytes(here.parent / "docs" / "evidence.md", page.encode())
