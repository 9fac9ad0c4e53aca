"""A fitted predictor, and its file: plain arrays and a record, with no ids, texts or people."""

import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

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
        **record: Any,
    ) -> "FittedPredictor":
        features, weights = Features("", vectors, True, groups), dict[str, Floats]()
        for people, group in cohorts(outcomes):
            lines = adaptive(Training(features, people, exact=True), group)
            weights |= {
                o.name: np.vstack([x.intercept, x.slope]).T
                for o, x in zip(group, lines, strict=True)
            }
        described = [
            Predicted(
                name=o.name,
                people=o.people,
                classes=list(o.classes),
                counts=o.counts.tolist() if o.classes else [],
            )
            for o in outcomes
        ]
        used = features.values[np.isfinite([o.values for o in outcomes]).any(0)]
        about = Record(people=len(used), outcomes=described, **record)
        rows = np.ascontiguousarray(np.vstack([weights[o.name] for o in outcomes]))
        return FittedPredictor(rows, used.mean(0), used.std(0), about)

    def apply(self, vectors: Floats) -> list[Floats]:
        """For each outcome, the numbers, or the probability of each class."""
        found = vectors @ self.weights[:, 1:].T + self.weights[:, 0]
        ends = np.cumsum([len(outcome.classes) or 1 for outcome in self.record.outcomes])
        return [p[:, 0] if p.shape[1] == 1 else softmax(p) for p in np.split(found, ends[:-1], 1)]

    def of(self, outcome: int) -> "FittedPredictor":
        """With one of its outcomes alone."""
        rows = [len(own.classes) or 1 for own in self.record.outcomes]
        record = self.record.model_copy(update={"outcomes": [self.record.outcomes[outcome]]})
        return replace(
            self, weights=self.weights[sum(rows[:outcome]) :][: rows[outcome]], record=record
        )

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
            rows = sum(len(outcome.classes) or 1 for outcome in found.record.outcomes)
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
