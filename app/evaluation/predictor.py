"""A fitted predictor: plain arrays and a record, with no ids or texts.

A study gives two. The *private* one has the whole slope, which gives the participants' scores away,
and can recognise each one's text. The *public* one is made as shareable.py describes. A file of
format 1 is neither: it has the whole slope, and recognises nobody.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel, Field

from ..embedding.encoder import Encoder
from ..errors import InputError
from ..plan.model import Coding
from ..reduction.sketches import Sketches
from ..reduction.transform import Floats
from ..tables.outcomes import Outcome
from .clusters import Clusters, tuned_by
from .learner import Features, Learner, Rows, Training, cohorts
from .logistic import softmax
from .members import Members
from .positions import CoarsePosition, ExactPosition

FORMAT = 2


class Predicted(BaseModel):
    """One outcome. It has one row of weights, or one for each class.

    `counts` has the training rows of each class. `items`, `reversed` and `coding` say how the
    outcome was read, as they do in a plan.
    """

    name: str
    people: int = Field(gt=0)
    classes: list[str] = []
    counts: list[int] = []
    items: tuple[str, ...] = ()
    reversed: tuple[str, ...] = ()
    coding: Coding = Coding()

    @property
    def rows(self) -> int:
        return len(self.classes) or 1


class Record(BaseModel):
    format: int = FORMAT
    version: str
    encoder: Encoder
    people: int = Field(gt=0)
    outcomes: list[Predicted] = Field(min_length=1)
    guidance: list[str]  # the checksums of the bases that it drew on
    sketched_guidance: list[str] = []  # those of them whose people are among its own sketches
    public: bool = False  # whether it may be published


@dataclass(frozen=True, kw_only=True)
class FittedPredictor:
    """A row of `weights` is an intercept and then a slope for each dimension.

    `position` is that of the training embeddings, to tell when new ones are unlike them. Only a
    private predictor has its `members`, `sketches` of those who guided it through a lab's own
    model, and the `public` predictor of the same study.
    """

    weights: Floats
    position: ExactPosition | CoarsePosition
    record: Record
    members: Members | None = None
    sketches: Sketches | None = None
    public: "FittedPredictor | None" = None

    @property
    def width(self) -> int:
        """The dimensions of the embeddings."""
        return int(self.weights.shape[1] - 1)

    def for_publishing(self) -> "FittedPredictor":
        if self.record.public:
            return self
        if self.public is None:
            raise InputError(
                "This predictor is from an earlier fewdims, and gives its participants' scores "
                "away. Fit it again to get one that may be published."
            )
        return self.public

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
        public = self.public.of(outcome) if self.public else None
        weights = self.weights[self._rows(outcome)]
        return replace(self, weights=weights, record=record, public=public)

    def shift(self, vectors: Floats) -> tuple[float, float]:
        """How far these people's mean lies from the training people's, and would by chance.

        Both are in squared standard deviations, averaged over the dimensions.
        """
        distance = self.position.squared_distance(vectors.mean(0, dtype=float))
        return distance, 1 / len(vectors) + 1 / self.record.people


def fit_weights(
    features: Features,
    outcomes: Sequence[Outcome],
    learner: Learner,
    clusters: Mapping[str, Clusters],
) -> Floats:
    """From everybody who has each outcome. A row is an intercept and a slope for each feature."""
    by_clusters: dict[Clusters | None, list[Outcome]] = {}
    for outcome in outcomes:
        by_clusters.setdefault(clusters.get(outcome.name), []).append(outcome)
    weights = {}
    for own_clusters, own_outcomes in by_clusters.items():
        for rows, cohort in cohorts(own_outcomes):
            training = Training(tuned_by(own_clusters, features), rows, exact=True)
            for outcome, line in zip(cohort, learner(training, cohort), strict=True):
                weights[outcome.name] = np.vstack([line.intercept, line.slope]).T
    return np.vstack([weights[outcome.name] for outcome in outcomes])


def chosen_classes(chances: Floats, counts: Sequence[int]) -> Rows:
    """The likelier of two classes. Among more, the likeliest for its share, as macro F1 needs."""
    return np.asarray((chances / (np.array(counts) if len(counts) > 2 else 1)).argmax(1))
