"""scikit-learn transformers: texts to embeddings, and embeddings to features."""

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..embedding.embedder import TextEmbedder
from ..errors import InputError, Remedy
from ..registry.catalogue import ModelRequest
from ..registry.stores import Location
from ..rule import ROWS
from ..tables.codes import Codes
from ..tables.names import is_id


def _messages(person: Any) -> list[str]:
    if isinstance(person, str):
        return [] if Codes().is_no_text(person) else [person]
    if isinstance(person, list | tuple | np.ndarray):
        return [message for part in person for message in _messages(part)]
    if person is None or str(person) in ("nan", "<NA>"):  # how numpy and pandas mark a gap
        return []
    raise InputError(f"Each person must be a text or a list of texts, not {type(person).__name__}.")


class Embedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to embeddings. A row is a person: a text, a list of texts, or a row of text columns.

    A person with no usable text gets a row of NaN. `progress` shows a bar. The other parameters
    are those of `fewdims.embed`.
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

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        if isinstance(X, str | Mapping | Set) or not isinstance(X, Iterable):
            raise InputError("Give a list with one text, or one list of texts, for each person.")
        ids = [column for column in getattr(X, "columns", ()) if is_id(str(column))]
        if ids:
            raise InputError(f"Every column is embedded, so leave out the id column '{ids[0]}'.")
        rows = X.to_numpy() if hasattr(X, "to_numpy") else X
        people = [_messages(person) for person in rows]
        return self._embedder()(people)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        width = self._embedder().width
        return np.array([f"dim{number}" for number in range(width)], object)

    def _embedder(self) -> TextEmbedder:
        return TextEmbedder(
            encoder=self.encoder,
            layer=self.layer,
            precision=self.precision,
            cache=self.cache,
            scheduler=self.scheduler,
            progress=self.progress,
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


class Reducer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embeddings to features, by a pretrained reduction.

    `fit` learns nothing from the data. Give `samples`, the labelled people in your whole study, or
    `k`. With neither, k is that of the largest sample in the paper, so that every fold of a
    cross-validation and the final model have the same k.

    In a pipeline with an outcome, a person with no text is refused, unless `keep_empty` passes
    their row of NaN on to an imputer.
    The other parameters are those of `fewdims.reduce`.
    """

    def __init__(
        self,
        domain: str | None = None,
        samples: int | None = None,
        k: int | None = None,
        method: str = "pca",
        models: Location = None,
        release: str | None = None,
        keep_empty: bool = False,
    ) -> None:
        self.keep_empty = keep_empty
        self.domain = domain
        self.samples = samples
        self.k = k
        self.method = method
        self.models = models
        self.release = release

    def fit(self, X: Any, y: Any = None) -> Self:
        request = ModelRequest(
            domain=self.domain or "",
            samples=self.samples,
            k=self.k,
            method=self.method,
            release=self.release,
            models=self.models,
        )
        largest_sample = ROWS[-1]
        selected = request.select(largest_sample)
        self.reduction_ = selected.reduction()
        self.k_ = selected.k
        self.reason_ = selected.reason
        self._columns = selected.columns
        self._refuses_empty = y is not None and not self.keep_empty
        self.transform(X)  # refuses wrong embeddings
        self.n_features_in_ = len(self.reduction_.mean)
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        features = self.reduction_.transform(X)
        empty = np.isnan(np.atleast_2d(features)[:, 0])
        if self._refuses_empty and empty.any():
            raise InputError(
                f"{empty.sum():,} of these people have no text, such as row {empty.argmax() + 1}, "
                "so nothing can be predicted for them. Leave them out of both X and y.",
                Remedy("If an imputer follows", "keep_empty", True),
            )
        return features

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self._columns, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
