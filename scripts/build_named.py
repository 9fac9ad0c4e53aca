"""Write release v2, with its named constructs, and the sketches of who guided v1 and v2."""

import argparse
from pathlib import Path

from fewdims.building.corpora import Corpora
from fewdims.building.release import build_named_release, guiding_sketches
from fewdims.embedding.embedder import TextEmbedder
from fewdims.files import write_bytes
from fewdims.registry.manifest import SKETCHES

here = Path(__file__).parent
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds fit/ and labelled/")
parser.add_argument("-o", "--output", type=Path, default=here.parent / "models" / "v2")
given = parser.parse_args()
corpora = Corpora(here / "corpora.toml", given.data, TextEmbedder(progress=True))
build_named_release(corpora, given.output, print)
if not (beside := given.output.with_name("v1") / SKETCHES).exists():
    write_bytes(beside, guiding_sketches([d for d in corpora.all if d.guides]).to_bytes())
