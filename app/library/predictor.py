"""`fewdims.Predictor` and `fewdims.ClassPredictor`: the adaptive learner for scikit-learn."""

import math
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from ..embedding.embedder import TextEmbedder
from ..embedding.encoder import ROBERTA, Encoder
from ..errors import InputError
from ..evaluation.copies import find_groups
from ..evaluation.predictor import FittedPredictor, chosen_classes
from ..evaluation.predictor_file import private_path, to_bytes
from ..evaluation.sample import Sample
from ..files import write_together
from ..reduction.transform import Floats, Transform, in_encoder_order
from ..registry.catalogue import Catalogue
from ..registry.release import Model
from ..registry.stores import Location
from ..tables.outcomes import Outcome
from .guidance import guidance_for
from .learning import fit_predictor
from .likeness import find_likeness
from .predicting import open_predictor, publishing_notes
from .shipped import shipped_basis

_MIN_PEOPLE = 5  # the learner tunes itself by leaving people out, and needs some who remain


class _AdaptiveEstimator(BaseEstimator):  # type: ignore[misc]
    """What the two estimators share. They differ in how they read `y`, and in what they predict."""

    fitted_: FittedPredictor

    def __init__(
        self,
        domain: str | None = None,
        like: str | Path | None = None,
        models: Location = None,
        other_people: bool = False,
    ) -> None:
        self.domain = domain
        self.like = like
        self.models = models
        self.other_people = other_people

    def fit(self, X: Any, y: Any) -> Self:
        catalogue = Catalogue(self.models)
        models = _models_of_domain(catalogue, self.domain)
        encoder = models[0].encoder if models else ROBERTA
        vectors = _checked(X, models[0].basis if models else shipped_basis())
        values = np.asarray(y)
        if values.ndim != 1:
            raise InputError("y must be one outcome, with one value a person.")
        if len(values) != len(vectors):
            raise InputError(f"X has {len(vectors)} people, and y has {len(values)}.")

        known = np.array([_is_known(value) for value in values], bool)
        used = known & np.isfinite(vectors[:, 0])
        vectors = vectors[used]
        name = str(getattr(y, "name", "") or "y")
        outcome = self._read_outcome(name, values[used])
        _check_variation(vectors, outcome)
        self._hold(self._learn(vectors, outcome, catalogue, models, encoder))
        return self

    def save(self, path: str | Path) -> None:
        """Write the predictor that may be published at `path`, and the private one beside it.

        For own.npz, that is own-private.npz. It alone predicts exactly as this estimator does,
        unless this was loaded from a public file. `load` and `fewdims predict` read either.
        """
        check_is_fitted(self, "fitted_")
        files = {Path(path): to_bytes(self.fitted_.for_publishing())}
        private = private_path(Path(path))
        if not self.fitted_.record.public:
            files[private] = to_bytes(self.fitted_)
        write_together(files, private=[private])

    @classmethod
    def load(cls, path: str | Path, outcome: str | None = None) -> Self:
        """From a file or a URL. If it holds several outcomes, name the `outcome`."""
        fitted = open_predictor(path)
        names = [known.name for known in fitted.record.outcomes]
        if outcome is None and len(names) == 1:
            outcome = names[0]
        if outcome is None or outcome not in names:
            raise InputError("Name one of the predictor's outcomes.", candidates=names)
        estimator = cls()
        estimator._restore(fitted.of(names.index(outcome)))
        estimator.notes_ = publishing_notes(fitted)
        return estimator

    def _read_outcome(self, name: str, values: NDArray[Any]) -> Outcome:
        """From the values of `y`, none of which is missing."""
        raise NotImplementedError

    def _restore(self, fitted: FittedPredictor) -> None:
        """Take a stored predictor of one outcome, if it is of this estimator's kind."""
        raise NotImplementedError

    def _learn(
        self,
        vectors: Floats,
        outcome: Outcome,
        catalogue: Catalogue,
        models: list[Model],
        encoder: Encoder,
    ) -> FittedPredictor:
        likenesses = {}
        if self.like:
            if len(outcome.classes) > 2:
                raise InputError("y has more than two classes, so it cannot be like one construct.")
            likenesses[outcome.name] = find_likeness(str(self.like), catalogue, encoder)
        guidance = guidance_for(
            vectors,
            [outcome],
            models,
            likenesses,
            lambda texts: TextEmbedder(encoder)(texts),
            self.other_people,
        )
        self.notes_ = guidance.notes
        ids = [str(row) for row in range(len(vectors))]
        sample = Sample(ids=ids, embeddings=vectors, outcomes=[outcome])
        sample = replace(sample, groups=find_groups(sample)[0])
        return fit_predictor(sample, guidance, encoder)

    def _hold(self, fitted: FittedPredictor) -> None:
        self.fitted_ = fitted
        self.n_features_in_ = fitted.width
        self.intercept_ = np.squeeze(fitted.weights[:, 0])
        self.coef_ = np.squeeze(fitted.weights[:, 1:])

    def _new_vectors(self, X: Any) -> Floats:
        check_is_fitted(self, "fitted_")
        has_fingerprint = self.fitted_.record.encoder == ROBERTA
        return _checked(X, shipped_basis() if has_fingerprint else None)


