"""Study designs that can make a finding out of nothing, each as a function that draws one study.

A design takes a random generator, a function that draws so many people's embeddings, and the size
of a real effect to plant. It returns a data frame and the keywords for `fewdims.evaluate`. Each
study has several independent outcomes, so that one run of the library gives several verdicts.
"""

import re
from functools import cache, partial

import numpy as np
import polars as pl

import fewdims
from fewdims.tables.output import as_frame

OUTCOMES = [f"y{number}" for number in range(10)]


@cache
def _planting():
    return fewdims.load("personality", k=16)


def signal(vectors):
    """Something that a person's own text says, with a standard deviation of one."""
    component = _planting().transform(vectors)[:, 1:4].sum(1)
    return (component - component.mean()) / component.std()


def shifts(draw, count, share):
    """Ways of writing that groups have in common, with that share of the variance of people's."""
    return (draw(count) - draw(count)) * np.sqrt(share / (1 - share) / 2)


def study(vectors, outcome, ids=None, **columns):
    """`outcome` draws one more outcome each time that it is called."""
    ids = range(len(vectors)) if ids is None else ids
    frame = as_frame([f"p{number}" for number in ids], vectors.astype(np.float32), "dim")
    columns |= {name: outcome() for name in OUTCOMES}
    return frame.with_columns(pl.Series(name, values) for name, values in columns.items())


def clustered(random, draw, effect, *, count, size, column, write=int, cases=False, **keywords):
    """They hold a fifth of the outcome's variance, and a tenth of the embeddings'."""
    members = random.permutation(np.arange(count * size) % count)
    members[::4] = random.integers(0, count, len(members[::4]))
    own = draw(len(members))

    def outcome():
        y = 0.5 * random.normal(size=count)[members] + random.normal(size=len(members))
        y += effect * signal(own)
        return (y > np.quantile(y, 0.7)).astype(int) if cases else y

    vectors = own + shifts(draw, count, 0.1)[members]
    return study(vectors, outcome, **{column: [write(m + 1) for m in members]}), keywords


def by_cluster(random, draw, effect, *, count, size):
    """Each whole cluster has one score, as when classes are given a condition."""
    members = np.repeat(np.arange(count), size)
    means = draw(count)

    def outcome():
        return (random.normal(size=count) + 3 * effect * signal(means))[members]

    vectors = (2 * draw(len(members)) + means[members]) / 3
    return study(vectors, outcome, school=members), {"cluster": "school"}


def matched(random, draw, effect, *, pairs, by_pair=False):
    """Each case has a control of the same sex and age, and the texts show both."""
    sex = np.repeat(random.integers(0, 2, pairs), 2)
    age = np.repeat(random.integers(18, 70, pairs), 2)
    own = draw(2 * pairs)
    vectors = own + np.column_stack([sex - 0.5, (age - 44) / 30]) @ shifts(draw, 2, 0.2)

    def outcome():
        liability = (effect * signal(own) + random.normal(size=2 * pairs)).reshape(pairs, 2)
        return (liability == liability.max(1, keepdims=True)).ravel().astype(int)

    pair = [f"pair {number // 2}" for number in range(2 * pairs)]
    frame = study(vectors, outcome, sex=np.array(["f", "m"])[sex], age=age, match=pair)
    return frame, {"control": "match" if by_pair else ["sex", "age"]}


def coded_sites(random, draw, effect, *, count, size):
    frame, _ = clustered(random, draw, effect, count=count, size=size, column="where")
    return frame, {"control": "where"}


def u_shaped(random, draw, effect, *, people):
    """Both the outcome and the texts are highest in the young and the old."""
    age = random.integers(18, 80, people)
    bend = ((age - 49) / 18) ** 2
    own = draw(people)
    vectors = own + (bend - 1)[:, None] * shifts(draw, 1, 0.1)

    def outcome():
        return 0.7 * bend + effect * signal(own) + random.normal(size=people)

    return study(vectors, outcome, age=age), {"control": "age"}


def resent(random, draw, effect, *, people, again):
    """Some send their text again under a new id. It moves as far as lower case moves it."""
    own = draw(people)
    vectors = np.vstack([own, own[:again] + shifts(draw, again, 0.2)])

    def outcome():
        y = effect * signal(own) + random.normal(size=people)
        return np.append(y, y[:again])

    return study(vectors, outcome), {}


