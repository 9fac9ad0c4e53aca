"""Each outcome's findings together, with the verdict on whether the texts predict it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..evaluation.metrics import holm
from .findings import Finding, Result
from .rendering import decimal, interval

LEVEL = 0.05  # of a two-sided p value, so that it agrees with a 95% interval


@dataclass(frozen=True)
class Section:
    """`p` is that of the `decisive` result, corrected for the number of outcomes, or `tests`."""

    name: str
    findings: Sequence[Finding]
    decisive: Result
    p: float
    tests: int

    @property
    def shown(self) -> bool:
        return self.p < LEVEL

    @property
    def results(self) -> list[Result]:
        return [result for finding in self.findings for result in finding.results]

    @property
    def sentences(self) -> list[str]:
        """Those of every analysis, after any result that the decisive one has displaced."""
        tested = [finding.decisive for finding in self.findings if finding.decisive]
        displaced = [
            f"{_stated(result)}." if result.scope else f"Overall, {_plainly(result)}."
            for result in tested
            if result is not self.decisive
        ]
        return displaced + [sentence for own in self.findings for sentence in own.sentences]

    @property
    def summary(self) -> str:
        """For the terminal and the page."""
        verdict = "better than chance" if self.shown else "no evidence of an effect"
        lead = f"{self.name}: {self.decisive}, {verdict} ({self.decisive.size})."
        return " ".join([lead, *self.sentences])

    @property
    def paragraph(self) -> str:
        """For the report."""
        claim = " ".join(filter(None, ["texts predict this outcome", self.decisive.scope]))
        if self.shown:
            verdict = f"The {claim} better than chance"
        else:
            verdict = f"These data do not show that the {claim}"
        if self.tests > 1:
            verdict += f", allowing for the {self.tests} outcomes that were tested"
        chance = decimal(self.decisive.test.chance)
        figure = f"{_stated(self.decisive)}, and guessing gives {chance}."
        return " ".join([f"{verdict}.", figure, *self.sentences])


def _plainly(result: Result) -> str:
    return f"{result.name} is {interval(result.score)}"


def _stated(result: Result) -> str:
    """To start a sentence."""
    words = _plainly(result)
    return words[0].upper() + words[1:]


def sections(findings: Sequence[Finding]) -> list[Section]:
    by_outcome: dict[str, list[Finding]] = {}
    decisive: dict[str, Result] = {}
    for finding in findings:
        if finding.outcome is not None:
            by_outcome.setdefault(finding.outcome, []).append(finding)
            if finding.decisive:
                decisive[finding.outcome] = finding.decisive
    corrected = holm([decisive[name].test.p for name in by_outcome])
    return [
        Section(name, own, decisive[name], float(p), tests=len(by_outcome))
        for (name, own), p in zip(by_outcome.items(), corrected, strict=True)
    ]
