"""`fewdims classify` beside SetFit on banking77, with five examples a class. Needs setfit."""

import argparse
import tempfile
import time
from pathlib import Path

import polars as pl
from measuring import FEWDIMS, command, five_a_class, header, row

from fewdims.fewshot.prototypes import ENCODER


def ours(examples, test, folder, *options):
    examples.write_csv(folder / "examples.csv")
    test.select("text").write_csv(folder / "texts.csv")
    files = [folder / "texts.csv", "--examples", folder / "examples.csv", "-o", folder / "out.csv"]
    elapsed, _ = command(FEWDIMS, "classify", *files, "--no-cache", "--quiet", *options)
    return pl.read_csv(folder / "out.csv")["label"], elapsed


def setfit(examples, test, folder):
    """With 20 pairings an example, as in its paper; its default of every pair is 10 times slower.

    It runs in bfloat16 where we do, and its imports are not timed.
    """
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    from fewdims.embedding.pytorch.engine import has_bfloat16

    start, model = time.perf_counter(), SetFitModel.from_pretrained(ENCODER)
    network = model.model_body[0]
    network.forward = torch.autocast("cpu", enabled=has_bfloat16())(network.forward)
    settings = TrainingArguments(
        str(folder), num_iterations=20, save_strategy="no", report_to="none"
    )
    data = Dataset.from_dict(examples.to_dict(as_series=False))
    Trainer(model=model, args=settings, train_dataset=data).train()
    return pl.Series(list(model.predict(test["text"].to_list()))), time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fewshot/")
    frame = pl.read_csv(parser.parse_args().data / "fewshot/banking77/texts.csv.gz")
    examples = five_a_class(frame, 0).select("text", "label")
    test = frame.filter(split="test")
    header(["Method", "Accuracy", "Seconds"])
    with tempfile.TemporaryDirectory() as name:
        for title, run in {
            "fewdims classify": ours,
            "with --no-names": lambda *given: ours(*given, "--no-names"),
            "SetFit": setfit,
        }.items():
            labels, elapsed = run(examples, test, Path(name))
            row(title, f"{(labels == test['label']).mean():.1%}", f"{elapsed:.0f}")
