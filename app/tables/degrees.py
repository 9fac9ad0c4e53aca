"""Words of degree, which put in order those labels that are no standard scale."""

import re
from collections.abc import Collection

# Lowest first. Labels that share a step are joined by a bar.
_LADDERS = [
    "very strongly disagree, strongly disagree|disagree strongly|completely disagree|totally "
    "disagree, disagree|moderately disagree|disagree moderately|mostly disagree, somewhat disagree"
    "|slightly disagree|disagree a little|disagree slightly|disagree somewhat, neutral|undecided"
    "|neither|neither agree nor disagree|neither disagree nor agree|neither agree or disagree, "
    "somewhat agree|slightly agree|agree a little|agree slightly|agree somewhat, agree|moderately "
    "agree|agree moderately|mostly agree, strongly agree|agree strongly|completely agree|totally "
    "agree, very strongly agree",
    "never|none of the time|at no time, almost never|very rarely|hardly ever, rarely|seldom|a "
    "little of the time, occasionally, sometimes|some of the time, about half the time, fairly "
    "often, often|frequently, usually|most of the time, very often|very frequently, almost always, "
    "always|all of the time|all the time",
    "not at all, several days, more than half the days|over half the days, nearly every day",
    "not at all|very slightly or not at all, very little, a little|a little bit|slightly, "
    "somewhat, moderately, quite a bit|quite a lot, a lot|much|very, very much|a great deal, "
    "extremely|completely",
    "none, minimal, mild, moderate, moderately severe, severe, very severe|extremely severe",
    "very low, low, medium|moderate|average, high, very high",
    "terrible, very poor|very bad, poor|bad, fair|average|neutral, good, very good, excellent",
    *(
        f"extremely {low}, very {low}, {low}|moderately {low}, somewhat {low}|slightly {low}, "
        f"neutral|neither {high} nor {low}|neither {low} nor {high}, somewhat {high}|slightly "
        f"{high}, {high}|moderately {high}, very {high}, extremely {high}"
        for low, high in [
            ("dissatisfied", "satisfied"),
            ("unlikely", "likely"),
            ("unhappy", "happy"),
            ("inaccurate", "accurate"),
            ("unimportant", "important"),
            ("untrue", "true"),
        ]
    ),
]
_STEPS = [
    {label: step for step, labels in enumerate(ladder.split(", ")) for label in labels.split("|")}
    for ladder in _LADDERS
]
_MIN_LABELS = 3  # two labels are classes, which need no order
_DEGREE = re.compile(
    r"\b(not|at all|slightly|a little|a bit|somewhat|fairly|moderately|quite|mostly|very|strongly"
    r"|extremely|completely|never|rarely|sometimes|occasionally|often|always|of the time)\b"
)
_LONGEST_LABEL = 8  # words. Longer ones may be people's own sentences.


def are_degrees(labels: Collection[str]) -> bool:
    """Whether most of these lower-case labels have a word such as "slightly" or "very"."""
    if any(len(label.split()) > _LONGEST_LABEL for label in labels):
        return False
    graded = [label for label in labels if _DEGREE.search(label)]
    return len(graded) >= _MIN_LABELS and len(graded) > len(labels) / 2


def in_order(labels: Collection[str]) -> list[str] | None:
    """Three or more lower-case labels, lowest first, if they are different steps of one ladder."""
    if len(labels) < _MIN_LABELS:
        return None
    for steps in _STEPS:
        if not set(labels) <= set(steps):
            continue
        if len({steps[label] for label in labels}) == len(labels):
            return sorted(labels, key=steps.__getitem__)
    return None
