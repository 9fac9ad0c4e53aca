"""Groups of keywords that several functions share, each declared and documented once."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import wraps
from os import PathLike
from typing import Any, TypeVar, cast

from ..progress import Progress

Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group")


def takes(*groups: type) -> Callable[[Function], Function]:
    """Put the fields of some dataclasses in the signature and docstring, in place of **options."""

    def decorate(function: Function) -> Function:
        signature, text = inspect.signature(function), inspect.getdoc(function) or ""
        parameters = list(signature.parameters.values())[:-1]
        for group in groups:
            added = inspect.signature(group).parameters.values()
            parameters += [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in added]
            text += "\n" + (inspect.getdoc(group) or "").partition("\n\n")[2]
        signature = signature.replace(parameters=parameters)

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            signature.bind(*arguments, **keywords)
            return function(*arguments, **keywords)

        checked.__doc__, checked.__signature__ = text, signature  # type: ignore[attr-defined]
        return cast(Function, checked)

    return decorate


def _joined(value: object) -> str:
    if isinstance(value, str | PathLike):
        return str(value)
    return ",".join('"{}"'.format(item.replace('"', '""')) for item in listed(value))


def listed(value: object) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{name}={_joined(own)}" for name, own in value.items())
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(str, cast(Iterable[object], value) if several else [value]))


def pick(defaults: Group, options: Mapping[str, Any]) -> Group:
    """A group with the options that belong to it. A list may come as one name, or as a dict."""
    group: Any = defaults
    given = {
        field.name: listed(value) if field.default == () else value
        for field in fields(group)
        if (value := options.get(field.name)) is not None
    }
    return cast(Group, replace(group, **given))


@dataclass(frozen=True)
class Feedback:
    """What the user sees while the work goes on.

    quiet : bool, default False
        Print no notes and no progress bars. They go to standard error.
    progress : callable, optional
        Is given each stage's title and the share of it that is done, in place of a bar.
    """

    quiet: bool = False
    progress: Callable[[str, float], object] | None = None

    @property
    def shown(self) -> Progress:
        return self.progress or not self.quiet

    def say(self, *notes: str) -> None:
        for note in () if self.quiet else notes:
            print(note, file=sys.stderr)
