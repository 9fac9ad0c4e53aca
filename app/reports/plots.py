"""Line plots as inline SVG, with a logarithmic x axis. Colours come from the style sheet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from markupsafe import Markup

from .rendering import decimal, render

_WIDTH, _HEIGHT = 440, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 20, 14, 46


@dataclass(frozen=True)
class Series:
    """`style` is a class of the style sheet, such as `main`, `plain`, `shade3` or `baseline1`."""

    label: str
    points: Mapping[int, float]
    style: str = "main"
    band: Mapping[int, tuple[float, float]] = field(default_factory=dict)


def _ticks(low: float, high: float) -> list[float]:
    steps = (digit * 10.0**power for power in count(-2) for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step <= 5)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return [step * number for number in range(first, max(last, first + 1) + 1)]


def line_plot(
    title: str,
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    mark: tuple[int, str] | None = None,
    x_ticks: Sequence[int] = (),
    y_format: Callable[[float], str] = decimal,
) -> Markup:
    """`mark` draws a labelled vertical line."""
    xs = sorted({x for line in series for x in line.points})
    ys = [y for line in series for y in line.points.values()]
    ys += [y for line in series for pair in line.band.values() for y in pair]
    ticks = _ticks(min(ys), max(ys))

    def across(x: int) -> float:
        share = math.log(x / xs[0]) / math.log(xs[-1] / xs[0]) if len(xs) > 1 else 0.5
        return round(_LEFT + 10 + share * (_WIDTH - _LEFT - _RIGHT - 10), 1)

    def up(y: float) -> float:
        share = (y - ticks[0]) / (ticks[-1] - ticks[0])
        return round(_HEIGHT - _BOTTOM - share * (_HEIGHT - _BOTTOM - _TOP), 1)

    def outline(line: Series) -> list[tuple[float, float]]:
        lower = [(across(x), up(low)) for x, (low, _) in line.band.items()]
        return lower + [(across(x), up(high)) for x, (_, high) in reversed(list(line.band.items()))]

    html = render(
        "plot.html",
        title=title,
        box=(_WIDTH, _HEIGHT, _LEFT, _WIDTH - _RIGHT, _TOP, _HEIGHT - _BOTTOM),
        lines=[
            (line, [(across(x), up(y)) for x, y in line.points.items()], outline(line))
            for line in series
        ],
        x_ticks=[(across(x), f"{x:,}") for x in x_ticks or xs],
        y_ticks=[(up(y), y_format(y)) for y in ticks],
        x_label=x_label,
        y_label=y_label,
        mark=mark and (across(mark[0]), mark[1]),
    )
    return Markup(html)
