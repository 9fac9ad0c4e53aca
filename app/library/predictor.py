"""`fewdims.Predictor`."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import RegressorTags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..embedding.embedder import TextEmbedder
from ..embedding.encoder import ROBERTA
from ..errors import InputError
from ..evaluation.predictor import FittedPredictor, chosen_classes
from ..files import write_bytes
from ..reduction.transform import Floats, Transform, in_encoder_order
from ..registry.catalogue import Catalogue
from ..registry.stores import Location
from ..tables.outcomes import Outcome
from ..version import __version__
from .guidance import find_likeness, guidance_for, shipped_basis
from .predicting import open_predictor

_LEAST = 5


class Predictor(BaseEstimator):  # type: ignore[misc]
    """The adaptive learner, as a scikit-learn estimator on embeddings.

    It fits all dimensions, and weighs what other studies found by your training data alone. `y` is
    numbers, or classes if it holds labels or just two whole numbers. People with no text or no
    outcome are passed over in `fit`, and those with no text get NaN or None from `predict`.

    Parameters
    ----------
    domain : str, optional
        Whose guided model to draw on: "demographics", "personality", "mental-health" or your own.
    like : str or path, optional
        The construct that the outcome measures, such as "depression" or "-neuroticism", or a file
        of your own statements.
    models : path or str, optional
        A model folder or s3://BUCKET/PREFIX, in place of the shipped models.
    """

    def __init__(
        self, domain: str | None = None, like: str | Path | None = None, models: Location = None
    ) -> None:
        self.domain = domain
        self.like = like
        self.models = models

    def fit(self, X: Any, y: Any) -> Self:
        catalogue = Catalogue(self.models)
        models = catalogue.in_domain(self.domain) if self.domain else []
        encoder = models[0].encoder if models else ROBERTA
        models = [model for model in models if model.encoder == encoder]
        vectors = _checked(X, models[0].basis if models else shipped_basis())
        outcome, name = self._outcome(y), str(getattr(y, "name", "") or "y")
        if len(outcome.values) != len(vectors):
            raise InputError(f"X has {len(vectors)} people, and y has {len(outcome.values)}.")
        used = np.isfinite(outcome.values) & np.isfinite(vectors[:, 0])
        vectors, outcome = vectors[used], replace(outcome.of(used), name=name)
        if len(vectors) < _LEAST or not np.ptp(outcome.values) or not np.ptp(vectors, axis=0).any():
            raise InputError(
                f"A fit needs {_LEAST} people, who differ in their texts and outcomes."
            )
        if self.like and outcome.metric == "f1":
            raise InputError("y has more than two classes, so it cannot be like one construct.")
        like = {name: find_likeness(str(self.like), catalogue, encoder)} if self.like else {}
        guidance = guidance_for(
            vectors, [outcome], models, like, lambda t: TextEmbedder(encoder)(t)
        )
        about = {"version": __version__, "encoder": encoder, "guidance": guidance.bases}
        self.notes_ = guidance.notes
        return self._hold(FittedPredictor.fit(vectors, [outcome], guidance.adaptive, None, **about))

    def _outcome(self, y: Any) -> Outcome:
        values = np.asarray(y)
        self.__dict__.pop("classes_", None)
        if values.ndim != 1:
            raise InputError("y must be one outcome, with one value a person.")
        if values.dtype.kind == "f" or (values.dtype.kind in "iu" and len(np.unique(values)) > 2):
            return Outcome("", np.where(np.isfinite(values), values, np.nan).astype(float))
        known = np.array([str(value) not in ("None", "nan", "<NA>") for value in values], bool)
        self.classes_, places = np.unique(values[known], return_inverse=True)
        numbers = np.full(len(values), np.nan)
        numbers[known] = places
        return Outcome("", numbers, tuple(map(str, self.classes_)))

    def _hold(self, fitted: FittedPredictor) -> Self:
        self.fitted_, self.n_features_in_ = fitted, len(fitted.mean)
        self.intercept_, self.coef_ = (
            np.squeeze(fitted.weights[:, 0]),
            np.squeeze(fitted.weights[:, 1:]),
        )
        return self

    def _apply(self, X: Any) -> Floats:
        check_is_fitted(self)
        ours = self.fitted_.record.encoder == ROBERTA
        return self.fitted_.apply(_checked(X, shipped_basis() if ours else None))[0]

    def predict(self, X: Any) -> NDArray[Any]:
        found = self._apply(X)
        if found.ndim == 1:
            return found
        labels = self.classes_[chosen_classes(found, self.fitted_.record.outcomes[0].counts)]
        empty = np.isnan(found[:, 0])
        return np.where(empty, np.array(None), labels) if empty.any() else np.asarray(labels)

    @available_if(lambda self: hasattr(self, "classes_") or not hasattr(self, "fitted_"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`."""
        return self._apply(X)

    def score(self, X: Any, y: Any) -> float:
        """R² for numbers, and the share that is right for classes."""
        return float(
            (accuracy_score if hasattr(self, "classes_") else r2_score)(y, self.predict(X))
        )

    def save(self, path: str | Path) -> None:
        """Write a file that `load` and `fewdims predict` read."""
        check_is_fitted(self)
        write_bytes(Path(path), self.fitted_.to_bytes())

    @classmethod
    def load(cls, path: str | Path, outcome: str | None = None) -> Self:
        """From a file or a URL. If it holds several outcomes, name the `outcome`."""
        fitted, found = open_predictor(path), cls()
        names = [own.name for own in fitted.record.outcomes]
        if (outcome is None and len(names) > 1) or outcome not in (None, *names):
            raise InputError("Name one of the predictor's outcomes.", candidates=names)
        fitted = fitted.of(names.index(outcome) if outcome else 0)
        if classes := fitted.record.outcomes[0].classes:
            whole = all(label.removeprefix("-").isdecimal() for label in classes)
            truths = classes == ["False", "True"]
            found.classes_ = (
                np.array([False, True]) if truths else np.array(classes, int if whole else str)
            )
        return found._hold(fitted)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if hasattr(self, "classes_"):
            tags.estimator_type = "classifier"
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def _checked(X: Any, basis: Transform | None) -> Floats:
    vectors = in_encoder_order(X, "X")
    return basis.check(vectors, "X") if basis else vectors
