"""The baselines that count words: a bag of words, and mean word2vec vectors."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, require_extra
from ...reduction.transform import Floats
from ..learner import Features, Rows, predict
from .trials import People, Trial, by_test_people

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_VOCABULARY = 5000
_NO_WORD = [["", ""]]  # both libraries fail on an empty vocabulary
_WORD2VEC_WORDS = 5_000_000  # a small corpus is read more often, up to about this many words


def _words(message: str) -> list[str]:
    return _WORD.findall(message.lower().replace("’", "'"))


class _Linear:
    """Features for everybody, made without the test people, under the reduction's own learner."""

    def features(self, unlabelled: Rows) -> Floats:
        raise NotImplementedError

    def predict(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        for alike in by_test_people(trials):
            unlabelled = np.delete(np.arange(len(alike[0].outcome.values)), alike[0].test)
            features = Features("words", self.features(unlabelled))
            for trial in alike:
                yield predict(features, [trial.outcome], trial.train, trial.test)[0]


class BagOfWords(_Linear):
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
        self._stems = [
            [stem(word) for message in person for word in _words(message) if word not in stops]
            for person in people
        ]
        if not any(self._stems):
            raise InputError("The texts hold only stop words, so they make no bag of words.")

    def features(self, unlabelled: Rows) -> Floats:
        from sklearn.feature_extraction.text import TfidfVectorizer

        counter = TfidfVectorizer(analyzer=list, max_features=_VOCABULARY, sublinear_tf=True)
        counter.fit([self._stems[person] for person in unlabelled] + _NO_WORD)
        return np.asarray(counter.transform(self._stems).toarray())


class Word2Vec(_Linear):
    def __init__(self, people: People, vectors: Path | None, seed: int) -> None:
        if sys.version_info >= (3, 14) and not find_spec("gensim"):
            raise InputError(
                "word2vec needs gensim, which is not offered for this Python. Name the other "
                "baselines, or use Python 3.13."
            )
        require_extra("text", "gensim")
        self._people = [list(map(_words, person)) for person in people]
        self._given, self._seed = vectors and _read_vectors(vectors), seed
        words = (word for person in self._people for message in person for word in message)
        if not any(vectors is None or word in self._given for word in words):  # type: ignore[operator]
            raise InputError(f"The texts have no word {f'of {vectors}' if vectors else 'in them'}.")

    def _trained(self, unlabelled: Rows) -> Any:
        from gensim import models

        # gensim drops what follows a sentence's first 10,000 words.
        sentences = [
            message[start : start + 10_000]
            for person in unlabelled
            for message in self._people[person]
            for start in range(0, len(message), 10_000)
        ]
        epochs = int(np.clip(_WORD2VEC_WORDS / max(sum(map(len, sentences)), 1), 3, 30))
        # Several workers would give another result each time.
        settings = {"sg": 1, "min_count": 2, "epochs": epochs, "workers": 1, "seed": self._seed}
        return models.Word2Vec(sentences + _NO_WORD, **settings).wv

    def features(self, unlabelled: Rows) -> Floats:
        vectors = self._given or self._trained(unlabelled)
        means = np.zeros((len(self._people), vectors.vector_size))
        for row, person in enumerate(self._people):
            index = vectors.key_to_index
            if known := [index[word] for message in person for word in message if word in index]:
                means[row] = vectors.vectors[known].mean(0)
        return np.asarray(means / np.maximum(means[unlabelled].std(0), 1e-12))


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
