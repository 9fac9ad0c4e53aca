"""Measure the activation ranges that the int8 path ships with, on a sample of the fit corpora."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from fewdims.embedding.encoder import CALIBRATION
from fewdims.embedding.pytorch.calibration import calibrate

MESSAGES = {"blog": 60, "casino": 60, "hippocorpus": 5, "rmhd": 20, "counselchat": 10}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds fit/")
data = parser.parse_args().data
messages = [
    message
    for corpus, count in MESSAGES.items()
    for message in pl.read_csv(data / "fit" / corpus / "messages.csv.gz")["message"].sample(
        count, seed=0
    )
]
np.savez_compressed(CALIBRATION, **calibrate(messages))
