"""One outcome's part of the report: its figures, and what its numbers say."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..evaluation.adaptive import ADAPTIVE
from ..evaluation.contrasts import Difference
from ..evaluation.controls import BOTH, CONTROLS
from ..evaluation.estimates import correlation
from ..evaluation.evaluate import WORD_COUNT, OutcomeResult
from ..evaluation.metrics import TITLES, holm
from ..evaluation.protocol import sufficient_k
from ..evaluation.summaries import FULL
from ..tables.outcomes import MIN_PEOPLE
from .plots import Plot, Series, line_plot, scatter_plot
from .rendering import amount, decimal, interval

_LEARNERS = {
    ADAPTIVE: "adaptive",
    FULL: "all dimensions",
    WORD_COUNT: "word count alone",
    CONTROLS: "controls alone",
    BOTH: "controls and language",
}
_MOST_DOTS = 1000


@dataclass
class Section:
    """`p` is corrected for the number of outcomes, which is `tests`."""

    result: OutcomeResult
    p: float
    tests: int

    def __post_init__(self) -> None:
        self.outcome, self.run = self.result.outcome, self.result.headline
        self.score, self.metric = self.run.score, TITLES[self.outcome.metric]
        self.shown = self.p < 0.025

    @staticmethod
    def title(features: str) -> str:
        return _LEARNERS.get(features, features)

    @property
    def summary(self) -> str:
        verdict = "better than chance" if self.shown else "no evidence of an effect"
        lines = [
            f"{self.outcome.name}: {self.metric} {interval(self.score)}, {verdict} "
            f"({len(self.run.people):,} {'rows' if self.result.levels else 'people'})."
        ]
        return " ".join([*lines, *self.gain, *self.levels])

    @property
    def verdict(self) -> list[str]:
        chance = decimal(self.score.chance)
        allowing = f", allowing for the {self.tests} outcomes that were tested" * (self.tests > 1)
        if self.shown:
            sentences = [f"The texts predict this outcome better than chance{allowing}."]
        else:
            sentences = [f"These data do not show that the texts predict this outcome{allowing}."]
        sentences.append(
            f"{self.metric[0].upper()}{self.metric[1:]} is {interval(self.score)}, and "
            f"guessing gives {chance}."
        )
        lengths = [d for d in self.result.differences if d.second == WORD_COUNT]
        if self.shown and lengths and lengths[0].interval.low <= 0:
            alone = decimal(self.result.runs[WORD_COUNT].score.score)
            sentences.append(f"Word count alone scores {alone}, which is not clearly less.")
        return sentences

    @property
    def descriptives(self) -> str:
        truth = self.run.truth
        if self.outcome.classes:
            counts = zip(self.outcome.classes, self.outcome.counts, strict=True)
            return f"The classes are {', '.join(f'{name} ({count:,})' for name, count in counts)}."
        alpha = (
            f" Cronbach’s alpha is {decimal(a)}." if (a := self.outcome.alpha) is not None else ""
        )
        return (
            f"Scores run from {truth.min():,.6g} to {truth.max():,.6g}, with a mean of "
            f"{amount(truth.mean())} and a standard deviation of "
            f"{amount(truth.std(ddof=1))}.{alpha} "
            f"Predictions miss by {amount(np.abs(self.run.predicted - truth).mean())} on average, "
            f"against {amount(np.abs(truth - truth.mean()).mean())} for giving everybody the mean. "
            f"The root mean square error is {amount(self.error)}."
        )

    @property
    def error(self) -> float:
        return float(np.sqrt(np.mean((self.run.predicted - self.run.truth) ** 2)))

    @property
    def gain(self) -> list[str]:
        runs = self.result.runs
        return [
            f"The controls alone score {decimal(runs[CONTROLS].score.score)}, and with language "
            f"{decimal(runs[BOTH].score.score)}: a gain of {interval(found.interval)}."
            for found in self.result.differences
            if found.second == CONTROLS
        ]

    @property
    def levels(self) -> list[str]:
        words = {"r_between": "Between people’s means", "r_within": "Within people"}
        return [
            f"{words[name]}, r is {interval(score)}." for name, score in self.result.levels.items()
        ]

    def behind(self, features: str) -> Difference | None:
        """How far the headline is ahead of another learner."""
        pairs = ((d.first, d.second) for d in self.result.differences)
        return dict(zip(pairs, self.result.differences, strict=True)).get((ADAPTIVE, features))

    @property
    def questions(self) -> list[Difference]:
        names = {run.features for run in self.result.questions}
        return [d for d in self.result.differences if {d.first, d.second} <= names]

    @property
    def growth(self) -> str:
        curve = [point for point in self.result.growth if point.features == ADAPTIVE]
        if len(curve) < 2:
            return "There are too few people to measure what more of them would add."
        before, last = curve[-2:]
        return (
            f"Training on {last.samples:,} in place of {before.samples:,} took the score from "
            f"{decimal(before.score)} to {decimal(last.score)}. One sample cannot say "
            "what the next doubling would add."
        )

    @property
    def sufficient(self) -> dict[int, int]:
        return sufficient_k(self.result.curves)

    @cached_property
    def figure(self) -> Plot | None:
        truth, decided = self.run.truth, self.run.decided
        if self.outcome.metric == "r":
            rows = np.random.default_rng(0).permutation(len(truth))[:_MOST_DOTS]
            dots = list(zip(decided[rows].tolist(), truth[rows].tolist(), strict=True))
            some = f", for {_MOST_DOTS:,} drawn by chance" * (len(truth) > _MOST_DOTS)
            return scatter_plot(f"Observed against predicted{some}", dots, "predicted", "observed")
        if self.outcome.metric == "f1":
            return None
        cuts = np.append(
            np.inf, np.unique(np.quantile(decided, np.linspace(0, 1, 201), method="lower"))[::-1]
        )
        no, yes = ((decided[truth == kind] >= cuts[:, None]).mean(1).tolist() for kind in (0, 1))
        title = f"ROC curve for finding “{self.outcome.classes[1]}”"
        return scatter_plot(
            title, list(zip(no, yes, strict=True)), "false alarms", "hits", joined=True
        )

    @property
    def by_people(self) -> Plot:
        styles = {ADAPTIVE: "main", self.result.model.features: "second", FULL: "plain"}
        lines = [
            Series(
                self.title(name),
                {point.samples: point.score for point in own},
                style,
                {point.samples: (point.low, point.high) for point in own if name == ADAPTIVE},
            )
            for name, style in styles.items()
            for own in [[point for point in self.result.growth if point.features == name]]
        ]
        return line_plot("By number of labelled people", lines, "people trained on", self.metric)

    @property
    def by_dimensions(self) -> Plot | None:
        curves, k = self.result.curves, self.result.model.k
        sizes = list(dict.fromkeys(point.samples for point in curves))
        lines = [
            Series(
                f"{size:,} people",
                {p.k: p.score for p in curves if p.samples == size and p.features != FULL},
                f"shade{1 + 7 * (index + 1) // len(sizes)}",
            )
            for index, size in enumerate(sizes)
        ]
        title = "By number of dimensions, in the paper’s protocol"
        return (
            line_plot(title, lines, "dimensions (k)", self.metric, (k, f"used: {k}"))
            if lines
            else None
        )


def sections(results: Sequence[OutcomeResult]) -> list[Section]:
    corrected = holm([result.headline.score.p for result in results])
    return [Section(r, float(p), len(results)) for r, p in zip(results, corrected, strict=True)]


def cross_correlations(results: Sequence[OutcomeResult]) -> dict[str, dict[str, float | None]]:
    """Each outcome's prediction against each outcome, where both have an order."""
    ordered = [result for result in results if result.outcome.metric != "f1"]

    def r(first: OutcomeResult, second: OutcomeResult) -> float | None:
        truth, decided = second.outcome.values[first.headline.people], first.headline.decided
        known = np.isfinite(truth)
        return (
            correlation(truth[known], decided[known]).value if known.sum() >= MIN_PEOPLE else None
        )

    return {
        a.outcome.name: {b.outcome.name: r(a, b) for b in ordered}
        for a in ordered
        if len(ordered) > 1
    }
