"""What every fitted reduction does: embeddings in, features out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..embedding.fingerprint import HOW_TO_EMBED, Fingerprint
from ..errors import InputError
from ..tables.names import dimension_sets

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Transform(ABC):
    mean: Floats
    fingerprint: Fingerprint | None = None

    def __post_init__(self) -> None:
        for name, array in self.arrays().items():
            frozen = np.array(array, np.float32, order="C")
            frozen.flags.writeable = False
            object.__setattr__(self, name, frozen)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.mean)} dimensions to {self.k}>"

    def arrays(self) -> dict[str, Floats]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "fingerprint"}

    @property
    @abstractmethod
    def k(self) -> int: ...

    @abstractmethod
    def _apply(self, centred: Floats) -> Floats: ...

    def transform(self, X: ArrayLike, *, check: bool = True, name: str = "X") -> Floats:
        """One row of features for each row of embeddings.

        A row that is all NaN is a person with no text, and stays so. `check=False` skips the test
        that the embeddings come from the right encoder and layer. Errors call the input `name`.
        """
        embeddings = in_encoder_order(X, name)
        if embeddings.ndim == 1:
            return self.transform(embeddings[None], check=check, name=name)[0]  # type: ignore[no-any-return]
        usable = ~np.isnan(self.check(embeddings, name, check)[:, 0])
        features = np.full((len(embeddings), self.k), np.nan, embeddings.dtype)
        if usable.any():
            features[usable] = self._apply(embeddings[usable] - self.mean)
        return features

    def check(self, embeddings: Floats, name: str, fingerprint: bool = True) -> Floats:
        """Return the embeddings, if they are of the kind that this was fitted on."""
        if embeddings.ndim != 2 or embeddings.shape[1] != len(self.mean):
            raise InputError(
                f"{name}: each row must have {len(self.mean)} dimensions, but from row 1 on the "
                f"shape is {embeddings.shape}. {HOW_TO_EMBED if self.fingerprint else ''}"
            )
        for row in np.flatnonzero(~np.isfinite(embeddings).all(1)):
            if not np.isnan(embeddings[row]).all():
                raise InputError(f"{name}, row {row + 1}: the embedding has NaN or infinity.")
        if fingerprint and self.fingerprint:
            self.fingerprint.check(embeddings, name)
        return embeddings


def in_encoder_order(X: Any, name: str) -> Floats:
    """A data frame's numbered columns are matched by name."""
    if hasattr(X, "columns"):
        labels = {str(column): column for column in X.columns}
        if len(families := dimension_sets(list(labels))) == 1:
            X = X[[labels[column] for _, column in families[0]]]
    try:
        array = np.asarray(X)
        return array if array.dtype == np.float32 else array.astype(np.float64)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} must be a table of embeddings, one row a person.") from error


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Reduction(Transform):
    """`features = (embeddings - mean) @ matrix.T`, whose variances were `variance` when fitted."""

    matrix: Floats
    variance: Floats

    @property
    def k(self) -> int:
        return len(self.matrix)

    def first(self, k: int) -> "Reduction":
        return replace(self, matrix=self.matrix[:k], variance=self.variance[:k])

    def _apply(self, centred: Floats) -> Floats:
        return centred @ self.matrix.T
