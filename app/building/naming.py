"""Directions of named constructs, with any one corpus left out, and how valid they are."""

from functools import cache

import numpy as np

from ..evaluation.directions import study_directions
from ..evaluation.estimates import correlation
from ..evaluation.metrics import fisher
from ..reduction.transform import Floats, Reduction
from ..registry.manifest import Construct, Corpus, Validity
from ..tables.outcomes import Outcome
from .corpora import Corpora, Dataset

_MIXES = (0.25, 0.5, 0.75, 1.0)  # the statements' share of a direction, beside the slopes
_RELATED = 0.5  # the weight of a related construct, beside the construct's own


class Naming:
    def __init__(self, corpora: Corpora) -> None:
        self._corpora, self._about = corpora, corpora.named
        self.sources = [dataset for dataset in corpora.all if dataset.guides]
        self._statements = corpora.written
        self._slope, self._space, self._mix = (
            cache(self._fit),
            cache(self._spread),
            cache(self._choose),
        )
        self.measured = cache(self._measured)

    def left_out(self, scored: Dataset | None = None) -> frozenset[Dataset]:
        """The shipped rows leave out some corpora, so that those can test them."""
        held_out = [d for d in self._corpora.all if d.name in self._about["held_out"]]
        return frozenset([scored] if scored else held_out)

    def _judges(self, domain: str, left_out: frozenset[Dataset]) -> list[Dataset]:
        """The corpora that choose a domain's settings."""
        able = (d for d in self._corpora.all if d.guides or domain in d.tasks)
        return [dataset for dataset in able if dataset not in left_out and not dataset.same_as]

    def _measured(self, dataset: Dataset) -> dict[str, tuple[str, Floats]]:
        """For each construct that a corpus measures, the outcome and its values, high end up."""
        found: dict[str, tuple[str, Floats]] = {}
        for outcome in dataset.outcomes(list(dataset.constructs)):
            (name, sign), values = dataset.construct_of(outcome), outcome.values
            values = np.where(values < 2, values, np.nan) if outcome.classes else values
            found[name] = outcome.name, values * sign
        return found

    def _fit(self, dataset: Dataset, construct: str) -> Floats:
        values = self.measured(dataset)[construct][1]
        return study_directions(dataset.vectors, [Outcome(construct, values / np.nanstd(values))])[
            0
        ]

    def _spread(self, left_out: frozenset[Dataset]) -> Floats:
        """The covariance within corpora, each counting alike, so that genre sets no scale."""
        kept = [dataset.moments.covariance for dataset in self.sources if dataset not in left_out]
        return np.asarray(np.mean(kept, axis=0))

    def _mixed(self, construct: str, left_out: frozenset[Dataset], mix: float) -> Floats:
        covariance = self._space(left_out)
        deviation, related = (
            np.sqrt(covariance.diagonal()),
            self._about["related"].get(construct, []),
        )

        def unit(direction: Floats) -> Floats:
            return np.asarray(direction / (np.sqrt(direction @ covariance @ direction) or 1))

        slopes, contrasts = np.zeros((2, len(deviation)))
        for said, weight in [(construct, 1), *((name, _RELATED) for name in related)]:
            name, weight = said.removeprefix("-"), -weight if said.startswith("-") else weight
            for dataset in self.sources:
                if dataset not in left_out and name in self.measured(dataset):
                    slopes += weight * self._slope(dataset, name)
            if len(rows := self._statements.of(name)):
                contrasts += weight * unit(self._statements.direction(rows, deviation))
        return unit((1 - mix) * unit(slopes) + mix * unit(contrasts))

    def _choose(self, domain: str, left_out: frozenset[Dataset]) -> float:
        """By the other corpora, each left out in turn."""

        def merit(mix: float) -> float:
            return sum(
                validity(judge.vectors @ self._mixed(construct, left_out | {judge}, mix), values).r
                for judge in self._judges(domain, left_out)
                for construct, (_, values) in self.measured(judge).items()
                if construct in self._about["domains"][domain]
            )

        return max(_MIXES, key=merit)

    def direction(self, construct: str, domain: str, scored: Dataset | None = None) -> Floats:
        """Neither the texts nor the labels of `scored` touch it or its settings."""
        left_out = self.left_out(scored)
        return self._mixed(construct, left_out, self._mix(domain, left_out))

    def used(self) -> list[Dataset]:
        return [dataset for dataset in self.sources if dataset not in self.left_out()]

    def fit(self, domain: str) -> tuple[Reduction, list[Construct]]:
        """Only constructs that held in a corpus with no part in them. Every test is given."""
        took_part = self._judges(domain, self.left_out())
        judges = [
            d for d in self._corpora.all if d.constructs and d not in took_part and not d.same_as
        ]
        rows, held = {}, {}
        for name in self._about["domains"][domain]:
            direction = self.direction(name, domain)
            held[name] = [
                validity(judge.vectors @ direction, values, judge.title, outcome)
                for judge in judges
                for construct, (outcome, values) in self.measured(judge).items()
                if construct == name
            ]
            if any(found.low > 0 for found in held[name]):
                rows[name] = direction
        constructs = []
        for name, direction in rows.items():
            X = next(judge for judge in judges if name in self.measured(judge)).vectors
            others = {
                o: round(correlation(X @ direction, X @ row).value, 3)
                for o, row in rows.items()
                if o != name
            }
            constructs.append(Construct(name=name, validity=held[name], correlations=others))
        mean = np.mean([dataset.moments.mean for dataset in self.used()], axis=0)
        return Reduction(
            mean=mean, matrix=np.array([*rows.values()]), variance=np.ones(len(rows))
        ), constructs

    def cards(self, domain: str) -> list[Corpus]:
        wanted = self._about["domains"][domain]
        wanted = {
            *wanted,
            *(r.removeprefix("-") for c in wanted for r in self._about["related"].get(c, [])),
        }
        cards = [
            dataset.card().model_copy(
                update={
                    "outcomes": [o for c, (o, _) in self.measured(dataset).items() if c in wanted]
                }
            )
            for dataset in self.used()
        ]
        written, described = (
            sorted(c for c in wanted if len(self._statements.of(c))),
            self._corpora.statements,
        )
        return cards + [
            Corpus(name=described["file"], outcomes=written, **described["card"])
        ] * bool(written)


def validity(positions: Floats, values: Floats, corpus: str = "", outcome: str = "") -> Validity:
    known = np.flatnonzero(np.isfinite(values) & np.isfinite(positions))
    found = fisher(correlation(values[known], positions[known].astype(float)), known, widening=1)
    r, low, high = (round(value, 4) for value in (found.score, found.low, found.high))
    return Validity(corpus=corpus, outcome=outcome, people=len(known), r=r, low=low, high=high)
