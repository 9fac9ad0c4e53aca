"""Fitting every model of a release."""

from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from ..embedding.hub import roberta_fingerprint
from ..errors import InputError
from ..library.shipped import sketch_axes
from ..progress import Say
from ..reduction.pca import fit_pca
from ..reduction.sketches import Sketches
from ..registry.writing import Fitted, write_release
from ..rule import TABLE
from .corpora import Corpora, Dataset
from .guiding import Guiding
from .naming import Naming


def _check_new(folder: Path) -> None:
    if folder.exists():
        raise InputError(f"{folder} exists, and a release is never replaced. Name another.")


def build_release(corpora: Corpora, folder: Path, say: Say) -> None:
    _check_new(folder)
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
    sketches = guiding_sketches([dataset for dataset in corpora.all if dataset.guides])
    write_release(
        folder,
        models,
        embedding.encoder,
        embedding.arithmetic,
        fingerprint,
        corpora.terms,
        sketches,
    )


def guiding_sketches(datasets: Sequence[Dataset]) -> Sketches:
    """Of those who wrote enough to be told from a stranger with the same few words."""
    wordy = [
        dataset.vectors[[len(" ".join(person).split()) >= 10 for person in dataset.texts]]
        for dataset in datasets
    ]
    return Sketches.of(wordy, sketch_axes(datasets[0].embedding.encoder, wordy[0].shape[1]))


def build_named_release(corpora: Corpora, folder: Path, say: Say) -> None:
    """It holds the named matrices alone, and has the other methods from v1."""
    _check_new(folder)
    naming, models, embedding = Naming(corpora), [], corpora.embedding
    sketches = guiding_sketches(naming.used())  # this embeds those corpora, on all cores
    for domain in TABLE:
        basis, constructs = naming.fit(domain)
        say(f"{domain}: {', '.join(construct.name for construct in constructs)}")
        cards = naming.cards(domain)
        people = sum(card.people for card in cards)
        models.append(Fitted(domain, "named", basis, people, cards, constructs))
    about = (embedding.encoder, embedding.arithmetic, roberta_fingerprint(), corpora.named["terms"])
    write_release(folder, models, *about, sketches, extends="v1")
