"""The plots and the table of `evaluate --compare`."""

from collections.abc import Sequence

from markupsafe import Markup

from ..choices import BASELINES
from ..evaluation.baselines.comparison import REDUCED, BaselineScore
from ..evaluation.metrics import TITLES
from ..evaluation.summaries import FULL
from .plots import Plot, Series, line_plot
from .rendering import render

METHODS = {REDUCED: "frozen, reduced", FULL: "frozen, no reduction"} | BASELINES
_STYLES = {REDUCED: "main", FULL: "plain"} | {
    name: f"baseline{i}" for i, name in enumerate(BASELINES, 1)
}


def baselines_plot(
    title: str, baseline_scores: Sequence[BaselineScore], measure: str = "score"
) -> Plot:
    """For one outcome. `measure` is `score` or `error`."""
    series = [
        Series(label, points, _STYLES[method])
        for method, label in METHODS.items()
        if (
            points := {
                s.samples: getattr(s, measure) for s in baseline_scores if s.method == method
            }
        )
    ]
    metric = baseline_scores[0].metric
    if measure == "score":
        return line_plot(title, series, "labelled people", TITLES[metric])
    error = "root mean square error" if metric == "r" else "share classed wrongly"
    return line_plot(title, series, "labelled people", error, y_format="{:.4g}".format)


def baselines_section(baseline_scores: Sequence[BaselineScore]) -> Markup:
    if not baseline_scores:
        return Markup()
    html = render(
        "baselines.html",
        plots=[
            baselines_plot("Score on the test people", baseline_scores),
            baselines_plot("Validation error on the test people", baseline_scores, "error"),
        ],
        methods=METHODS,
        baseline_scores=baseline_scores,
    )
    return Markup(html)
