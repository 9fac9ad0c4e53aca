"""On what terms each matrix is offered, and where its corpora came from."""

import json
from functools import cache

from .release import Model
from .stores import shipped_folder


@cache
def corpus_links() -> dict[str, str]:
    """The public copies that the shipped models were fitted on."""
    return dict(json.loads((shipped_folder() / "sources.json").read_bytes()))


def terms_of(model: Model) -> str:
    """A release's own terms cover all of its matrices at once, and so the strictest."""
    if model.release.own:
        return model.release.manifest.terms
    if strict := [c.title for c in model.entry.corpora if "non-commercial" in c.terms]:
        return f"It is offered for non-commercial research, because the {strict[0]} is."
    terms = "; ".join(f"{corpus.title}: {corpus.terms}" for corpus in model.entry.corpora)
    return f"It is offered for research, on the terms of its corpora ({terms})."
