"""The four Relation Networks on HuffPost, 5-way 2-shot, with the file's own split of classes."""

import argparse
import time
from pathlib import Path

from measuring import header, row, seconds

from fewdims.choices import BERT, NETWORKS
from fewdims.embedding.engines import resolve
from fewdims.fewshot.relation import Reader
from fewdims.fewshot.training import accuracy, train_network
from fewdims.library.columns import Columns
from fewdims.library.training import TrainingSettings, split_classes
from fewdims.tables.examples import read_examples
from fewdims.tables.source import Source
from fewdims.tables.table import read_table

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fewshot/")
    source = Source(parser.parse_args().data / "fewshot/huffpost/texts.csv.gz")
    examples = read_examples(read_table(source), Columns().plan())
    training, validation, test = split_classes(examples, TrainingSettings(), source, print)
    reader = Reader(resolve(BERT, -1), examples.texts)
    print(f"The frozen token states took {seconds(lambda: reader.freeze(False)):.0f} s.")
    header(["Network", "Parameters", "Episodes", "Training", "Validation", "Test"])
    for kind, count in NETWORKS.items():
        start = time.perf_counter()
        network = train_network(kind, reader, training, validation, count)
        elapsed = time.perf_counter() - start
        scores = [accuracy(network, reader, part) for part in (validation, test)]
        parameters = sum(weight.numel() for weight in network.parameters())
        cells = [f"{mean:.1%} ± {100 * reach:.1f}" for mean, reach in scores]
        row(f"`{kind}`", f"{parameters:,}", f"{count:,}", f"{elapsed:.0f} s", *cells)
