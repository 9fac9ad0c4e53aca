"""How well the adaptive learner predicts people that it has not seen."""

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..reports.findings import Analysis, Finding
from ..reports.methods import listing
from ..reports.plots import Plot, scatter_plot
from ..reports.rendering import amount, decimal
from .run import Run

_MOST_DOTS = 1000  # more would only blacken a scatter plot
_ROC_POINTS = 201
_METRICS = {"r": "Pearson r", "auc": "the area under the ROC curve", "f1": "macro F1"}


def analyse(run: Run) -> Analysis:
    return Analysis([_finding(run, held_out) for held_out in run.headlines], _methods(run))


def _finding(run: Run, held_out: HeldOut) -> Finding:
    outcome = held_out.outcome
    result = run.result(held_out)
    figures = {}
    if outcome.metric != "f1":
        figures[""] = _roc_curve(held_out) if outcome.classes else _scatter(held_out)
    return Finding(
        outcome=outcome.name,
        results=[result],
        decisive=result,
        details=[
            _of_classes(held_out, run.plan.repeated) if outcome.classes else _of_numbers(held_out)
        ],
        descriptives={} if outcome.classes else _descriptives(held_out),
        figures=figures,
        predictions=[held_out],
    )


def _descriptives(held_out: HeldOut) -> dict[str, float]:
    """The error is of the predictions as they were made, before the folds were put on one scale."""
    observed = held_out.observed
    return {
        "M": float(observed.mean()),
        "SD": float(observed.std(ddof=1)),
        "RMSE": float(np.sqrt(np.mean((held_out.predicted - observed) ** 2))),
    }


def _of_classes(held_out: HeldOut, diary: bool) -> str:
    counts = zip(held_out.outcome.classes, held_out.outcome.counts, strict=True)
    classes = ", ".join(f"{name} ({count:,})" for name, count in counts)
    return (
        f"The classes, with their numbers of rows, are {classes}."
        if diary
        else f"The classes are {classes}."
    )


def _of_numbers(held_out: HeldOut) -> str:
    observed = held_out.observed
    figures = _descriptives(held_out)
    miss = np.abs(held_out.predicted - observed).mean()
    miss_of_the_mean = np.abs(observed - observed.mean()).mean()
    sentences = [
        f"Scores run from {observed.min():,.6g} to {observed.max():,.6g}, with a mean of "
        f"{amount(figures['M'])} and a standard deviation of {amount(figures['SD'])}."
    ]
    if held_out.outcome.alpha is not None:
        sentences.append(f"Cronbach’s alpha is {decimal(held_out.outcome.alpha)}.")
    sentences.append(
        f"Predictions miss by {amount(miss)} on average, against {amount(miss_of_the_mean)} for "
        f"giving everybody the mean. The root mean square error is {amount(figures['RMSE'])}."
    )
    return " ".join(sentences)


def _scatter(held_out: HeldOut) -> Plot:
    title = "Observed against predicted"
    if len(held_out.rows) > _MOST_DOTS:
        title += f", for {_MOST_DOTS:,} drawn by chance"
    shown = np.random.default_rng(0).permutation(len(held_out.rows))[:_MOST_DOTS]
    predicted = held_out.decided[shown].tolist()
    return scatter_plot(
        title, predicted, held_out.observed[shown].tolist(), "predicted", "observed"
    )


def _roc_curve(held_out: HeldOut) -> Plot:
    """For each cut, the shares of the non-cases and of the cases that are predicted above it."""
    decided = held_out.decided
    cuts = np.unique(np.quantile(decided, np.linspace(0, 1, _ROC_POINTS), method="lower"))
    above = decided >= np.append(np.inf, cuts[::-1])[:, None]
    false_alarms = above[:, held_out.observed == 0].mean(1).tolist()
    hits = above[:, held_out.observed == 1].mean(1).tolist()
    title = f"ROC curve for finding “{held_out.outcome.classes[1]}”"
    return scatter_plot(title, false_alarms, hits, "false alarms", "hits", joined=True)


def _design(run: Run) -> str:
    folds = [run.folds(cohort) for cohort in run.cohorts]
    if all(len(own.trains) == len(own.rows) for own in folds):
        return "leave-one-out cross-validation"
    counts = sorted({len(own.trains) for own in folds})
    sizes = f"{counts[0]}- to {counts[-1]}" if len(counts) > 1 else str(counts[0])
    return f"{sizes}-fold cross-validation (seed {run.plan.seed})"


def _methods(run: Run) -> list[str]:
    outcomes = run.sample.outcomes
    metrics = {outcome.metric for outcome in outcomes}
    priors = ""
    if run.guided:
        models = f"model{'s' if len(run.guided) > 1 else ''} {listing(run.guided)}"
        priors = f" and over priors that favour directions found in other studies ({models})"
    sentences = [
        "Outcomes were predicted by ridge regression on all standardised dimensions, averaged over "
        f"penalties{priors}, each weighted by its marginal likelihood in the training data."
    ]
    for name, construct in run.like.items():
        sentences.append(
            f"For {name}, the average also took in priors centred on the direction of {construct}."
        )
    if metrics != {"r"}:
        sentences.append("Classes were coded as indicators.")
    scored_by = listing([title for metric, title in _METRICS.items() if metric in metrics], "or")
    sentences.append(f"We scored the held-out predictions of {_design(run)} by {scored_by}.")
    if run.sample.groups is not None:
        sentences.append(
            "Rows of the same person, or with nearly the same text, were kept out of each other’s "
            "training data, and intervals allow for them."
        )
    if any(own.people < len(cohort.rows) for cohort in run.cohorts for own in cohort.outcomes):
        sentences.append(
            "Where up to a tenth of an outcome was missing, it counted as the mean in training, "
            "and was not scored."
        )
    if metrics != {"f1"}:
        but_f1 = " for r and the ROC curve" if "f1" in metrics else ""
        sentences.append(f"Before pooling, each fold’s model was put on a common scale{but_f1}.")
    sentences.append(
        "The 95% intervals of these scores were widened by √2, because folds share training data, "
        "and tests against chance were two-sided at 5%."
    )
    if len(outcomes) > 1:  # reports/verdicts.py does this, once every analysis has spoken
        sentences.append(
            f"The tests were corrected for the {len(outcomes)} outcomes by Holm’s method."
        )
    return sentences
