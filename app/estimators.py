"""scikit-learn transformers: texts to embeddings, and embeddings to features."""

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .errors import InputError
from .registry.catalogue import Catalogue, Wanted
from .registry.stores import Location
from .tables.names import is_id

if TYPE_CHECKING:
    from .embedding.people import Embedding


def _messages(person: Any) -> list[str]:
    if isinstance(person, str):
        return [person]
    if isinstance(person, list | tuple | np.ndarray):
        return [message for part in person for message in _messages(part)]
    if person is None or str(person) in ("nan", "<NA>"):  # how numpy and pandas mark a gap
        return []
    raise InputError(f"Each person must be a text or a list of texts, not {type(person).__name__}.")


class Embedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to embeddings. A row is a person: a text, a list of texts, or a row of text columns.

    A person with no usable text gets a row of NaN. `cache` is True, False or a folder.
    """

    def __init__(
        self,
        cache: bool | str | Path = True,
        encoder: str | None = None,
        layer: int | None = None,
        precision: str = "fast",
        scheduler: str | None = None,
        progress: bool = False,
    ) -> None:
        self.cache = cache
        self.encoder = encoder
        self.layer = layer
        self.precision = precision
        self.scheduler = scheduler
        self.progress = progress

    def _embedding(self) -> "Embedding":
        from .embedding.people import Embedding

        return Embedding(**self.get_params())

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        if isinstance(X, str | Mapping | Set) or not isinstance(X, Iterable):
            raise InputError("Give a list with one text, or one list of texts, for each person.")
        if ids := [column for column in getattr(X, "columns", ()) if is_id(str(column))]:
            raise InputError(f"Every column is embedded, so leave out the id column '{ids[0]}'.")
        rows = X.to_numpy() if hasattr(X, "to_numpy") else X
        return self._embedding()([_messages(person) for person in rows])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"dim{number}" for number in range(self._embedding().width)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class Reducer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embeddings to features, by a pretrained reduction.

    `fit` learns nothing from the data. Without `samples` or `k`, it counts the people to choose k.
    """

    def __init__(
        self,
        domain: str | None = None,
        samples: int | None = None,
        k: int | None = None,
        method: str = "pca",
        models: Location = None,
        release: str | None = None,
    ) -> None:
        self.domain = domain
        self.samples = samples
        self.k = k
        self.method = method
        self.models = models
        self.release = release

    def fit(self, X: Any, y: Any = None) -> Self:
        catalogue = Catalogue(self.models)
        wanted = Wanted(self.domain or "", self.samples, self.k, self.method, self.release)
        features = wanted.choose(catalogue, 1).reduction().transform(X)  # refuses wrong embeddings
        people = int(np.isfinite(np.atleast_2d(features)[:, 0]).sum())
        choice = wanted.choose(catalogue, max(people, 1))
        self.reduction_, self.k_, self.reason_ = choice.reduction(), choice.k, choice.reason
        self.n_features_in_ = len(self.reduction_.mean)
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self.reduction_.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"f{number}" for number in range(self.k_)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
