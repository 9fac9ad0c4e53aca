"""Errors that are the user's to fix, and whose message is shown as it stands."""

from importlib.util import find_spec

_EXTRAS = {"text": ("torch", "transformers"), "dask": ("distributed",)}


class InputError(ValueError):
    """A file, option or model folder cannot be used. The message names the cause and the fix."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class MissingExtraError(ImportError):
    """An optional part of fewdims is not installed."""


def require_extra(extra: str) -> None:
    if not all(find_spec(module) for module in _EXTRAS[extra]):
        raise MissingExtraError(
            f"This needs the '{extra}' extra of fewdims. "
            f'In your copy of fewdims, run: pip install ".[{extra}]"'
        )
