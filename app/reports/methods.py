"""A paragraph for a paper's methods section, built from what ran."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..reduction.methods import METHODS
from ..registry.catalogue import SelectedModel
from .rendering import render


def model_record(selected: SelectedModel) -> dict[str, Any]:
    entry, rule = selected.model.entry, selected.recommendation
    about = {
        "fitted_on": [corpus.name for corpus in entry.corpora]
        if selected.model.release.own
        else None,
        "dimensions": len(selected.model.basis.mean),
        "constructs": selected.constructs,
        "papers_row": rule.row if rule and rule.samples >= rule.row else None,
    }
    return selected.record() | selected.checksums() | about


def methods_paragraph(
    record: Mapping[str, Any], models: Sequence[Mapping[str, Any]], results: Sequence[Any] = ()
) -> str:
    """With no `results` of an evaluation, it describes the features alone."""
    text = render(
        "methods.txt",
        record=record,
        model=models[0],
        title=METHODS[models[0]["method"]].title,
        sizes=sorted({model["k"] for model in models}),
        by_rule=all(model["papers_row"] for model in models),
        results=results,
        metrics={result.outcome.metric for result in results},
    )
    return " ".join(text.split())
