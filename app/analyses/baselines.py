"""Other ways to learn, such as fine-tuning, on the samples of the paper's protocol."""

from collections.abc import Sequence
from dataclasses import asdict

from ..choices import BASELINES
from ..evaluation.baselines.comparison import REDUCED, BaselineScore
from ..evaluation.metrics import TITLES
from ..evaluation.summaries import FULL
from ..reports.findings import Analysis, Finding, Table
from ..reports.plots import Plot, Series, line_plot
from ..reports.rendering import decimal
from .run import Run

METHODS = {REDUCED: "frozen, reduced", FULL: "frozen, no reduction"} | BASELINES
_STYLES = {REDUCED: "main", FULL: "plain"}
_STYLES |= {name: f"baseline{number}" for number, name in enumerate(BASELINES, 1)}
# {} is the baseline's encoder, or its word vectors.
_DESCRIPTIONS = {
    "words": "tf-idf of Snowball stems without NLTK’s stop words",
    "word2vec": "mean word2vec vectors, {}",
    "finetune": "{} with its top two layers fine-tuned on messages, averaged per person",
    "ulmfit": "the ULMFiT recipe (Howard and Ruder, 2018), with {} in place of its AWD-LSTM",
    "scratch": "the architecture of {}, trained from random weights",
}


def analyse(run: Run) -> Analysis:
    if not run.baselines:
        return Analysis()
    by_outcome: dict[str, list[BaselineScore]] = {}
    for score in run.baselines.score_baselines(run.sample.embeddings, run.select):
        by_outcome.setdefault(score.outcome, []).append(score)

    described = []
    for name, source in run.baselines.record.items():
        if name == "word2vec":
            source = f"from {source}" if source else "trained on the texts outside the test set"
        described.append(_DESCRIPTIONS[name].format(source))
    frozen = "the frozen embeddings" + (", with and without reduction" if run.select else "")
    methods = f"On bootstrap samples we also compared: {'; '.join(described)}; and {frozen}."
    return Analysis([_finding(scores) for scores in by_outcome.values()], [methods])


def baselines_plot(title: str, scores: Sequence[BaselineScore], measure: str = "score") -> Plot:
    """For one outcome. `measure` is `score` or `error`."""
    series = []
    for method, label in METHODS.items():
        points = {own.samples: getattr(own, measure) for own in scores if own.method == method}
        if points:
            series.append(Series(label, points, _STYLES[method]))
    metric = scores[0].metric
    if measure == "score":
        return line_plot(title, series, "labelled people", TITLES[metric])
    error = "root mean square error" if metric == "r" else "share classed wrongly"
    return line_plot(title, series, "labelled people", error, y_format="{:.4g}".format)


def _finding(scores: Sequence[BaselineScore]) -> Finding:
    cells: dict[str, list[str]] = {}
    for own in scores:
        spread = f" ({decimal(own.least)} to {decimal(own.most)})" if own.draws > 1 else ""
        cells.setdefault(METHODS[own.method], []).append(decimal(own.score) + spread)
    sizes = [
        f"{own.samples:,} people, {own.draws} sample{'s' if own.draws > 1 else ''}"
        for own in scores
        if own.method == FULL
    ]
    largest = max(own.samples for own in scores)
    best = max((own for own in scores if own.samples == largest), key=lambda own: own.score)
    return Finding(
        outcome=scores[0].outcome,
        sentences=[
            f"Among the compared ways to learn, the best with {largest:,} people is "
            f"“{METHODS[best.method]}”, at {decimal(best.score)}."
        ],
        title="Beside other ways to learn",
        table=Table(["Method", *sizes], [[label, *own] for label, own in cells.items()]),
        plots=[
            baselines_plot("Score on the test people", scores),
            baselines_plot("Validation error on the test people", scores, "error"),
        ],
        note=(
            "The mean over the training samples, with the least and the greatest. All share one "
            "set of test people, whose luck these ranges leave out."
        ),
        records={"comparison.csv": [asdict(own) for own in scores]},
    )
