"""The templates, with everything escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from ..version import __version__


def decimal(value: float, digits: int = 2) -> str:
    """As psychology journals print scores: .31 and −.05."""
    text = f"{abs(value):.{digits}f}"
    return ("−" if value < 0 and float(text) else "") + text.removeprefix("0")


def file_size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 10**6 else f"{count / 1e3:.0f} kB"


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(str(files("fewdims.templates"))),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        auto_reload=False,
    )
    templates.filters |= {
        "decimal": decimal,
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
