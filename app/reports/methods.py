"""A paragraph for a paper's methods section."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..evaluation.crossvalidation import FOLDS
from .rendering import render


def methods_paragraph(
    record: Mapping[str, Any], models: Sequence[Mapping[str, Any]], metrics: Collection[str] = ()
) -> str:
    """With no `metrics`, it describes the features alone."""
    sizes = sorted({model["k"] for model in models})
    text = render(
        "methods.txt", record=record, model=models[0], sizes=sizes, metrics=metrics, folds=FOLDS
    )
    return " ".join(text.split())
