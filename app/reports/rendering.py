"""The templates, with everything escaped."""

import math
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from ..version import __version__


def decimal(value: float, digits: int = 2) -> str:
    """As psychology journals print scores: .31 and −.05."""
    text = f"{abs(value):.{digits}f}"
    return ("−" if value < 0 and float(text) else "") + text.removeprefix("0")


def amount(value: float) -> str:
    """In an outcome's own units, with three digits that matter."""
    digits = (
        2 if 1 <= abs(value) < 10 or not value else max(2 - math.floor(math.log10(abs(value))), 0)
    )
    return f"{value:,.{min(digits, 6)}f}".replace("-", "−")


def interval(found: Any, number: Callable[[float], str] = decimal) -> str:
    return f"{number(found.score)} [{number(found.low)}, {number(found.high)}]"


def file_size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 10**6 else f"{max(count / 1e3, 1):.0f} kB"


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
