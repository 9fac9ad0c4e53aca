"""The baselines that train a transformer on messages, and average its answers for each person."""

import copy
import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import transformers

from ...embedding.cache import Cache
from ...embedding.encoder import ROBERTA, Encoder
from ...embedding.engines import resolve
from ...embedding.pieces import Piece
from ...embedding.pytorch.engine import configuration
from ...embedding.pytorch.layers import FrozenStates, Stack, split_texts
from ...progress import Advance, Progress, tracking
from ...reduction.transform import Floats
from ..learner import Rows
from .adapting import adapted
from .network import Feed, MessageNetwork, TrainingRecipe
from .trials import People, Trial, by_test_people

_DISTILBERT = "distilbert/distilbert-base-uncased"
RECIPES = {
    "finetune": TrainingRecipe(ROBERTA.name, unfrozen=(2, 2, 2, 2), rate=5e-5),
    "ulmfit": TrainingRecipe(
        _DISTILBERT, unfrozen=(0, 1, 2, None), rate=1e-4, decay=2.6, adapted=True
    ),
    "scratch": TrainingRecipe(_DISTILBERT, unfrozen=(None,) * 4, rate=1e-4, pretrained=False),
}
_VERSION = 1  # raise it when a change to the code changes any prediction
_ADAPTING_TOKENS = 250_000  # at most, which bounds the time that adapting takes
_TIMED_TOKENS = 2500  # from which the time of the whole is estimated
_FEWEST_PIECES = 2  # batch normalisation cannot learn from one


@dataclass(frozen=True)
class _Pace:
    """Seconds for each token."""

    starting: float
    training: float  # in one epoch
    predicting: float


def _no_progress(_: float) -> None:
    pass


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _split_people(encoder: Encoder, people: People) -> tuple[list[Piece], Rows, Floats]:
    """The pieces of all messages, the person who wrote each, and its share of that person.

    A person is the mean of their messages, and a message the mean of its tokens:

        share = tokens of the piece / tokens of its message / messages of the person
    """
    split = iter(split_texts(encoder, [text for person in people for text in person]))
    pieces = []
    owners = []
    shares = []
    for owner, texts in enumerate(people):
        split_messages = [next(split) for _ in texts]
        messages = [message for message in split_messages if message]
        for message in messages:
            message_tokens = sum(piece.tokens for piece in message)
            for piece in message:
                pieces.append(piece)
                owners.append(owner)
                shares.append(piece.tokens / message_tokens / len(messages))
    return pieces, np.array(owners), np.array(shares)


