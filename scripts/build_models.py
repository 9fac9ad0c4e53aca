"""Embed the corpora in corpora.toml and write a release. A stopped run resumes from the cache."""

import argparse
from pathlib import Path

from fewdims.building.corpora import Corpora
from fewdims.building.release import build_release
from fewdims.embedding.embedder import TextEmbedder

here = Path(__file__).parent
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds fit/ and labelled/")
parser.add_argument("-o", "--output", type=Path, default=here.parent / "models" / "v1")
given = parser.parse_args()
corpora = Corpora(here / "corpora.toml", given.data, TextEmbedder(progress=True))
build_release(corpora, given.output, print)
