"""Plots as SVG, within a page or as files. Colours come from the style sheet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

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


@dataclass(frozen=True)
class Plot:
    values: Mapping[str, Any]

    def __html__(self) -> str:
        return render("plot.html", **self.values, alone=False)

    def svg(self) -> str:
        """A file of its own, in black on white."""
        return render("plot.html", **self.values, alone=True).strip()


def _ticks(low: float, high: float, finest: int = -2) -> list[float]:
    steps = (digit * 10.0**power for power in count(finest) for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step <= 5)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return [step * number for number in range(first, max(last, first + 1) + 1)]


def _placed(share: float, upwards: bool) -> float:
    if upwards:
        return round(_HEIGHT - _BOTTOM - share * (_HEIGHT - _BOTTOM - _TOP), 1)
    return round(_LEFT + 10 + share * (_WIDTH - _LEFT - _RIGHT - 10), 1)


def _along(ticks: Sequence[float], upwards: bool) -> Callable[[float], float]:
    return lambda value: _placed((value - ticks[0]) / (ticks[-1] - ticks[0]), upwards)


def _plot(title: str, x_label: str, y_label: str, **parts: Any) -> Plot:
    box = (_WIDTH, _HEIGHT, _LEFT, _WIDTH - _RIGHT, _TOP, _HEIGHT - _BOTTOM)
    labels = {"title": title, "x_label": x_label, "y_label": y_label}
    return Plot({"box": box, "mark": None, "dots": []} | labels | parts)


def scatter_plot(
    title: str,
    dots: Sequence[tuple[float, float]],
    x_label: str,
    y_label: str,
    joined: bool = False,
) -> Plot:
    """With a dashed line where the two are equal."""
    xs, ys = (_ticks(min(own), max(own), -6) for own in zip(*dots, strict=True))
    across, up = _along(xs, False), _along(ys, True)
    places, ends = [(across(x), up(y)) for x, y in dots], (max(xs[0], ys[0]), min(xs[-1], ys[-1]))
    equal = [(across(end), up(end)) for end in ends if ends[0] < ends[1]]
    lines: list[Any] = [(Series("", {}, "plain"), equal, [])] + [
        (Series("", {}, "main bare"), places, [])
    ] * joined
    ticks = {
        "x_ticks": [(across(x), f"{x:,.8g}") for x in xs],
        "y_ticks": [(up(y), f"{y:,.8g}") for y in ys],
    }
    return _plot(title, x_label, y_label, lines=lines, dots=[] if joined else places, **ticks)


def line_plot(
    title: str,
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    mark: tuple[int, str] | None = None,
    x_ticks: Sequence[int] = (),
    y_format: Callable[[float], str] = decimal,
) -> Plot:
    """With a logarithmic x axis. `mark` draws a labelled vertical line."""
    xs = sorted({x for line in series for x in line.points})
    ys = [y for line in series for y in line.points.values()]
    ys += [y for line in series for pair in line.band.values() for y in pair]
    ticks = _ticks(min(ys), max(ys))

    def across(x: int) -> float:
        share = math.log(x / xs[0]) / math.log(xs[-1] / xs[0]) if len(xs) > 1 else 0.5
        return _placed(share, False)

    up = _along(ticks, True)

    def outline(line: Series) -> list[tuple[float, float]]:
        lower = [(across(x), up(low)) for x, (low, _) in line.band.items()]
        return lower + [(across(x), up(high)) for x, (_, high) in reversed(list(line.band.items()))]

    return _plot(
        title,
        x_label,
        y_label,
        lines=[
            (line, [(across(x), up(y)) for x, y in line.points.items()], outline(line))
            for line in series
        ],
        x_ticks=[(across(x), f"{x:,}") for x in x_ticks or xs],
        y_ticks=[(up(y), y_format(y)) for y in ticks],
        mark=mark and (across(mark[0]), mark[1]),
    )
