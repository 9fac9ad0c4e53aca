"""What all analyses of one study share: its sample, its plan and the main cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..evaluation.adaptive import ADAPTIVE, Adaptive
from ..evaluation.baselines.comparison import BaselineComparison
from ..evaluation.clusters import Clusters, tuned_by
from ..evaluation.controls import Controlled, Partial, cross_validate_given
from ..evaluation.covariates import Adjustment, Covariates
from ..evaluation.crossvalidation import HeldOut, cross_validate
from ..evaluation.folds import Folds, make_folds
from ..evaluation.learner import Features, Learner, Rows, penalised
from ..evaluation.metrics import TITLES
from ..evaluation.sample import Sample, is_same_within
from ..evaluation.shareable import PublicDirections
from ..evaluation.summaries import FULL
from ..plan.model import Plan
from ..registry.catalogue import SelectedModel
from ..reports.findings import Result
from ..tables.outcomes import Outcome

# An outcome that lacks up to this share of the rows is trained on them all, with its mean in the
# gaps. That costs next to no accuracy, and lets many outcomes share their folds' decompositions.
_FEW_GAPS = 0.1
_MEANINGS = {
    "r": "Pearson r is the correlation of predicted and observed scores.",
    "partial_r": (
        "Partial r is the correlation of predicted and observed scores among people who are alike "
        "in what is named."
    ),
    "auc": "AUC is the chance of ranking two people of different classes rightly.",
    "f1": "Macro F1 averages, over the classes, how well each is found without false alarms.",
}


@dataclass(frozen=True)
class Predictions:
    """One outcome's, from the adaptive learner and from the two that the paper compares."""

    adaptive: HeldOut
    full: HeldOut  # ridge or logistic regression on all dimensions
    reduced: HeldOut | None  # the same on the reduction, if the plan has a domain


@dataclass(frozen=True)
class Cohort:
    """Outcomes that are cross-validated on the same rows and `clusters`, and so the same folds."""

    rows: Rows
    outcomes: list[Outcome]
    clusters: Clusters | None


