"""Running many small fits at once."""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Generic, TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """The libraries that keep threads, which are slow to find.

    `with_scipy` only keys the cache, so that they are found again once scipy has brought its own.
    """
    return ThreadpoolController()


def in_parallel(function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """One small fit on each core is faster than all cores on one."""
    libraries = _libraries("scipy.linalg" in sys.modules)
    cores = max((library["num_threads"] for library in libraries.info()), default=None)
    with libraries.limit(limits=1), ThreadPoolExecutor(cores) as pool:
        return list(pool.map(function, jobs))


class computed_once(Generic[Result]):
    """As `cached_property`, whose lock in Python 3.11 makes each thread's fit wait for the rest."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, owner: object, _: type | None = None) -> Result:
        if owner is None:
            raise AttributeError(self._compute.__name__)
        value = self._compute(owner)
        vars(owner)[self._compute.__name__] = value
        return value
