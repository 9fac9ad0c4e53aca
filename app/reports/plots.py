"""Plots as SVG, within a page or as files. Colours come from the style sheet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from .rendering import decimal, render

# The size of a plot, and its margins, in pixels.
_WIDTH = 440
_HEIGHT = 280
_LEFT = 54
_RIGHT = 20
_TOP = 14
_BOTTOM = 46
_INSET = 10  # between the labels of the y axis and the first x
_MOST_STEPS = 5  # between the ticks of an axis

Pixel = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """`style` is a class of the style sheet, such as `main`, `plain`, `shade3` or `baseline1`."""

    label: str
    points: Mapping[int, float]
    style: str = "main"
    band: Mapping[int, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Plot:
    """Ticks and the `mark` have a pixel and a label. A line has its pixels, and its band's."""

    title: str
    x_label: str
    y_label: str
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    lines: Sequence[tuple[Series, Sequence[Pixel], Sequence[Pixel]]]
    circles: str = ""  # the dots of a scatter plot, as SVG
    mark: tuple[float, str] | None = None

    def __html__(self) -> str:
        return self._render(alone=False)

    def svg(self) -> str:
        """A file of its own, in black on white."""
        return self._render(alone=True).strip()

    def _render(self, alone: bool) -> str:
        box = (_WIDTH, _HEIGHT, _LEFT, _WIDTH - _RIGHT, _TOP, _HEIGHT - _BOTTOM)
        return render("plot.html", **vars(self), box=box, alone=alone)


def _ticks(low: float, high: float, finest_power: int = -2) -> list[float]:
    """Round values that span `low` to `high`, in steps of 1, 2 or 5 times a power of ten."""
    steps = (digit * 10.0**power for power in count(finest_power) for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step <= _MOST_STEPS)
    first = math.floor(low / step + 1e-6)
    last = max(math.ceil(high / step - 1e-6), first + 1)
    return [step * number for number in range(first, last + 1)]


def _x_pixel(share: float) -> float:
    return round(_LEFT + _INSET + share * (_WIDTH - _LEFT - _RIGHT - _INSET), 1)


def _y_pixel(share: float) -> float:
    return round(_HEIGHT - _BOTTOM - share * (_HEIGHT - _BOTTOM - _TOP), 1)


def _axis(ticks: Sequence[float], pixel: Callable[[float], float]) -> Callable[[float], float]:
    """From a value to its pixel, where the ticks fill the axis."""
    start = ticks[0]
    length = ticks[-1] - start
    return lambda value: pixel((value - start) / length)


def scatter_plot(
    title: str,
    xs: Sequence[float],
    ys: Sequence[float],
    x_label: str,
    y_label: str,
    joined: bool = False,
) -> Plot:
    """With a dashed line where the two are equal. If `joined`, the points make a curve."""
    x_ticks = _ticks(min(xs), max(xs), finest_power=-6)
    y_ticks = _ticks(min(ys), max(ys), finest_power=-6)
    across = _axis(x_ticks, _x_pixel)
    up = _axis(y_ticks, _y_pixel)

    low = max(x_ticks[0], y_ticks[0])
    high = min(x_ticks[-1], y_ticks[-1])
    equal = [(across(end), up(end)) for end in (low, high)] if low < high else []
    lines = [(Series("", {}, "plain"), equal, ())]
    x_pixels = np.interp(xs, x_ticks, [across(x) for x in x_ticks]).round(1)
    y_pixels = np.interp(ys, y_ticks, [up(y) for y in y_ticks]).round(1)
    pixels = list(zip(x_pixels.tolist(), y_pixels.tolist(), strict=True))
    circles = ""
    if joined:
        lines.append((Series("", {}, "main bare"), pixels, ()))
    else:  # a template would take several times as long over so many numbers
        circles = "".join(f'<circle cx="{x}" cy="{y}" r="2.5"/>' for x, y in pixels)
    return Plot(
        title=title,
        x_label=x_label,
        y_label=y_label,
        x_ticks=[(across(x), f"{x:,.8g}") for x in x_ticks],
        y_ticks=[(up(y), f"{y:,.8g}") for y in y_ticks],
        lines=lines,
        circles=circles,
    )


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
    ys += [y for line in series for ends in line.band.values() for y in ends]
    y_ticks = _ticks(min(ys), max(ys))
    up = _axis(y_ticks, _y_pixel)

    def across(x: int) -> float:
        return _x_pixel(math.log(x / xs[0]) / math.log(xs[-1] / xs[0]) if len(xs) > 1 else 0.5)

    lines = []
    for line in series:
        pixels = [(across(x), up(y)) for x, y in line.points.items()]
        lower = [(across(x), up(low)) for x, (low, _) in line.band.items()]
        upper = [(across(x), up(high)) for x, (_, high) in line.band.items()]
        lines.append((line, pixels, lower + upper[::-1]))
    return Plot(
        title=title,
        x_label=x_label,
        y_label=y_label,
        x_ticks=[(across(x), f"{x:,}") for x in x_ticks or xs],
        y_ticks=[(up(y), y_format(y)) for y in y_ticks],
        lines=lines,
        mark=(across(mark[0]), mark[1]) if mark else None,
    )
