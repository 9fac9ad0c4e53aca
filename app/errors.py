"""Errors that are the user's to fix. Each is data, which every interface words in its own terms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.util import find_spec

_EXTRAS = {"text": ("torch", "transformers"), "dask": ("distributed",)}
_SHOWN = 25


@dataclass(frozen=True)
class Remedy:
    """A setting that would mend a problem, by its keyword in the library.

    `when` starts the sentence, as in "If each row is a person". With no `value` the user has to
    choose one, and a value of `...` says to leave the setting out.
    """

    when: str
    setting: str
    value: object = None


def as_keyword(remedy: Remedy) -> str:
    if remedy.value is ...:
        return f"leave out {remedy.setting}"
    return f"give {remedy.setting}" + ("" if remedy.value is None else f"={remedy.value!r}")


def quoted(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:_SHOWN]) + " and more" * (len(shown) > _SHOWN)


class InputError(ValueError):
    """A file, setting or model cannot be used.

    It has the `problem` as a sentence, its `remedies`, and the `candidates` to choose from.
    """

    def __init__(self, problem: str, *remedies: Remedy, candidates: Iterable[str] = ()) -> None:
        super().__init__(problem)
        self.problem, self.remedies, self.candidates = problem, remedies, list(candidates)

    def __str__(self) -> str:
        return self.worded(as_keyword)

    @property
    def settings(self) -> set[str]:
        return {remedy.setting for remedy in self.remedies}

    def worded(self, action: Callable[[Remedy], str | None]) -> str:
        """`action` says how to apply a remedy, or gives None if its interface cannot."""
        advice = [f"{r.when}, {how}." for r in self.remedies if (how := action(r))]
        choices = [f"Choose from {', '.join(self.candidates[:_SHOWN])}."] * bool(self.candidates)
        return " ".join([self.problem, *advice, *choices])


class TooLargeError(InputError):
    """The input is past a stated limit."""


class MissingExtraError(ImportError):
    """An optional part of fewdims is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """`modules` are the parts of it that are needed, if not its main ones."""
    if not all(find_spec(module) for module in modules or _EXTRAS[extra]):
        raise MissingExtraError(
            f"This needs the '{extra}' extra of fewdims. "
            f'In the same Python environment, run: pip install "fewdims[{extra}]"'
        )
