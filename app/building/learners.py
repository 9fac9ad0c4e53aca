"""The task suite's scores for the adaptive learner and the named constructs."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ..evaluation.adaptive import ADAPTIVE, GUIDED_ROWS, Adaptive
from ..evaluation.learner import Features
from ..evaluation.suite import suite_scores
from ..evaluation.summaries import FULL, LIKE, NAMED, REVERSED, WRONG
from ..library.shipped import shipped_deviation
from ..progress import Say
from ..reduction.rotation import rotated
from ..reduction.transform import Reduction
from ..registry.catalogue import Catalogue
from ..registry.evidence import Evidence, Scores, ScoreTable, SuiteTask
from ..rule import recommend
from .corpora import Corpora, Dataset
from .guiding import Guiding
from .naming import Naming, validity

_SIZES = (20, 50, 100, 150, 200, 400, 500, 1000)
_MISNAMED_AT = 100
# For each domain, a construct of another, to give as the wrong one.
_WRONG = {
    "demographics": ("depression", "mental-health"),
    "personality": ("age", "demographics"),
    "mental-health": ("extraversion", "personality"),
}


def measure_learners(corpora: Corpora, catalogue: Catalogue, say: Say) -> Evidence:
    guiding, naming = Guiding(corpora), Naming(corpora)
    fit, tasks = cache(guiding.fit), list[SuiteTask]()
    for dataset, domain in corpora.tasks():
        say(f"{dataset.name}, {domain}")
        shipped = catalogue.model(domain, "guided").basis
        guided = fit(domain, dataset)[0] if dataset in guiding.datasets else shipped
        assert isinstance(guided, Reduction)
        tasks += _tasks(dataset, domain, catalogue, guided, naming)
    credits = {d.name: f"{d.title}. {d.credit}" for d, _ in corpora.tasks()}
    return Evidence(
        credits=credits, tasks=tasks, comparisons={"statements": _statements(corpora, naming)}
    )


def _tasks(
    dataset: Dataset, domain: str, catalogue: Catalogue, guided: Reduction, naming: Naming
) -> Iterator[SuiteTask]:
    X, outcomes = dataset.vectors, dataset.outcomes(dataset.tasks[domain])
    full, rows = Features(FULL, X, standardise=True), guided.matrix[:GUIDED_ROWS].astype(float)
    like = {}
    for outcome in outcomes:
        construct, sign = dataset.construct_of(outcome)
        like[outcome.name] = sign * naming.direction(construct, domain, dataset)
    learners = {ADAPTIVE: Adaptive(rows), LIKE: Adaptive(rows, like)}
    misnamed = {
        REVERSED: Adaptive(rows, {name: -direction for name, direction in like.items()}),
        WRONG: Adaptive(rows, dict.fromkeys(like, naming.direction(*_WRONG[domain], dataset))),
    }
    unlabelled = {o.name: validity(X @ like[o.name], o.values).r for o in outcomes}
    scores: dict[str, Scores] = {name: {0: {NAMED: r}} for name, r in unlabelled.items()}
    for size in _SIZES:
        k = recommend(domain, size).k
        reduced = {"pca": catalogue.model(domain, "pca").reduction(k), "guided": rotated(guided, k)}
        features = [*(Features(name, model.transform(X)) for name, model in reduced.items()), full]
        for name, means in suite_scores(features, outcomes, size).items():
            scores[name][size] = dict(
                zip((f.name for f in features), means.round(4).tolist(), strict=True)
            )
        for title, learner in (learners | (misnamed if size == _MISNAMED_AT else {})).items():
            for name, (r,) in suite_scores([full], outcomes, size, learner).items():
                scores[name][size][title] = round(float(r), 4)
    for outcome in outcomes:
        yield SuiteTask(
            corpus=dataset.name,
            outcome=outcome.name,
            domain=domain,
            people=outcome.people,
            apart=dataset.same_as is not None,
            scores=scores[outcome.name],
            first_k={},
        )


def _statements(corpora: Corpora, naming: Naming) -> ScoreTable:
    """A user's own statements, as random pairs of ours stand in for them."""
    statements, random, deviation, rows = (
        corpora.written,
        np.random.default_rng(0),
        shipped_deviation(),
        {},
    )
    for pairs in (1, 2, 4, 8, 12, 24):
        found: dict[str, list[float]] = {}
        for dataset, domain in corpora.tasks():
            for construct, (outcome, values) in naming.measured(dataset).items():
                if outcome in dataset.tasks[domain] and len(own := statements.of(construct)) >= 24:
                    for drawn in (random.choice(own, pairs, replace=False) for _ in range(20)):
                        direction = statements.direction(drawn, deviation)
                        r = validity(dataset.vectors @ direction, values).r
                        found.setdefault(domain.replace("-", " "), []).append(r)
        rows[str(pairs)] = {domain: round(float(np.mean(rs)), 4) for domain, rs in found.items()}
    method = (
        "Mean r with no labelled people, from that many pairs of model-written statements alone, "
        "over 20 random draws, on the tasks whose construct has 24 pairs."
    )
    return ScoreTable(title="How many statements a construct needs", method=method, rows=rows)
