"""The templates, with everything escaped."""

import math
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from ..version import __version__

_SIGNIFICANT_DIGITS = 3
_MOST_DECIMALS = 6


def decimal(value: float, digits: int = 2) -> str:
    """As psychology journals print scores: .31 and −.05."""
    text = f"{abs(value):.{digits}f}"
    is_negative = value < 0 and float(text) != 0  # there is no −.00
    sign = "−" if is_negative else ""
    return sign + text.removeprefix("0")


def amount(value: float) -> str:
    """In an outcome's own units, with three digits that matter."""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    decimals = _SIGNIFICANT_DIGITS - 1 - magnitude
    decimals = min(max(decimals, 0), _MOST_DECIMALS)
    return f"{value:,.{decimals}f}".replace("-", "−")


def interval(found: Any, number: Callable[[float], str] = decimal) -> str:
    return f"{number(found.score)} [{number(found.low)}, {number(found.high)}]"


def file_size(count: int) -> str:
    if count >= 10**6:
        return f"{count / 1e6:.1f} MB"
    kilobytes = max(count / 1e3, 1)
    return f"{kilobytes:.0f} kB"


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(str(files("fewdims.templates"))),
        autoescape=select_autoescape(["html", "svg"]),
        undefined=StrictUndefined,
        auto_reload=False,
    )
    templates.filters |= {
        "decimal": decimal,
        "amount": amount,
        "interval": interval,
        "amounts": lambda found: interval(found, amount),
        "file_size": file_size,
        "thousands": "{:,}".format,
        "words": lambda name: name.replace("-", " "),
    }
    templates.globals["version"] = __version__
    return templates


@cache
def static_files() -> dict[str, bytes]:
    folder = files("fewdims.templates") / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def render(template: str, /, **values: Any) -> str:
    return environment().get_template(template).render(values)
