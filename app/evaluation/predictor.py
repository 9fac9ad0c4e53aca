"""A fitted predictor, and its file: plain arrays and a record, with no ids, texts or people."""

import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel, Field

from ..embedding.encoder import Encoder
from ..errors import InputError
from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .adaptive import Adaptive
from .learner import Features, Rows, Training, cohorts
from .logistic import softmax

_FORMAT = 1
MAX_BYTES = 200 * 10**6
_ARRAYS = ("weights", "mean", "deviation")


class Predicted(BaseModel):
    """One outcome. It has one row of weights, or one for each class."""

    name: str
    people: int = Field(gt=0)
    classes: list[str] = []
    counts: list[int] = []

    @staticmethod
    def of(outcome: Outcome) -> "Predicted":
        return Predicted(
            name=outcome.name,
            people=outcome.people,
            classes=list(outcome.classes),
            counts=outcome.counts.tolist() if outcome.classes else [],
        )

    @property
    def rows(self) -> int:
        return len(self.classes) or 1


class Record(BaseModel):
    format: int = _FORMAT
    version: str
    encoder: Encoder
    people: int = Field(gt=0)
    outcomes: list[Predicted] = Field(min_length=1)
    guidance: list[str]  # the checksums of the bases that it drew on


@dataclass(frozen=True)
class FittedPredictor:
    """A row of `weights` is an intercept and then a slope for each dimension.

    `mean` and `deviation` describe the training embeddings, to tell when new ones are unlike them.
    """

    weights: Floats
    mean: Floats
    deviation: Floats
    record: Record

    @staticmethod
    def fit(
        vectors: Floats,
        outcomes: Sequence[Outcome],
        adaptive: Adaptive,
        groups: Rows | None,
        *,
        version: str,
        encoder: Encoder,
        guidance: list[str],
    ) -> "FittedPredictor":
        features = Features("embeddings", vectors, standardise=True, groups=groups)
        weights = {}
        for rows, cohort in cohorts(outcomes):
            lines = adaptive(Training(features, rows, exact=True), cohort)
            for outcome, line in zip(cohort, lines, strict=True):
                weights[outcome.name] = np.vstack([line.intercept, line.slope]).T
        used = features.values[np.isfinite([outcome.values for outcome in outcomes]).any(0)]
        record = Record(
            version=version,
            encoder=encoder,
            people=len(used),
            outcomes=[Predicted.of(outcome) for outcome in outcomes],
            guidance=guidance,
        )
        stacked = np.ascontiguousarray(np.vstack([weights[outcome.name] for outcome in outcomes]))
        return FittedPredictor(stacked, used.mean(0), used.std(0), record)

    def _rows(self, outcome: int) -> slice:
        """Of the weights."""
        counts = [own.rows for own in self.record.outcomes]
        start = sum(counts[:outcome])
        return slice(start, start + counts[outcome])

    def apply(self, vectors: Floats) -> list[Floats]:
        """For each outcome, the numbers, or the probability of each class."""
        linear = vectors @ self.weights[:, 1:].T + self.weights[:, 0]
        predictions = []
        for number, outcome in enumerate(self.record.outcomes):
            own = linear[:, self._rows(number)]
            predictions.append(softmax(own) if outcome.classes else own[:, 0])
        return predictions

    def of(self, outcome: int) -> "FittedPredictor":
        """With one of its outcomes alone."""
        record = self.record.model_copy(update={"outcomes": [self.record.outcomes[outcome]]})
        return replace(self, weights=self.weights[self._rows(outcome)], record=record)

    def shift(self, vectors: Floats) -> tuple[float, float]:
        """How far these people's mean lies from the training people's, and would by chance.

        Both are in squared standard deviations, averaged over the dimensions.
        """
        moved = (vectors.mean(0, dtype=float) - self.mean) / np.maximum(self.deviation, 1e-9)
        return float((moved**2).mean()), 1 / len(vectors) + 1 / self.record.people

    def _checksum(self, record: str) -> str:
        arrays = b"".join(getattr(self, name).astype("<f8").tobytes() for name in _ARRAYS)
        return hashlib.sha256(arrays + record.encode()).hexdigest()

    def to_bytes(self) -> bytes:
        record, arrays = self.record.model_dump_json(), {n: getattr(self, n) for n in _ARRAYS}
        np.savez(file := io.BytesIO(), **arrays, record=record, sha256=self._checksum(record))
        return file.getvalue()

    @staticmethod
    def from_bytes(content: bytes, name: str) -> "FittedPredictor":
        later = False
        with suppress(
            Exception
        ):  # numpy and zipfile have a dozen ways to say that a file is damaged
            with np.load(io.BytesIO(content), allow_pickle=False) as file:
                if sum(member.file_size for member in file.zip.infolist()) > MAX_BYTES:
                    raise ValueError
                text, checksum = str(file["record"]), str(file["sha256"])
                later = json.loads(text)["format"] > _FORMAT
                weights, mean, deviation = (file[array].astype(float) for array in _ARRAYS)
            found = FittedPredictor(weights, mean, deviation, Record.model_validate_json(text))
            rows = sum(outcome.rows for outcome in found.record.outcomes)
            whole = found._checksum(text) == checksum and weights.shape == (rows, len(mean) + 1)
            if whole and not later:
                return found
        problem = (
            "was written by a later fewdims" if later else "is damaged, or not a predictor.npz"
        )
        raise InputError(f"{name} {problem}.")


def chosen_classes(chances: Floats, counts: Sequence[int]) -> Rows:
    """The likelier of two classes. Among more, the likeliest for its share, as macro F1 needs."""
    return np.asarray((chances / (np.array(counts) if len(counts) > 2 else 1)).argmax(1))
