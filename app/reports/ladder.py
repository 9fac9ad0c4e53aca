"""The plots and the table of `evaluate --compare`."""

from collections.abc import Sequence

from markupsafe import Markup

from ..evaluation.metrics import TITLES
from ..evaluation.summaries import FULL
from ..ladder import REDUCED, RUNGS
from ..ladder.comparing import Standing
from .plots import Series, line_plot
from .rendering import render

METHODS = {REDUCED: "frozen, reduced", FULL: "frozen, no reduction"} | RUNGS
_STYLES = {REDUCED: "main", FULL: "plain"} | {name: f"rung{i}" for i, name in enumerate(RUNGS, 1)}


def ladder_plot(title: str, standings: Sequence[Standing], measure: str = "score") -> Markup:
    """For one outcome. `measure` is `score` or `error`."""
    series = [
        Series(label, points, _STYLES[method])
        for method, label in METHODS.items()
        if (points := {s.samples: getattr(s, measure) for s in standings if s.method == method})
    ]
    metric = standings[0].metric
    if measure == "score":
        return line_plot(title, series, "labelled people", TITLES[metric])
    error = "root mean square error" if metric == "r" else "share classed wrongly"
    return line_plot(title, series, "labelled people", error, y_format="{:.4g}".format)


def ladder_section(standings: Sequence[Standing]) -> Markup:
    if not standings:
        return Markup()
    html = render(
        "ladder.html",
        plots=[
            ladder_plot("Score on the test people", standings),
            ladder_plot("Validation error on the test people", standings, "error"),
        ],
        methods=METHODS,
        standings=standings,
    )
    return Markup(html)
