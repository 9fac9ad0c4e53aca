"""Running the task suite on a release."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ..evaluation.learner import Features, cohorts
from ..evaluation.protocol import learning_curves, sufficient_k
from ..evaluation.suite import suite_scores
from ..evaluation.summaries import FULL
from ..progress import Say
from ..reduction.rotation import rotated
from ..reduction.transform import Reduction
from ..registry.catalogue import Catalogue
from ..registry.evidence import Evidence, Scores, SuiteTask
from ..rule import ROWS, SIZES, recommend
from . import comparisons
from .corpora import Corpora, Dataset
from .guiding import Guiding

_MULTIPLES = (400, 800)  # two and four times a row of the table, to count the people saved


def measure(corpora: Corpora, catalogue: Catalogue, say: Say) -> Evidence:
    guiding = Guiding(corpora)
    tasks: list[SuiteTask] = []
    fit = cache(guiding.fit)
    for dataset, domain in corpora.tasks():
        guided, mix = fit(domain, dataset if dataset in guiding.datasets else None)
        say(f"{dataset.name}, {domain}: guided with {mix}")
        tasks += _tasks(dataset, domain, catalogue, guided)
    return Evidence(
        credits={d.name: f"{d.title}. {d.credit}" for d, _ in corpora.tasks()},
        tasks=tasks,
        comparisons=comparisons.compare(corpora, say),
    )


def _tasks(
    dataset: Dataset, domain: str, catalogue: Catalogue, guided: Reduction
) -> Iterator[SuiteTask]:
    X, outcomes = dataset.vectors, dataset.outcomes(dataset.tasks[domain])
    pca = {
        k: Features(f"pca-{k}", catalogue.model(domain).reduction(k).transform(X)) for k in SIZES
    }
    full = Features(FULL, X, standardise=True)
    everything = [*pca.values(), full]
    everything += [Features(f"guided-{k}", rotated(guided, k).transform(X)) for k in SIZES]
    scores: dict[str, Scores] = {outcome.name: {} for outcome in outcomes}
    for samples in sorted([*ROWS, *_MULTIPLES]):
        features = everything if samples in ROWS else [pca[recommend(domain, samples).k], full]
        for name, means in suite_scores(features, outcomes, samples).items():
            rounded = np.round(means, 4).tolist()
            scores[name][samples] = dict(zip((f.name for f in features), rounded, strict=True))
    for people, group in cohorts(outcomes):
        reduced = [features for features in pca.values() if features.k < full.k]
        for name, points in learning_curves([*reduced, full], group, people).items():
            yield SuiteTask(
                corpus=dataset.name,
                outcome=name,
                domain=domain,
                people=len(people),
                apart=dataset.same_as is not None,
                scores=scores[name],
                first_k=sufficient_k(points),
            )