def diary(random, draw, effect, *, people, days, trend=True):
    """Mood and texts both drift over the days. People differ in their mood, style and entries."""
    owner = np.repeat(np.arange(people), days)
    day = np.tile(np.arange(1, days + 1), people)
    kept = (day <= 2) | (random.random(len(day)) < random.uniform(0.3, 1, people)[owner])
    owner = owner[kept]
    day = day[kept]
    drift = (day - day.mean()) / day.std() * trend
    own = draw(len(day))
    vectors = own + shifts(draw, people, 0.3)[owner] + drift[:, None] * shifts(draw, 1, 0.1)

    def outcome():
        level = random.normal(size=people)[owner]
        return level + 0.7 * drift + 1.5 * effect * signal(own) + random.normal(size=len(day))

    frame = study(vectors, outcome, ids=owner, day=day)
    return frame, {"repeated": True, "control": "day" if trend else None}


DESIGNS = {
    "12 classrooms of 20": partial(clustered, count=12, size=20, column="classroom"),
    "4 of 30, with labels": partial(clustered, count=4, size=30, column="zz", write="g{}".format),
    "20 of 10, with unnamed codes": partial(clustered, count=20, size=10, column="zz"),
    "60 of 5": partial(clustered, count=60, size=5, column="classroom"),
    "12 of 20, stated": partial(clustered, count=12, size=20, column="zz", cluster="zz"),
    "35 of 8, stated": partial(clustered, count=35, size=8, column="zz", cluster="zz"),
    "16 countries of 30, two classes": partial(
        clustered, count=16, size=30, column="site_id", cases=True
    ),
    "6 countries of 20, two classes": partial(
        clustered, count=6, size=20, column="site_id", cases=True
    ),
    "12 schools with one score each": partial(by_cluster, count=12, size=15),
    "40 matched pairs": partial(matched, pairs=40),
    "150 matched pairs": partial(matched, pairs=150),
    "150 pairs, as the control": partial(matched, pairs=150, by_pair=True),
    "3 coded sites of 40": partial(coded_sites, count=3, size=40),
    "12 coded sites of 8": partial(coded_sites, count=12, size=8),
    "40 coded sites of 6": partial(coded_sites, count=40, size=6),
    "U-shaped age, 80 people": partial(u_shaped, people=80),
    "U-shaped age, 400 people": partial(u_shaped, people=400),
    "25 of 80 sent again": partial(resent, people=80, again=25),
    "60 of 200 sent again": partial(resent, people=200, again=60),
    "diary with a trend, 30 × 10": partial(diary, people=30, days=10),
    "diary with a trend, 15 × 40": partial(diary, people=15, days=40),
    "diary, 20 × 8": partial(diary, people=20, days=8, trend=False),
}


def verdicts(frame, keywords, seed):
    """For each outcome, whether the interval that its verdict rests on lies above chance.

    That is the verdict that it would get alone. A diary also gives its r within and between people.
    """
    report = fewdims.evaluate(frame, outcome=OUTCOMES, seed=seed, quiet=True, **keywords)
    scores = report.scores.with_columns(
        above=pl.col("low") > pl.when(metric="auc").then(0.5).otherwise(0)
    )
    found = {"verdict": []}
    for name, line in zip(OUTCOMES, report.summary, strict=True):
        lead = re.match(r"\w+: partial r (within|given)", line)
        features = {"within": "adaptive|cluster", "given": "adaptive|controls"}.get(
            lead and lead[1], "adaptive"
        )
        own = scores.filter(outcome=name, features=features)
        if "r_clusters" in own["metric"]:
            own = own.filter(metric="r_clusters")
        found["verdict"].append(own["above"][0])
    for metric in ("r_within", "r_between"):
        if metric in scores["metric"]:
            found[metric] = scores.filter(metric=metric)["above"].to_list()
    return found


def rates(design, draw, effect, studies, first_seed=0):
    """The share of significant results, by kind. `draw` takes a generator and a count."""
    found = {}
    for seed in range(first_seed, first_seed + studies):
        random = np.random.default_rng(seed)
        frame, keywords = design(random, partial(draw, random), effect)
        for kind, own in verdicts(frame, keywords, seed).items():
            found.setdefault(kind, []).extend(own)
    return {kind: float(np.mean(own)) for kind, own in found.items()}
