"""Errors in the terms of the command line's options."""

import re
import shlex

from ..errors import Remedy


def as_option(remedy: Remedy) -> str:
    name, value = remedy.setting.replace("_", "-"), remedy.value
    if value is ...:
        return f"leave out --{name}"
    if value is None or isinstance(value, bool):
        return f"pass --{'no-' * (value is False)}{name}"
    values = value if isinstance(value, list) else [value]
    return "pass " + " ".join(f"--{name} {_argument(str(each))}" for each in values)


def _argument(text: str) -> str:
    """Users paste this into a shell. Windows knows only double quotation marks."""
    if re.fullmatch(r"[\w./-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'