class TrainedBaseline:
    """Each finished training is cached, so that a stopped comparison carries on."""

    def __init__(
        self,
        name: str,
        people: People,
        encoder: str | None,
        seed: int,
        cache: bool | str | Path,
        progress: Progress,
    ) -> None:
        self._recipe = replace(RECIPES[name], encoder=encoder or RECIPES[name].encoder)
        self.encoder = resolve(self._recipe.encoder, -1)
        self._title = f"Training {name}"
        self._seed = seed
        self._progress = progress
        self._pieces, self._owners, self._shares = _split_people(self.encoder, people)
        self._lengths = np.array([len(piece.ids) for piece in self._pieces])
        self._cache = Cache.of(cache, repr([_VERSION, self._recipe, self.encoder.revision, seed]))
        self._texts_digest = hashlib.sha256(repr(people).encode()).hexdigest()

    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        done = self._done(trials)
        for group in self._to_do(trials, done):
            unlabelled = self._unlabelled(group[0].test)
            stack, feed = self._start(unlabelled, self._needed(group), self._progress)
            tokens = self._training_tokens(group) + self._test_tokens(group)
            with tracking(self._title, tokens, self._progress) as advance:
                for trial in group:
                    key = self._key(trial)
                    done[key] = self._run(stack, feed, trial, advance)
                    if self._cache:
                        self._cache.put({key: done[key].astype(np.float32)})
        for trial in trials:
            predicted = done[self._key(trial)].astype(float)
            if trial.outcome.classes:
                yield predicted.reshape(len(trial.test), -1)
            else:
                yield predicted.ravel()

    def seconds(self, trials: Sequence[Trial]) -> float:
        """An estimate, from timing each stage on a few of the texts."""
        groups = self._to_do(trials, self._done(trials))
        if not groups:
            return 0
        pace = self._measure_pace()
        total = 0.0
        for group in groups:
            if self._recipe.adapted:
                read_at_start = self._unlabelled(group[0].test)
            else:
                read_at_start = self._needed(group)
            total += pace.starting * self._tokens(read_at_start)
            total += pace.training * self._training_tokens(group)
            total += pace.predicting * self._test_tokens(group)
        return total

    def _measure_pace(self) -> _Pace:
        few = np.sort(self._sample(np.arange(len(self._pieces)), _TIMED_TOKENS))
        # The start is timed between its reports of progress, which leaves out loading the model.
        reported_at: list[float] = []
        stack, feed = self._start(few, few, lambda *_: reported_at.append(time.perf_counter()))
        starting = reported_at[-1] - reported_at[0] if reported_at else 0

        network = MessageNetwork(stack, feed, outputs=1)
        ones = np.ones(len(few))
        fitting = _timed(lambda: network.fit(self._recipe, few, ones, ones, _no_progress))
        predicting = _timed(lambda: network.predict(few, _no_progress))
        # A fit ends with one pass like a prediction's, to settle its batch normalisation.
        one_epoch = (fitting - predicting) / len(self._recipe.unfrozen)

        tokens = self._tokens(few)
        return _Pace(
            starting=starting / tokens, training=one_epoch / tokens, predicting=predicting / tokens
        )

    def _start(self, unlabelled: Rows, needed: Rows, progress: Progress) -> tuple[Stack, Feed]:
        """The layers that every training starts from, and what they are fed."""
        torch.manual_seed(self._seed)
        stack = self._first_stack(unlabelled, progress)
        if None in self._recipe.unfrozen:
            return stack, lambda piece: torch.tensor(self._pieces[piece].ids)

        # The layers that no epoch trains are run once, and their states are fed to the others.
        trained = max(layers for layers in self._recipe.unfrozen if layers)
        frozen = max(len(stack.layers) - trained, 0)
        states = FrozenStates(stack, [self._pieces[piece] for piece in needed], frozen, progress)
        del stack.layers[:frozen]
        stack.embeddings = torch.nn.Identity()
        return stack, lambda piece: states[int(np.searchsorted(needed, piece))]

    def _first_stack(self, unlabelled: Rows, progress: Progress) -> Stack:
        if self._recipe.adapted:
            pieces = [self._pieces[piece] for piece in unlabelled]
            tokens = self._tokens(unlabelled)
            with tracking("Adapting the language model", tokens, progress) as advance:
                return adapted(self.encoder, pieces, advance)
        if self._recipe.pretrained:
            return Stack.of(self.encoder)
        return Stack(transformers.AutoModel.from_config(configuration(self.encoder)))

    def _run(self, stack: Stack, feed: Feed, trial: Trial, advance: Advance) -> Floats:
        """Train on each piece with its writer's outcome, and average the test people's pieces.

        A number is standardised by the training people's mean and standard deviation.
        """
        torch.manual_seed(self._seed)
        values = trial.outcome.values
        if trial.outcome.classes:
            outputs = len(trial.outcome.classes)
            mean = 0
            deviation = 1
        else:
            outputs = 1
            mean = values[trial.train].mean()
            deviation = values[trial.train].std()

        train_pieces = self._pieces_of(trial.train)
        writers = self._owners[train_pieces]
        targets = (values[writers] - mean) / (deviation or 1)
        times_drawn = np.bincount(trial.train, minlength=len(values))
        weights = times_drawn[writers].astype(float)
        network = MessageNetwork(copy.deepcopy(stack), feed, outputs)
        network.fit(self._recipe, train_pieces, targets, weights, advance)

        test_pieces = self._pieces_of(trial.test)
        by_piece = network.predict(test_pieces, advance) * self._shares[test_pieces, None]
        by_person = np.zeros((len(values), outputs))
        np.add.at(by_person, self._owners[test_pieces], by_piece)
        return np.asarray(by_person[trial.test] * deviation + mean, np.float32)

    def _pieces_of(self, people: Rows) -> Rows:
        return np.flatnonzero(np.isin(self._owners, people))

    def _needed(self, trials: Sequence[Trial]) -> Rows:
        """The pieces of everybody in the trials."""
        people = [trial.train for trial in trials] + [trial.test for trial in trials]
        return self._pieces_of(np.concatenate(people))

    def _unlabelled(self, test: Rows) -> Rows:
        """The pieces that the language model is adapted to. None is a test person's."""
        if not self._recipe.adapted:
            return np.empty(0, np.intp)
        others = np.flatnonzero(~np.isin(self._owners, test))
        return self._sample(others, _ADAPTING_TOKENS)

    def _sample(self, pieces: Rows, tokens: int) -> Rows:
        """Random pieces, with up to that many tokens between them."""
        shuffled = np.random.default_rng(self._seed).permutation(pieces)
        fitting = int((self._lengths[shuffled].cumsum() <= tokens).sum())
        return shuffled[: max(fitting, _FEWEST_PIECES)]

    def _tokens(self, pieces: Rows) -> int:
        return int(self._lengths[pieces].sum())

    def _training_tokens(self, trials: Sequence[Trial]) -> int:
        epochs = len(self._recipe.unfrozen)
        return epochs * sum(self._tokens(self._pieces_of(trial.train)) for trial in trials)

    def _test_tokens(self, trials: Sequence[Trial]) -> int:
        return sum(self._tokens(self._pieces_of(trial.test)) for trial in trials)

    def _key(self, trial: Trial) -> str:
        """All that a trial's predictions depend on, beyond what names the cache."""
        return repr(
            [
                self._texts_digest,
                len(trial.outcome.classes),
                trial.train.tolist(),
                trial.test.tolist(),
                trial.outcome.values[trial.train].tolist(),
            ]
        )

    def _done(self, trials: Sequence[Trial]) -> dict[str, Floats]:
        if not self._cache:
            return {}
        return dict(self._cache.get(map(self._key, trials)))

    def _to_do(self, trials: Sequence[Trial], done: dict[str, Floats]) -> list[list[Trial]]:
        return by_test_people(trial for trial in trials if self._key(trial) not in done)
