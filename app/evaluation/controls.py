"""Learning from language once some covariates, such as age or school, are taken out.

In each training fold, the covariates are taken out of the outcome and of the embeddings by least
squares, and the learner finds a slope on what is left. The held-out predictions are then
correlated with the outcome, both given the covariates. That is a partial correlation.

The slope depends on the training outcomes only through residuals, which are orthogonal to the
covariates. So if language adds nothing, the expected partial covariance is zero, however well or
badly the covariates predict. A gain in r over the covariates alone has no such guarantee.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .adaptive import ADAPTIVE, Adaptive
from .classes import regressed, to_logits
from .covariates import Adjustment, Covariates, level_means
from .crossvalidation import HeldOut, on_one_scale, pooled
from .estimates import Estimate, correlation
from .folds import Folds, renumbered
from .learner import Features, Rows, Training, indicators
from .metrics import CROSS_VALIDATED, Score, fisher
from .threads import in_parallel

_ROUNDING = 1e-9  # residuals that are this much smaller than the outcome are no variation


@dataclass(frozen=True)
class Partial:
    """An outcome and its held-out predictions, both given some covariates.

    Each has one column, or one for each of three or more classes. `spent` is the share of the
    degrees of freedom that the covariates took, beyond the one for the mean.
    """

    outcome: Outcome
    rows: Rows
    groups: Rows
    folds: Rows
    observed: Floats
    predicted: Floats
    spent: float

    @staticmethod
    def of(held_out: HeldOut, predicted: Floats, covariates: Covariates) -> "Partial":
        """`covariates` has all of the sample's rows, and `predicted` those that were held out."""
        outcome = held_out.outcome
        y = regressed(outcome, indicators(outcome, held_out.rows))
        adjustment = Adjustment(covariates.take(held_out.rows))
        observed = adjustment.residuals(y)
        if np.abs(observed).max() <= _ROUNDING * np.abs(y).max():
            observed = np.zeros_like(observed)
        return Partial(
            outcome=outcome,
            rows=held_out.rows,
            groups=held_out.groups,
            folds=held_out.folds,
            observed=observed,
            predicted=adjustment.residuals(predicted),
            spent=(adjustment.rank - 1) / len(y),
        )

    @property
    def varies(self) -> bool:
        """Whether the covariates leave anything of the outcome to predict."""
        return bool(self.observed.any())

    @property
    def score(self) -> Score:
        """The partial r. With several columns, it is the r over all of them, one after another."""
        r = correlation(self.observed.ravel(), self.predicted.ravel())
        by_row = Estimate(r.value, r.influence.reshape(self.observed.shape).sum(1))
        return fisher(by_row, self.groups, CROSS_VALIDATED, self.spent)

    def between(self, units: Rows, covariates: Covariates) -> "Partial":
        """With one row for each person or cluster, which holds its means.

        Only the `covariates` that describe those `units` cost degrees of freedom. Both arguments
        have all of the sample's rows.
        """
        levels = renumbered(units, self.rows)
        first: Rows = np.unique(levels, return_index=True)[1]
        adjustment = Adjustment(covariates.take(self.rows[first]))
        return replace(
            self,
            rows=self.rows[first],
            groups=self.groups[first],
            folds=self.folds[first],
            observed=adjustment.residuals(level_means(self.observed, levels)),
            predicted=adjustment.residuals(level_means(self.predicted, levels)),
            spent=(adjustment.rank - 1) / len(first),
        )

    def as_held_out(self, features: str) -> list[HeldOut]:
        """For predictions.csv, whose two columns of numbers cannot hold three or more classes."""
        if self.observed.shape[1] > 1:
            return []
        values = np.full(len(self.outcome.values), np.nan)
        values[self.rows] = self.observed[:, 0]
        predicted = self.predicted[:, 0]
        residual = Outcome(self.outcome.name, values)
        return [
            HeldOut(residual, features, self.rows, self.groups, self.folds, predicted, predicted)
        ]


@dataclass(frozen=True)
class Controlled:
    """One outcome's predictions from the covariates `alone`, and with language `together`."""

    alone: HeldOut
    together: HeldOut
    partial: Partial

    def spending(self, share: float) -> "Controlled":
        """With at least that share of the degrees of freedom spent."""
        return replace(self, partial=replace(self.partial, spent=max(self.partial.spent, share)))


@dataclass(frozen=True)
class _Model:
    """One fold's predictions of one outcome, for every row."""

    alone: Floats
    together: Floats
    language: Floats


def cross_validate_given(
    covariates: Covariates,
    features: Features,
    outcomes: Sequence[Outcome],
    folds: Folds,
    adaptive: Adaptive,
) -> list[Controlled]:
    rows = folds.rows
    everybody = covariates.take(rows)
    # This takes each model's predictions given the covariates, once for all. It uses no outcome.
    values = np.zeros_like(features.values)
    values[rows] = Adjustment(everybody).residuals(features.values[rows])
    features = replace(features, values=values)

    def fit(train: Rows) -> list[_Model]:
        training = Training(features, train)
        adjustment = Adjustment(covariates.take(training.rows))
        trained = np.searchsorted(rows, training.rows)
        targets = [training.targets(outcome) for outcome in outcomes]
        ys = [regressed(*pair) for pair in zip(outcomes, targets, strict=True)]
        sample = training.decompose(adjustment.residuals(training.values[training.rows]))
        fits = adaptive.fit(
            sample, outcomes, [adjustment.residuals(y) for y in ys], adjustment.rank
        )
        predictions = training.apply([fit.line for fit in fits], rows)
        models = []
        for outcome, own_targets, y, fit, predicted in zip(
            outcomes, targets, ys, fits, predictions, strict=True
        ):
            language = predicted.reshape(len(rows), -1).astype(float)
            alone = adjustment.predict(y, everybody)
            together = language + adjustment.predict(y - language[trained], everybody)
            if outcome.classes:
                leverage = adjustment.rank / len(y)
                alone = to_logits(outcome, own_targets, alone[trained], leverage).predict(alone)
                scale = to_logits(outcome, own_targets, together[trained], fit.leverage)
                models.append(_Model(alone, scale.predict(together), language))
            else:
                models.append(_Model(alone[:, 0], together[:, 0], language))
        return models

    by_fold = in_parallel(fit, folds.trains)
    return [
        _pooled(outcome, [models[i] for models in by_fold], folds, covariates)
        for i, outcome in enumerate(outcomes)
    ]


def _pooled(
    outcome: Outcome, models: Sequence[_Model], folds: Folds, covariates: Covariates
) -> Controlled:
    alone = pooled("controls", outcome, np.array([model.alone for model in models]), folds)
    both = np.array([model.together for model in models])
    together = pooled(f"{ADAPTIVE}+controls", outcome, both, folds)
    language = np.array([model.language - model.language.mean(0) for model in models])
    language = on_one_scale(language.reshape(len(models), -1)).reshape(language.shape)
    predicted = language[together.folds, np.searchsorted(folds.rows, together.rows)]
    return Controlled(alone, together, Partial.of(together, predicted, covariates))
