"""Errors that are the user's to fix, and whose message is shown as it stands."""

from importlib.util import find_spec

_EXTRAS = {"text": ("torch", "transformers"), "dask": ("distributed",)}


class InputError(ValueError):
    """A file, option or model folder cannot be used. The message names the cause and the fix."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class MissingExtraError(ImportError):
    """An optional part of fewdims is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """`modules` are the parts of it that are needed, if not its main ones."""
    if not all(find_spec(module) for module in modules or _EXTRAS[extra]):
        raise MissingExtraError(
            f"This needs the '{extra}' extra of fewdims. "
            f'In your copy of fewdims, run: pip install ".[{extra}]"'
        )
