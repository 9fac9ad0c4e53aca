"""The baselines that count words: a bag of words, and mean word2vec vectors."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, require_extra
from ...reduction.transform import Floats
from ..learner import Features, Rows, predict
from .trials import People, Trial, by_test_people

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_VOCABULARY = 5000  # the commonest stems
_NO_WORD = [["", ""]]  # both libraries fail on an empty vocabulary
_WORD2VEC_WORDS = 5_000_000  # a small corpus is read more often, up to about this many words
_FEWEST_EPOCHS = 3
_MOST_EPOCHS = 30
_SENTENCE_WORDS = 10_000  # gensim drops the rest of a longer sentence
_LEAST_DEVIATION = 1e-12  # a constant dimension is not divided by zero


def _words(message: str) -> list[str]:
    return _WORD.findall(message.lower().replace("’", "'"))


class _Linear:
    """Features for everybody, made without the test people, under the reduction's own learner."""

    def features(self, unlabelled: Rows) -> Floats:
        raise NotImplementedError

    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        for alike in by_test_people(trials):
            everybody = np.arange(len(alike[0].outcome.values))
            unlabelled = np.delete(everybody, alike[0].test)
            features = Features("words", self.features(unlabelled))
            for trial in alike:
                yield predict(features, [trial.outcome], trial.train, trial.test)[0]


class BagOfWords(_Linear):
    """The tf-idf of stems, with tf = 1 + log(count), and each person scaled to length 1."""

    def __init__(self, people: People) -> None:
        require_extra("text", "nltk")
        from nltk.corpus import stopwords
        from nltk.stem import SnowballStemmer

        try:
            stops = set(stopwords.words("english"))
        except (LookupError, OSError):
            raise InputError(
                "The bag of words needs NLTK's stop words. Run: python -m nltk.downloader "
                "stopwords (or copy corpora/stopwords from conda-forge's nltk_data to ~/nltk_data)"
            ) from None
        stem = cache(SnowballStemmer("english").stem)
        self._stems = []
        for messages in people:
            words = chain.from_iterable(map(_words, messages))
            self._stems.append([stem(word) for word in words if word not in stops])
        if not any(self._stems):
            raise InputError("The texts hold only stop words, so they make no bag of words.")

    def features(self, unlabelled: Rows) -> Floats:
        from sklearn.feature_extraction.text import TfidfVectorizer

        counter = TfidfVectorizer(analyzer=list, max_features=_VOCABULARY, sublinear_tf=True)
        counter.fit([self._stems[person] for person in unlabelled] + _NO_WORD)
        return np.asarray(counter.transform(self._stems).toarray())


class Word2Vec(_Linear):
    """The mean vector of a person's words, in standard deviations of the unlabelled people."""

    def __init__(self, people: People, vectors: Path | None, seed: int) -> None:
        if sys.version_info >= (3, 14) and not find_spec("gensim"):
            raise InputError(
                "word2vec needs gensim, which is not offered for this Python. Name the other "
                "baselines, or use Python 3.13."
            )
        require_extra("text", "gensim")
        self._people = [list(map(_words, person)) for person in people]
        self._seed = seed
        self._given = _read_vectors(vectors) if vectors else None
        words = chain.from_iterable(chain.from_iterable(self._people))
        if self._given is None:
            if not any(words):
                raise InputError("The texts have no word in them.")
        elif not any(word in self._given for word in words):
            raise InputError(f"The texts have no word of {vectors}.")

    def _trained(self, unlabelled: Rows) -> Any:
        from gensim import models

        sentences = []
        for person in unlabelled:
            for message in self._people[person]:
                for start in range(0, len(message), _SENTENCE_WORDS):
                    sentences.append(message[start : start + _SENTENCE_WORDS])
        word_count = max(sum(map(len, sentences)), 1)
        epochs = int(np.clip(_WORD2VEC_WORDS / word_count, _FEWEST_EPOCHS, _MOST_EPOCHS))
        model = models.Word2Vec(
            sentences + _NO_WORD,
            sg=1,  # skip-gram
            min_count=2,
            epochs=epochs,
            workers=1,  # several would give another result each time
            seed=self._seed,
        )
        return model.wv

    def features(self, unlabelled: Rows) -> Floats:
        vectors = self._given or self._trained(unlabelled)
        index = vectors.key_to_index
        means = np.zeros((len(self._people), vectors.vector_size))
        for row, messages in enumerate(self._people):
            known = [index[word] for word in chain.from_iterable(messages) if word in index]
            if known:
                means[row] = vectors.vectors[known].mean(axis=0)
        deviations = np.maximum(means[unlabelled].std(axis=0), _LEAST_DEVIATION)
        return np.asarray(means / deviations)


def _read_vectors(path: Path) -> Any:
    """word2vec's own formats. gensim's are pickles, which can run code."""
    from gensim.models import KeyedVectors

    try:
        binary = ".bin" in path.name.lower()
        vectors = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=binary)
        if not (vectors.vectors.size and np.isfinite(vectors.vectors).all()):
            raise ValueError("it must hold finite numbers")
        return vectors
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise InputError(
            f"{path} cannot be read as word2vec vectors: a first line with the numbers of words "
            f"and dimensions, then text, or binary in a .bin file."
        ) from error
