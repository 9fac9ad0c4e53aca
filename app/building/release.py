"""Fitting every model of a release."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from ..embedding.hub import roberta_fingerprint
from ..errors import InputError
from ..progress import Say
from ..reduction.pca import fit_pca
from ..registry.writing import Fitted, write_release
from ..rule import TABLE
from .corpora import Corpora
from .guiding import Guiding


def build_release(corpora: Corpora, folder: Path, say: Say) -> None:
    if folder.exists():
        raise InputError(f"{folder} exists, and a release is never replaced. Name another.")
    guiding, models = Guiding(corpora), []
    guides = guiding.cards()  # this embeds every corpus, on all cores
    for domain in TABLE:
        # With one thread the order of every sum, and so every bit, is the same on each run.
        with threadpool_limits(1):
            moments = corpora.moments(domain)
            pca, (guided, mix) = fit_pca(moments), guiding.fit(domain)
        say(f"{domain}: {moments.count:,} people; guided with {mix}")
        cards = [dataset.card() for dataset in corpora.fitting(domain)]
        models.append(Fitted(domain, "pca", pca, moments.count, cards))
        models.append(Fitted(domain, "guided", guided, sum(c.people for c in guides), guides))
    embedding, fingerprint = corpora.embedding, roberta_fingerprint()
    write_release(
        folder, models, embedding.encoder, embedding.arithmetic, fingerprint, corpora.terms
    )
