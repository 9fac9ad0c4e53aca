"""Errors in the terms of the command line's options."""

import re
import shlex

from ..errors import Remedy


def as_option(remedy: Remedy) -> str:
    name = remedy.setting.replace("_", "-")
    value = remedy.value
    if value is ...:
        return f"leave out --{name}"
    if value is False:
        return f"pass --no-{name}"
    if value is None or value is True:
        return f"pass --{name}"
    values = value if isinstance(value, list) else [value]
    return "pass " + " ".join(f"--{name} {_argument(str(each))}" for each in values)


def _argument(text: str) -> str:
    """Users paste this into a shell. Windows knows only double quotation marks."""
    if re.fullmatch(r"[\w./-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'
