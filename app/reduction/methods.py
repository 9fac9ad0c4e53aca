"""The reduction methods by name."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import InputError
from .compared import Autoencoder, Factorisation, fit_autoencoder, fit_factors, fit_nmf
from .moments import Moments
from .rotation import rotated
from .transform import Reduction, Transform

_SAMPLE = 20_000


@dataclass(frozen=True)
class Method:
    """Either one basis serves every k through `cut`, or `fit` is run for one k."""

    title: str
    kind: type[Transform] = Reduction
    cut: Callable[[Reduction, int], Reduction] | None = None
    fit: Callable[[Moments, int], Transform] | None = None
    keep: int = 0  # how many people the fit needs to see, beyond running sums


METHODS = {
    "pca": Method("principal component analysis", cut=Reduction.first),
    "guided": Method("guided principal component analysis", cut=rotated),
    "named": Method("directions of named constructs"),
    "fa": Method("factor analysis", fit=fit_factors),
    "nmf": Method("non-negative matrix factorisation", Factorisation, fit=fit_nmf, keep=_SAMPLE),
    "autoencoder": Method("an autoencoder", Autoencoder, fit=fit_autoencoder, keep=_SAMPLE),
}


def find_method(name: str) -> Method:
    """One that a user can fit."""
    fitted = [name for name, method in METHODS.items() if method.cut or method.fit]
    if name not in fitted:
        raise InputError(f"There is no method '{name}' to fit.", candidates=fitted)
    return METHODS[name]
