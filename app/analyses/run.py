"""What all analyses of one study share: its sample, its plan and the main cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..evaluation.adaptive import ADAPTIVE, Adaptive
from ..evaluation.baselines.comparison import BaselineComparison
from ..evaluation.crossvalidation import HeldOut, cross_validate
from ..evaluation.learner import Features, Learner, Rows, cohorts, penalised
from ..evaluation.metrics import TITLES
from ..evaluation.sample import Sample
from ..evaluation.summaries import FULL
from ..plan.model import Plan
from ..registry.catalogue import SelectedModel
from ..reports.findings import Result
from ..tables.outcomes import Outcome

# Up to this many patterns of gaps, each has folds of its own. More would take too long.
_MOST_PATTERNS = 4
_MEANINGS = {
    "r": "Pearson r is the correlation of predicted and observed scores.",
    "auc": "AUC is the chance of ranking two people of different classes rightly.",
    "f1": "Macro F1 averages, over the classes, how well each is found without false alarms.",
}


@dataclass(frozen=True)
class Predictions:
    """One outcome's, from the adaptive learner and from the two that the paper compares."""

    adaptive: HeldOut
    full: HeldOut  # ridge or logistic regression on all dimensions
    reduced: HeldOut | None  # the same on the reduction, if the plan has a domain


@dataclass(frozen=True, kw_only=True)
class Run:
    """`select` gives the reduction for a number of people, if the plan has a domain.

    For the methods paragraph, `guided` names the models that the adaptive learner draws on, and
    `like` has the construct of each outcome for which one was used.
    """

    sample: Sample
    plan: Plan
    adaptive: Adaptive
    select: Callable[[int], SelectedModel] | None = None
    guided: Sequence[str] = ()
    like: Mapping[str, str] = field(default_factory=dict)
    baselines: BaselineComparison | None = None
    _reduced: dict[int, Features] = field(default_factory=dict, init=False)

    @cached_property
    def cohorts(self) -> list[tuple[Rows, list[Outcome]]]:
        """Rows, with the outcomes that are cross-validated on them."""
        separate = cohorts(self.sample.outcomes)
        if len(separate) <= _MOST_PATTERNS:
            return separate
        return cohorts(self.sample.outcomes, pool=True)

    @cached_property
    def embeddings(self) -> Features:
        return self.sample.features(FULL, self.sample.embeddings)

    @cached_property
    def models(self) -> dict[str, SelectedModel]:
        """The reduction for each outcome's own number of people."""
        if not self.select:
            return {}
        return {o.name: self.select(self.sample.people_with(o)) for o in self.sample.outcomes}

    def reduced(self, k: int) -> Features:
        if k not in self._reduced:
            model = next(iter(self.models.values())).model
            values = model.reduction(k).transform(self.sample.embeddings, check=False)
            name = f"{model.entry.method}-{k}"
            self._reduced[k] = self.sample.features(name, values, standardise=False)
        return self._reduced[k]

    @cached_property
    def predictions(self) -> list[Predictions]:
        """For each of the sample's outcomes, in order."""
        found: dict[str, Predictions] = {}
        for rows, outcomes in self.cohorts:
            found |= self.predict(rows, outcomes)
        return [found[outcome.name] for outcome in self.sample.outcomes]

    @property
    def headlines(self) -> list[HeldOut]:
        return [own.adaptive for own in self.predictions]

    def predict(
        self, rows: Rows, outcomes: Sequence[Outcome], limit: int | None = None
    ) -> dict[str, Predictions]:
        """By outcome. With a `limit`, each model trains on only that many rows."""
        seed = self.plan.seed
        # These two are cross-validated together, so that they share each fold's decomposition.
        learners: dict[str, Learner] = {ADAPTIVE: self.adaptive, FULL: penalised}
        both = cross_validate(self.embeddings, outcomes, rows, seed, limit, learners)
        by_k: dict[int, list[Outcome]] = {}
        for outcome in outcomes if self.select else ():
            by_k.setdefault(self.models[outcome.name].k, []).append(outcome)
        reduced = {
            held_out.outcome.name: held_out
            for k, own in by_k.items()
            for held_out in cross_validate(self.reduced(k), own, rows, seed, limit)
        }
        return {
            outcome.name: Predictions(both[i], both[len(outcomes) + i], reduced.get(outcome.name))
            for i, outcome in enumerate(outcomes)
        }

    def cross_validate(self, features: Features, learner: Learner = penalised) -> list[HeldOut]:
        """Other predictions of each outcome, in order, on the folds of the main ones."""
        found = {}
        for rows, outcomes in self.cohorts:
            learners = {features.name: learner}
            for held_out in cross_validate(
                features, outcomes, rows, self.plan.seed, None, learners
            ):
                found[held_out.outcome.name] = held_out
        return [found[outcome.name] for outcome in self.sample.outcomes]

    def result(self, held_out: HeldOut, scope: str = "", for_comparison: bool = False) -> Result:
        """The accuracy of some predictions."""
        metric = held_out.outcome.metric
        return Result(
            title=TITLES[metric],
            meaning=_MEANINGS[metric],
            score=held_out.score,
            people=self.sample.people_in(held_out.rows),
            rows=len(held_out.rows),
            scope=scope,
            features=held_out.features,
            metric=metric,
            for_comparison=for_comparison,
        )
