"""Errors that are the user's to fix, and whose message is shown as it stands."""

import re
import shlex
from importlib.util import find_spec

_EXTRAS = {"text": ("torch", "transformers"), "dask": ("distributed",)}


class InputError(ValueError):
    """A file, option or model folder cannot be used. The message names the cause and the fix."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class MissingExtraError(ImportError):
    """An optional part of fewdims is not installed."""


def unexpected(error: Exception) -> str:
    """Without its own message, which could quote a user's text."""
    return f"fewdims failed with a {type(error).__name__}. Please report this."


def as_argument(text: str) -> str:
    """For advice that users paste into a shell. Windows knows only double quotation marks."""
    return shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"'


def require_extra(extra: str, *modules: str) -> None:
    """`modules` are the parts of it that are needed, if not its main ones."""
    if not all(find_spec(module) for module in modules or _EXTRAS[extra]):
        raise MissingExtraError(
            f"This needs the '{extra}' extra of fewdims. "
            f'In the same Python environment, run: pip install "fewdims[{extra}]"'
        )