@dataclass(frozen=True, kw_only=True)
class Run:
    """`select` gives the reduction for a number of people, if the plan has a domain.

    For the methods paragraph, `guided` names the models that the adaptive learner draws on, and
    `like` has the construct of each outcome for which one was used. `clusters` has those of each
    outcome that has any.
    """

    sample: Sample
    plan: Plan
    adaptive: Adaptive
    public: PublicDirections | None = None  # for the predictor that may be published
    select: Callable[[int], SelectedModel] | None = None
    guided: Sequence[str] = ()
    like: Mapping[str, str] = field(default_factory=dict)
    clusters: Mapping[str, Clusters] = field(default_factory=dict)
    baselines: BaselineComparison | None = None
    _reduced: dict[int, Features] = field(default_factory=dict, init=False)

    @cached_property
    def cohorts(self) -> list[Cohort]:
        """An outcome's cohort depends on no other outcome, and so neither does its score."""
        everybody = np.ones(len(self.sample), bool)
        for control in self.sample.controls:
            everybody &= np.isfinite(control.values)
        found: dict[tuple[bytes, Clusters | None], Cohort] = {}
        for outcome in self.sample.outcomes:
            has_few_gaps = outcome.people >= (1 - _FEW_GAPS) * everybody.sum()
            rows = np.flatnonzero(everybody if has_few_gaps else np.isfinite(outcome.values))
            clusters = self.clusters.get(outcome.name)
            if clusters:
                rows = np.intersect1d(rows, clusters.labelled)
            cohort = found.setdefault((rows.tobytes(), clusters), Cohort(rows, [], clusters))
            cohort.outcomes.append(outcome)
        return list(found.values())

    def folds(self, cohort: Cohort, limit: int | None = None) -> Folds:
        clusters = cohort.clusters.levels if cohort.clusters else None
        return make_folds(cohort.rows, self.sample.groups, clusters, self.plan.seed, limit)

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
        for cohort in self.cohorts:
            found |= self.predict(cohort)
        return [found[outcome.name] for outcome in self.sample.outcomes]

    @property
    def headlines(self) -> list[HeldOut]:
        return [own.adaptive for own in self.predictions]

    def predict(self, cohort: Cohort, limit: int | None = None) -> dict[str, Predictions]:
        """By outcome. With a `limit`, each model trains on only that many rows."""
        outcomes = cohort.outcomes
        folds = self.folds(cohort, limit)
        # These two are cross-validated together, so that they share each fold's decomposition.
        learners: dict[str, Learner] = {ADAPTIVE: self.adaptive, FULL: penalised}
        both = cross_validate(tuned_by(cohort.clusters, self.embeddings), outcomes, folds, learners)
        by_k: dict[int, list[Outcome]] = {}
        for outcome in outcomes if self.select else ():
            by_k.setdefault(self.models[outcome.name].k, []).append(outcome)
        reduced = {}
        for k, own in by_k.items():
            for held_out in cross_validate(tuned_by(cohort.clusters, self.reduced(k)), own, folds):
                reduced[held_out.outcome.name] = held_out
        return {
            outcome.name: Predictions(both[i], both[len(outcomes) + i], reduced.get(outcome.name))
            for i, outcome in enumerate(outcomes)
        }

    def cross_validate(self, features: Features, learner: Learner = penalised) -> list[HeldOut]:
        """Other predictions of each outcome, in order, on the folds of the main ones."""
        found = {}
        for cohort in self.cohorts:
            own = tuned_by(cohort.clusters, features)
            learners = {features.name: learner}
            for held_out in cross_validate(own, cohort.outcomes, self.folds(cohort), learners):
                found[held_out.outcome.name] = held_out
        return [found[outcome.name] for outcome in self.sample.outcomes]

    def covariates(self, within: Rows | None = None) -> Covariates:
        """The controls, and any further classes to stay `within`."""
        return Covariates.of(self.sample.controls, len(self.sample), within)

    @cached_property
    def controlled(self) -> dict[str, Controlled]:
        """Each outcome's predictions given the controls, if there are any."""
        found: dict[str, Controlled] = {}
        for cohort in self.cohorts if self.sample.controls else ():
            found |= self.given(self.covariates(), cohort)
        return found

    def given(self, covariates: Covariates, cohort: Cohort) -> dict[str, Controlled]:
        features = tuned_by(cohort.clusters, self.embeddings)
        folds = self.folds(cohort)
        results = cross_validate_given(covariates, features, cohort.outcomes, folds, self.adaptive)
        if self.plan.repeated:  # a control that describes people costs a person, and not a row
            rank = Adjustment(self.person_covariates.take(cohort.rows)).rank
            spent = (rank - 1) / self.sample.people_in(cohort.rows)
            results = [own.spending(spent) for own in results]
        return {own.partial.outcome.name: own for own in results}

    def covariates_of(self, units: Rows) -> Covariates:
        """The controls that are the same on all rows of each person or cluster."""
        controls = [own for own in self.sample.controls if is_same_within(own, units)]
        return Covariates.of(controls, len(self.sample))

    @cached_property
    def person_covariates(self) -> Covariates:
        return self.covariates_of(self.sample.persons)

    def partial(self, headline: HeldOut) -> Partial:
        """An outcome and its predictions given the controls or, with none, about their means."""
        if self.sample.controls:
            return self.controlled[headline.outcome.name].partial
        predicted = (
            headline.predicted if headline.outcome.metric == "f1" else headline.decided[:, None]
        )
        return Partial.of(headline, predicted, self.covariates())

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

    def partial_result(self, partial: Partial, scope: str, features: str, metric: str) -> Result:
        return Result(
            title="partial r",
            meaning=_MEANINGS["partial_r"],
            score=partial.score,
            people=self.sample.people_in(partial.rows),
            rows=len(partial.rows),
            scope=scope,
            features=features,
            metric=metric,
        )
