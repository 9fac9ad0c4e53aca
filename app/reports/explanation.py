"""The words and texts behind the predictions. They are participants' own, and so private."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.metrics import holm
from ..reduction.transform import Floats
from .rendering import render

_WORDS, _TEXTS, _CHARACTERS, _LEAST_USERS = 15, 5, 600, 5


def word_correlations(
    texts: Sequence[str], predicted: Floats, people: int
) -> tuple[list[tuple[str, float]], int]:
    """The words that go with the prediction after Holm's correction, and how many were tried.

    A word's use is the square root of its share of a person's words.
    """
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import r_regression

    counter = CountVectorizer(
        token_pattern=r"[^\W\d_]+(?:['’][^\W\d_]+)?", min_df=max(_LEAST_USERS, len(texts) // 50)
    )
    try:
        counts = counter.fit_transform(texts)
    except ValueError:  # no word is that common
        return [], 0
    lengths = np.array([max(len(text.split()), 1) for text in texts])
    uses = counts.multiply(1 / lengths[:, None]).sqrt().tocsr()
    with np.errstate(invalid="ignore"):  # a word that everybody uses alike gets an r of 0
        r = np.clip(r_regression(uses, predicted), -0.999999, 0.999999)
    p = holm(2 * stdtr(people - 2, -np.abs(r) * np.sqrt((people - 2) / (1 - r**2))))
    words = counter.get_feature_names_out()
    return [(str(words[i]), float(r[i])) for i in np.argsort(-r) if p[i] < 0.05], len(r)


def _section(run: HeldOut, ids: Sequence[str], texts: Sequence[Sequence[str]]) -> dict[str, Any]:
    own, classes = [" ".join(texts[person]) for person in run.people], run.outcome.classes
    if classes:  # with more than two, the commonest stands against the rest
        kind = 1 if len(classes) == 2 else int(run.outcome.counts.argmax())
        predicted, truth = run.predicted[:, kind], (run.truth == kind) * 1.0
    else:
        predicted, truth = run.predicted, run.truth
    words, tried = word_correlations(own, predicted, len(np.unique(run.groups)))
    orders = {"Highest predicted": -predicted, "Lowest predicted": predicted}
    orders["Worst predicted"] = -np.abs(predicted - truth)
    return {
        "name": run.outcome.name + (f": the probability of “{classes[kind]}”" if classes else ""),
        "tried": tried,
        "higher": [pair for pair in words if pair[1] > 0][:_WORDS],
        "lower": [pair for pair in reversed(words) if pair[1] < 0][:_WORDS],
        "texts": {
            title: [
                (ids[run.people[i]], truth[i], predicted[i], own[i][:_CHARACTERS])
                for i in np.argsort(order)[:_TEXTS]
            ]
            for title, order in orders.items()
        },
    }


def explanation(runs: Sequence[HeldOut], ids: Sequence[str], texts: Sequence[Sequence[str]]) -> str:
    return render("explanation.html", sections=[_section(run, ids, texts) for run in runs])
