"""The paper's comparisons: reduction methods, how much people wrote, and encoders."""

from collections import defaultdict

import numpy as np

from ..choices import BERT
from ..embedding.embedder import TextEmbedder
from ..evaluation.learner import Features, cohorts
from ..evaluation.protocol import grid
from ..evaluation.suite import draws, suite_scores
from ..evaluation.summaries import FULL, over_domains
from ..progress import Say
from ..reduction.methods import METHODS
from ..reduction.pca import fit_pca
from ..reduction.transform import Transform
from ..registry.evidence import ScoreTable
from ..rule import TABLE
from ..tables.outcomes import Outcome
from .corpora import Corpora

_K = 64
_NAMES = {"nmf": "NMF", "fa": "factor analysis", "autoencoder": "autoencoder"}
_ENCODERS = {
    "RoBERTa": None,
    "BERT": BERT,
    "GPT-2": "openai-community/gpt2",
}
_SUBSET = ("labelled/blog", "labelled/kjell_dep_wor", "labelled/youtube")
_SUBSET_PEOPLE, _SUBSET_WORDS = 500, 100
_THIRDS = ("Third who wrote least", "Middle third", "Third who wrote most")


class _Tally:
    def __init__(self) -> None:
        self._rows: dict[str, dict[str, list[tuple[str, float]]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, row: str, domain: str, columns: list[str], scores: list[float]) -> None:
        for column, score in zip(columns, scores, strict=True):
            self._rows[row][column].append((domain, float(score)))

    def table(self, title: str, method: str) -> ScoreTable:
        rows = {
            row: {column: round(over_domains(scores), 4) for column, scores in cells.items()}
            for row, cells in self._rows.items()
        }
        return ScoreTable(title=title, method=method, rows=rows)


def compare(corpora: Corpora, say: Say) -> dict[str, ScoreTable]:
    fitted: dict[str, dict[str, Transform]] = {}
    for domain in TABLE:
        say(f"{domain}: fitting each method")
        moments = corpora.moments(domain, keep=METHODS["nmf"].keep)
        fitted[domain] = {"PCA": fit_pca(moments).first(_K)} | {
            title: fit(moments, _K) for name, title in _NAMES.items() if (fit := METHODS[name].fit)
        }
    methods, length = _Tally(), _Tally()
    for dataset, domain in corpora.tasks():
        features = [Features(n, f.transform(dataset.vectors)) for n, f in fitted[domain].items()]
        names, outcomes = list(fitted[domain]), dataset.numeric(domain)
        for samples in (50, 100, 200, 1000):
            for scores in suite_scores(features, outcomes, samples).values():
                methods.add(f"{samples:,} people", domain, names, list(scores))
        words = np.array([len(" ".join(person).split()) for person in dataset.texts])
        for people, group in cohorts(outcomes):
            ranked = people[np.argsort(words[people], kind="stable")]
            for row, third in zip(_THIRDS, np.array_split(ranked, 3), strict=True):
                splits = [
                    (train, np.intersect1d(test, third)) for train, test in draws(people, 200)
                ]
                for scores in grid(features[:2], group, splits).mean(0).T:
                    length.add(row, domain, names[:2], list(scores))
    return {
        "methods": methods.table(
            "Reduction methods",
            f"The suite’s score at k = {_K}. Each is fitted on the domain’s unlabelled texts.",
        ),
        "length": length.table(
            "PCA and NMF, by how much each person wrote",
            f"At k = {_K}, trained on 200 people, and tested on each third of the corpus by words.",
        ),
        "encoders": _encoders(corpora),
    }


def _encoders(corpora: Corpora) -> ScoreTable:
    tally, embeddings = _Tally(), {}
    tasks = [(dataset, domain) for dataset, domain in corpora.tasks() if dataset.name in _SUBSET]
    for title, name in _ENCODERS.items():
        embedding = TextEmbedder(name, precision="exact", progress=True)
        for dataset, _ in tasks:
            people = dataset.texts[:_SUBSET_PEOPLE]
            texts = [[" ".join(" ".join(person).split()[:_SUBSET_WORDS])] for person in people]
            embeddings[title, dataset] = embedding(texts)
    for dataset, domain in tasks:
        features = [
            Features(FULL, embeddings[title, dataset], standardise=True) for title in _ENCODERS
        ]
        outcomes = [Outcome(o.name, o.values[:_SUBSET_PEOPLE]) for o in dataset.numeric(domain)]
        for samples in (50, 100, 200):
            for scores in suite_scores(features, outcomes, samples).values():
                tally.add(f"{samples} people", domain, list(_ENCODERS), list(scores))
    return tally.table(
        "Encoders",
        f"The suite’s score with no reduction, from each encoder’s second-to-last layer, on the "
        f"first {_SUBSET_WORDS} words of up to {_SUBSET_PEOPLE} people in {', '.join(_SUBSET)}.",
    )
