"""A default report, as a whole command, beside the same command of another installed fewdims."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import FEWDIMS, command, header, row

import fewdims
from fewdims.tables.output import as_frame

RUNS = 5
SIZES = [(50, 1), (100, 1), (500, 20), (10_000, 2)]  # people and outcomes


def write_study(path, people, outcomes):
    """Embeddings with the spread and fingerprint of real ones, and outcomes to match."""
    random = np.random.default_rng(0)
    basis = fewdims.load("personality", k=768)
    components = random.normal(size=(people, 767))
    spread = np.linalg.pinv(basis.matrix[:767].astype(float)) * np.sqrt(basis.variance[:767])
    vectors = basis.mean + components @ spread.T
    weight, bias = basis.fingerprint.weight, basis.fingerprint.bias
    vectors -= ((vectors - bias) / weight).mean(1, keepdims=True) * weight
    ids = [f"p{number}" for number in range(people)]
    as_frame(ids, vectors.astype(np.float32), "dim").write_csv(path / "e.csv")
    scores = {f"y{n}": components[:, n] + random.normal(size=people) for n in range(outcomes)}
    pl.DataFrame({"user_id": ids} | scores).write_csv(path / "o.csv")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other fewdims program")
    other = parser.parse_args().other
    domain = ["--domain", "personality"]
    programs = {"The other": (other, domain), "This": (FEWDIMS, domain), "No domain": (FEWDIMS, [])}
    header(["People", "Outcomes", *programs])
    for people, outcomes in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_study(folder, people, outcomes)
            study = ["evaluate", folder / "e.csv", "--outcomes", folder / "o.csv", "--quiet"]
            seconds = {name: [] for name in programs}
            for _ in range(RUNS if people < 10_000 else 1):
                for name, (program, options) in programs.items():
                    seconds[name].append(command(program, *study, *options, "-o", folder / name)[0])
            row(f"{people:,}", outcomes, *(f"{min(own):.2f} s" for own in seconds.values()))