class Predictor(RegressorMixin, _AdaptiveEstimator):  # type: ignore[misc]
    """The adaptive learner, as a scikit-learn regressor on embeddings.

    It fits all dimensions, and weighs what other studies found by your training data alone. `y` is
    always numbers, even if they are 0, 1 and 2. For classes, use `ClassPredictor`. People with no
    text or no outcome are passed over in `fit`, and those with no text get NaN from `predict`.

    Parameters
    ----------
    domain : str, optional
        Whose guided model to draw on: "demographics", "personality", "mental-health" or your own.
    like : str or path, optional
        The construct that the outcome measures, such as "depression" or "-neuroticism", or a file
        of your own statements.
    models : path or str, optional
        A model folder or s3://BUCKET/PREFIX, in place of the shipped models.
    other_people : bool, default False
        Your word that none of these people guided a model that has no record of its people.
    """

    def predict(self, X: Any) -> Floats:
        vectors = self._new_vectors(X)
        return self.fitted_.apply(vectors)[0]

    def _read_outcome(self, name: str, values: NDArray[Any]) -> Outcome:
        if not all(_is_number(value) for value in values):
            raise InputError(
                "y holds labels or booleans, and Predictor takes numbers. "
                "For classes, use fewdims.ClassPredictor."
            )
        return Outcome(name, values.astype(float))

    def _restore(self, fitted: FittedPredictor) -> None:
        outcome = fitted.record.outcomes[0]
        if outcome.classes:
            raise InputError(
                f"'{outcome.name}' has classes, so load it with fewdims.ClassPredictor."
            )
        self._hold(fitted)


class ClassPredictor(ClassifierMixin, _AdaptiveEstimator):  # type: ignore[misc]
    """The adaptive learner, as a scikit-learn classifier on embeddings.

    `y` is always classes: labels, booleans or whole numbers. People with no text or no outcome are
    passed over in `fit`, and those with no text get None from `predict`. The parameters are those
    of `Predictor`. `like` needs two classes, and describes the second of `classes_`.
    """

    classes_: NDArray[Any]

    def predict(self, X: Any) -> NDArray[Any]:
        """The likelier of two classes. Among more, the likeliest for its share of the people."""
        probabilities = self.predict_proba(X)
        labels = self.classes_[chosen_classes(probabilities, self._counts)]
        no_text = np.isnan(probabilities[:, 0])
        if no_text.any():
            labels = labels.astype(object)
            labels[no_text] = None
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`."""
        vectors = self._new_vectors(X)
        return self.fitted_.apply(vectors)[0][:, self._order]

    def decision_function(self, X: Any) -> Floats:
        """The scores by which `predict` chooses.

        With z_c = intercept_c + x . coef_c, two classes give one score a person: z_2 - z_1, the
        log odds of the second. More give z_c - log(n_c) for each class c of n_c training people.
        """
        z = self._new_vectors(X) @ self.coef_.T + self.intercept_
        if len(self.classes_) == 2:
            return np.asarray(z[:, 1] - z[:, 0])
        return np.asarray(z - np.log(self._counts))

    def _read_outcome(self, name: str, values: NDArray[Any]) -> Outcome:
        numbers = [value for value in values if _is_number(value)]
        if any(number != int(number) for number in numbers):
            raise InputError(
                "y holds fractions, and ClassPredictor takes classes. "
                "For numbers, use fewdims.Predictor."
            )
        if 0 < len(numbers) < len(values):
            raise InputError("y mixes numbers and labels. Write every class in the same way.")
        # By way of a list, so that an array of objects takes the type of its values.
        self.classes_, places = np.unique(values.tolist(), return_inverse=True)
        self._order = np.arange(len(self.classes_))
        labels = tuple(str(int(label) if numbers else label) for label in self.classes_)
        return Outcome(name, places.astype(float), labels)

    def _restore(self, fitted: FittedPredictor) -> None:
        outcome = fitted.record.outcomes[0]
        if not outcome.classes:
            raise InputError(f"'{outcome.name}' is a number, so load it with fewdims.Predictor.")
        # scikit-learn's scorers take the classes to be sorted, and a report's may not be.
        labels = _typed_labels(outcome.classes)
        self._order = np.argsort(labels)
        self.classes_ = labels[self._order]
        self._hold(fitted)

    def _hold(self, fitted: FittedPredictor) -> None:
        super()._hold(fitted)
        self.intercept_ = self.intercept_[self._order]
        self.coef_ = self.coef_[self._order]
        counts = fitted.record.outcomes[0].counts
        self._counts = [counts[place] for place in self._order]


def _models_of_domain(catalogue: Catalogue, domain: str | None) -> list[Model]:
    """Those that share the encoder of the domain's newest model."""
    if not domain:
        return []
    models = catalogue.in_domain(domain)
    return [model for model in models if model.encoder == models[0].encoder]


def _checked(X: Any, basis: Transform | None) -> Floats:
    vectors = in_encoder_order(X, "X")
    return basis.check(vectors, "X") if basis else vectors


def _check_variation(vectors: Floats, outcome: Outcome) -> None:
    enough = len(vectors) >= _MIN_PEOPLE
    if not (enough and np.ptp(outcome.values) and np.ptp(vectors, axis=0).any()):
        raise InputError(
            f"A fit needs {_MIN_PEOPLE} people, who differ in their texts and outcomes."
        )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_known(value: Any) -> bool:
    """False where numpy, pandas or polars marks a gap, and for an infinite number."""
    if _is_number(value):
        return math.isfinite(value)
    return value is not None and str(value) not in ("nan", "<NA>")


def _typed_labels(labels: list[str]) -> NDArray[Any]:
    """A file keeps classes as texts. Booleans and whole numbers get their own type back."""
    if set(labels) == {"False", "True"}:
        return np.array([label == "True" for label in labels])
    if all(label.removeprefix("-").isdecimal() for label in labels):
        return np.array(labels, int)
    return np.array(labels, str)
