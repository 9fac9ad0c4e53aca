"""The words and texts behind the predictions. They are participants' own, and so private."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..evaluation.crossvalidation import HeldOut
from ..evaluation.metrics import holm
from ..reduction.transform import Floats
from ..reports.findings import Analysis
from ..reports.rendering import render
from .run import Run

_WORDS_SHOWN = 15
_TEXTS_SHOWN = 5
_CHARACTERS_SHOWN = 600
# A rarer word would have its correlation from a handful of people.
_LEAST_USERS = 5
_LEAST_SHARE_OF_USERS = 1 / 50
_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)?"
_LEVEL = 0.05


def analyse(run: Run) -> Analysis:
    sample = run.sample
    if not (run.plan.explain and sample.texts):
        return Analysis()
    sections = [_section(held_out, sample.ids, sample.texts) for held_out in run.headlines]
    page = render("explanation.html", sections=sections)
    return Analysis(files={"explanation-private.html": page.encode()})


def word_correlations(
    texts: Sequence[str], predicted: Floats, people: int
) -> tuple[list[tuple[str, float]], int]:
    """The words that go with the prediction after Holm's correction, and how many were tried.

    A word's use is the square root of its share of a person's words. Its correlation r is tested
    by t = r √((n − 2) / (1 − r²)), with n − 2 degrees of freedom.
    """
    from scipy.special import stdtr
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import r_regression

    least = max(_LEAST_USERS, int(len(texts) * _LEAST_SHARE_OF_USERS))
    counter = CountVectorizer(token_pattern=_WORD, min_df=least)
    try:
        counts = counter.fit_transform(texts)
    except ValueError:  # no word is that common
        return [], 0
    lengths = np.array([max(len(text.split()), 1) for text in texts])
    uses = counts.multiply(1 / lengths[:, None]).sqrt().tocsr()
    with np.errstate(invalid="ignore"):  # a word that everybody uses alike gets an r of 0
        r = np.clip(r_regression(uses, predicted), -0.999999, 0.999999)
    t = r * np.sqrt((people - 2) / (1 - r**2))
    p = holm(2 * stdtr(people - 2, -np.abs(t)))
    words = counter.get_feature_names_out()
    return [(str(words[i]), float(r[i])) for i in np.argsort(-r) if p[i] < _LEVEL], len(r)


def _section(
    held_out: HeldOut, ids: Sequence[str], messages: Sequence[Sequence[str]]
) -> dict[str, Any]:
    outcome = held_out.outcome
    name = outcome.name
    predicted = held_out.predicted
    observed = held_out.observed
    if outcome.classes:  # with more than two, the commonest stands against the rest
        chosen = 1 if outcome.metric == "auc" else int(outcome.counts.argmax())
        name += f": the probability of “{outcome.classes[chosen]}”"
        predicted = predicted[:, chosen]
        observed = (observed == chosen).astype(float)
    texts = [" ".join(messages[row]) for row in held_out.rows]
    words, tried = word_correlations(texts, predicted, len(np.unique(held_out.groups)))

    def lowest(key: Floats) -> list[tuple[str, float, float, str]]:
        return [
            (ids[held_out.rows[i]], observed[i], predicted[i], texts[i][:_CHARACTERS_SHOWN])
            for i in np.argsort(key)[:_TEXTS_SHOWN]
        ]

    return {
        "name": name,
        "tried": tried,
        "higher": [(word, r) for word, r in words if r > 0][:_WORDS_SHOWN],
        "lower": [(word, r) for word, r in reversed(words) if r < 0][:_WORDS_SHOWN],
        "texts": {
            "Highest predicted": lowest(-predicted),
            "Lowest predicted": lowest(predicted),
            "Worst predicted": lowest(-np.abs(predicted - observed)),
        },
    }
