"""Sentences on the embeddings and the features, for a paper's methods section."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..reduction.methods import METHODS
from ..registry.catalogue import SelectedModel
from ..version import __version__

Record = Mapping[str, Any]


def model_record(selected: SelectedModel) -> dict[str, Any]:
    model = selected.model
    rule = selected.recommendation
    about = {
        "fitted_on": [corpus.name for corpus in model.entry.corpora] if model.release.own else None,
        "dimensions": len(model.basis.mean),
        "constructs": selected.constructs,
        "papers_row": rule.row if rule and rule.samples >= rule.row else None,
    }
    return selected.record() | selected.checksums() | about


def methods_paragraph(record: Record, models: Sequence[Record]) -> str:
    """For features alone. A `record` with a `link` is of a download that the user applies."""
    return " ".join([embedding_sentence(record), *features_sentences(record, models)])


def embedding_sentence(record: Record) -> str:
    unit = "row of the data" if record.get("repeated") else "person"
    whose = "its" if record.get("repeated") else "their"
    program = "" if "link" in record else f", with fewdims {__version__}"
    encoder = record["encoder"]
    return (
        f"We represented each {unit} by the mean of the embeddings of {whose} texts "
        f"({encoder['name']}, layer {encoder['layer']}){program}."
    )


def features_sentences(record: Record, models: Sequence[Record]) -> list[str]:
    """The `models` are one reduction, at the k of each outcome."""
    model = models[0]
    sentences = [f"The features were {_features(models)} ({_release(record, model)})."]
    if model["method"] == "pca" and not model["fitted_on"]:
        sentences.append("That method is the one of Ganesan et al. (2021).")
    if all(own["papers_row"] for own in models):
        sentences.append(
            "The number of dimensions is the least on offer that reaches the recommendation of "
            "Ganesan et al. (2021) for the sample size."
        )
    return sentences


def _features(models: Sequence[Record]) -> str:
    model = models[0]
    if model["constructs"]:
        constructs = ", ".join(model["constructs"])
        return f"the embeddings’ positions on pretrained directions for {constructs}"
    sizes = sorted({own["k"] for own in models})
    if sizes == [model["dimensions"]]:
        size = f"a rotation of all {model['dimensions']} dimensions"
    else:
        size = f"{' or '.join(map(str, sizes))} dimensions"
    if model["fitted_on"]:
        origin = f"fitted on {' and '.join(dict.fromkeys(model['fitted_on']))}"
    else:
        origin = f"pretrained on public corpora for {model['domain'].replace('-', ' ')}"
    return f"{size}, from {METHODS[model['method']].title} {origin}"


def _release(record: Record, model: Record) -> str:
    if "link" not in record:
        return f"release {model['release']}, basis SHA-256 {model['basis_sha256']}"
    file = f"{model['domain']}/{model['method']}-{model['k']}.npz"
    parts = [f"fewdims release {model['release']}", file, f"SHA-256 {model['npz_sha256']}"]
    return ", ".join(filter(None, [*parts, record["link"]]))


def listing(names: Sequence[str], conjunction: str = "and") -> str:
    """As in "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}"
