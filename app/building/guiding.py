"""Guided models from the corpora, with any one of them left out."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from ..evaluation.directions import study_directions
from ..evaluation.learner import Features
from ..evaluation.suite import suite_scores
from ..reduction.guided import Guide, fit_guided
from ..reduction.transform import Floats, Reduction
from ..registry.manifest import Corpus
from ..rule import TABLE, recommend
from .corpora import Corpora, Dataset

_TUNING_SAMPLES = 100


@dataclass(frozen=True)
class Mix:
    strength: float  # of the domain's own directions
    others: float  # of each other domain's, relative to that
    statements: float  # of the model-written statements, relative to real outcomes


MIXES = [Mix(*values) for values in product((0.7, 1.4), (0.2, 1.0), (0.0, 0.5))]


class Guiding:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora = corpora
        self.datasets = [dataset for dataset in corpora.all if dataset.fits or dataset.guides]
        self._directions = cache(self._study_directions)
        self._scores = cache(self._held_out_scores)

    def cards(self) -> list[Corpus]:
        described = self._corpora.statements
        constructs = [name for names in described["guides"].values() for name in names]
        written = Corpus(name=described["file"], outcomes=constructs, **described["card"])
        return [*(dataset.card(guided=True) for dataset in self.datasets), written]

    def fit(self, domain: str, without: Dataset | None = None) -> tuple[Reduction, Mix]:
        """Neither the texts nor the labels of `without` touch the model or its settings."""
        left_out = frozenset({without} & set(self.datasets)) if without else frozenset()
        judges = [d for d in self.datasets if domain in d.guides and d not in left_out]

        def merit(mix: Mix) -> float:
            scores = [r for d in judges for r in self._scores(domain, mix, d, left_out | {d})]
            return float(np.mean(scores))

        mix = max(MIXES, key=merit)
        return self._fit(domain, mix, left_out), mix

    def _held_out_scores(
        self, domain: str, mix: Mix, judge: Dataset, left_out: frozenset[Dataset]
    ) -> list[float]:
        reduction = self._fit(domain, mix, left_out).first(recommend(domain, _TUNING_SAMPLES).k)
        features = [Features("guided", reduction.transform(judge.vectors))]
        scores = suite_scores(features, judge.outcomes(judge.guides[domain]), _TUNING_SAMPLES)
        return [float(r) for (r,) in scores.values()]

    def _study_directions(self, dataset: Dataset, domain: str) -> list[Floats]:
        names = dataset.guides.get(domain)
        return study_directions(dataset.vectors, dataset.outcomes(names)) if names else []

    def _fit(self, domain: str, mix: Mix, left_out: Collection[Dataset]) -> Reduction:
        datasets = [dataset for dataset in self.datasets if dataset not in left_out]
        deviation = np.mean([dataset.moments.deviation for dataset in datasets], axis=0)
        guides, statements = [], self._corpora.written
        for family in TABLE:
            strength = mix.strength * (1 if family == domain else mix.others)
            measured = [row for dataset in datasets for row in self._directions(dataset, family)]
            written = [
                statements.direction(statements.of(construct), deviation)
                for construct in self._corpora.statements["guides"].get(family, [])
            ]
            guides += [Guide(measured, strength), Guide(written, strength * mix.statements)]
        mean = self._corpora.moments(domain).mean  # shifts each feature, and so changes no score
        return fit_guided([dataset.moments for dataset in datasets], guides, mean)
