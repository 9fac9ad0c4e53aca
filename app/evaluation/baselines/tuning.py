"""The baselines that train a transformer on messages, and average its answers for each person."""

import copy
import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers

from ...embedding.cache import Cache
from ...embedding.encoder import ROBERTA
from ...embedding.engines import resolve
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
    "finetune": TrainingRecipe(ROBERTA.name, (2, 2, 2, 2), 5e-5),
    "ulmfit": TrainingRecipe(_DISTILBERT, (0, 1, 2, None), 1e-4, decay=2.6, adapted=True),
    "scratch": TrainingRecipe(_DISTILBERT, (None,) * 4, 1e-4, pretrained=False),
}
_VERSION = 1  # raise it when a change to the code changes any prediction
_ADAPTING_TOKENS, _TIMED_TOKENS = 250_000, 2500


def _unseen(_: float) -> None:
    pass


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
        self._title, self._seed, self._progress = f"Training {name}", seed, progress
        split = iter(split_texts(self.encoder, [text for person in people for text in person]))
        self._pieces, owners, shares = [], [], []
        for owner, person in enumerate(people):
            messages = [pieces for _ in person if (pieces := next(split))]
            for pieces in messages:
                tokens = sum(piece.tokens for piece in pieces)
                self._pieces += pieces
                owners += [owner] * len(pieces)
                shares += [piece.tokens / tokens / len(messages) for piece in pieces]
        self._owners, self._shares = np.array(owners), np.array(shares)
        self._lengths = np.array([len(piece.ids) for piece in self._pieces])
        self._cache = Cache.of(cache, repr([_VERSION, self._recipe, self.encoder.revision, seed]))
        self._texts = hashlib.sha256(repr(people).encode()).hexdigest()

    def _of(self, people: Rows) -> Rows:
        return np.flatnonzero(np.isin(self._owners, people))

    def _sample(self, pieces: Rows, tokens: int) -> Rows:
        pieces = np.random.default_rng(self._seed).permutation(pieces)
        return pieces[: max(int((self._lengths[pieces].cumsum() <= tokens).sum()), 2)]

    def _unlabelled(self, test: Rows) -> Rows:
        others = np.flatnonzero(~np.isin(self._owners, test))
        return self._sample(others, _ADAPTING_TOKENS) if self._recipe.adapted else others[:0]

    def _key(self, trial: Trial) -> str:
        given = [trial.train, trial.test, trial.outcome.values[trial.train]]
        return repr([self._texts, len(trial.outcome.classes), *(v.tolist() for v in given)])

    def _done(self, trials: Sequence[Trial]) -> dict[str, Floats]:
        return dict(self._cache.get(map(self._key, trials))) if self._cache else {}

    def _needed(self, trials: Sequence[Trial]) -> Rows:
        return self._of(np.concatenate([people for t in trials for people in (t.train, t.test)]))

    def _start(self, unlabelled: Rows, needed: Rows, progress: Progress) -> tuple[Stack, Feed]:
        """The layers that every training starts from, and what they are fed."""
        torch.manual_seed(self._seed)
        if self._recipe.adapted:
            total = int(self._lengths[unlabelled].sum())
            with tracking("Adapting the language model", total, progress) as advance:
                stack = adapted(self.encoder, [self._pieces[p] for p in unlabelled], advance)
        elif self._recipe.pretrained:
            stack = Stack.of(self.encoder)
        else:
            stack = Stack(transformers.AutoModel.from_config(configuration(self.encoder)))
        if None in self._recipe.unfrozen:
            return stack, lambda piece: torch.tensor(self._pieces[piece].ids)
        frozen = max(len(stack.layers) - max(filter(None, self._recipe.unfrozen)), 0)
        states = FrozenStates(stack, [self._pieces[p] for p in needed], frozen, progress)
        del stack.layers[:frozen]
        stack.embeddings = torch.nn.Identity()
        return stack, lambda piece: states[int(np.searchsorted(needed, piece))]

    def _run(self, stack: Stack, feed: Feed, trial: Trial, advance: Advance) -> Floats:
        torch.manual_seed(self._seed)
        values, classes = trial.outcome.values, len(trial.outcome.classes)
        centre, spread = (
            (0, 1) if classes else (values[trial.train].mean(), values[trial.train].std())
        )
        train, test = self._of(trial.train), self._of(trial.test)
        copies = np.bincount(trial.train, minlength=len(values))[self._owners[train]]
        targets = (values[self._owners[train]] - centre) / (spread or 1)
        network = MessageNetwork(copy.deepcopy(stack), feed, classes or 1)
        network.fit(self._recipe, train, targets, copies, advance)
        people = np.zeros((len(values), classes or 1))
        shared = network.predict(test, advance) * self._shares[test, None]
        np.add.at(people, self._owners[test], shared)
        return np.asarray(people[trial.test] * spread + centre, np.float32)

    def _tokens(self, trials: Sequence[Trial]) -> tuple[int, int]:
        """To train on, over all epochs, and to predict."""
        train = sum(int(self._lengths[self._of(trial.train)].sum()) for trial in trials)
        test = sum(int(self._lengths[self._of(trial.test)].sum()) for trial in trials)
        return train * len(self._recipe.unfrozen), test

    def _to_do(self, trials: Sequence[Trial], done: dict[str, Floats]) -> list[list[Trial]]:
        return by_test_people(trial for trial in trials if self._key(trial) not in done)

    def seconds(self, trials: Sequence[Trial]) -> float:
        """An estimate, from timing each stage on a few of the texts."""
        if not (groups := self._to_do(trials, self._done(trials))):
            return 0
        few = np.sort(self._sample(np.arange(len(self._pieces)), _TIMED_TOKENS))
        tokens, marks = int(self._lengths[few].sum()), list[float]()
        stack, feed = self._start(few, few, lambda *_: marks.append(time.perf_counter()))
        network, ones = MessageNetwork(stack, feed, 1), np.ones(len(few))

        def per_token(work: Callable[[], object]) -> float:
            start = time.perf_counter()
            work()
            return (time.perf_counter() - start) / tokens

        training = per_token(lambda: network.fit(self._recipe, few, ones, ones, _unseen))
        predicting = per_token(lambda: network.predict(few, _unseen))
        training = (training - predicting) / len(self._recipe.unfrozen)
        starting, total = (marks[-1] - marks[0]) / tokens if marks else 0, 0.0
        for group in groups:
            read = self._unlabelled(group[0].test) if self._recipe.adapted else self._needed(group)
            total += np.dot([training, predicting], self._tokens(group))
            total += starting * self._lengths[read].sum()
        return float(total)

    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        done = self._done(trials)
        for group in self._to_do(trials, done):
            unlabelled, needed = self._unlabelled(group[0].test), self._needed(group)
            stack, feed = self._start(unlabelled, needed, self._progress)
            with tracking(self._title, sum(self._tokens(group)), self._progress) as advance:
                for trial in group:
                    key = self._key(trial)
                    done[key] = self._run(stack, feed, trial, advance)
                    if self._cache:
                        self._cache.put({key: done[key].astype(np.float32)})
        for trial in trials:
            found = done[self._key(trial)].astype(float)
            yield found.reshape(len(trial.test), -1) if trial.outcome.classes else found.ravel()
