"""The standard answer scales of questionnaires. Each label has a fixed number in its scale."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class AnswerScale:
    """Each of the `steps`, lowest first, lists its spellings. The lowest has the number `first`."""

    steps: tuple[tuple[str, ...], ...]
    first: float

    @property
    def range(self) -> tuple[float, float]:
        return self.first, self.first + len(self.steps) - 1

    @property
    def numbers(self) -> dict[str, float]:
        """Of every spelling."""
        numbers: dict[str, float] = {}
        for position, spellings in enumerate(self.steps):
            numbers |= dict.fromkeys(spellings, self.first + position)
        return numbers

    def holds(self, labels: Collection[str]) -> bool:
        """Whether each label is a step, and no two are the same step."""
        numbers = self.numbers
        return len({numbers[label] for label in labels if label in numbers}) == len(labels)

    def spelt_as(self, labels: Collection[str]) -> dict[str, float]:
        """Every step under one spelling: that among the `labels`, or else its usual one."""
        whole = {}
        for position, spellings in enumerate(self.steps):
            used = [spelling for spelling in spellings if spelling in labels]
            whole[(used or spellings)[0]] = self.first + position
        return whole


def _scale(*steps: str, first: int = 1) -> AnswerScale:
    """A bar divides the spellings of one step."""
    return AnswerScale(tuple(tuple(step.split("|")) for step in steps), first)


def _degrees(word: str, *adverbs: str) -> str:
    """Such as "strongly agree|agree strongly"."""
    return "|".join(f"{adverb} {word}|{word} {adverb}" for adverb in adverbs)


def _bipolar(low: str, high: str, sides: list[list[str]], neutral: str) -> list[AnswerScale]:
    """Each side lists its steps from the mildest, with {} for the word.

    There is a scale with the `neutral` step in the middle, and a scale that forces a choice.
    """
    scales = []
    for side in sides:
        below = [step.replace("{}", low) for step in reversed(side)]
        above = [step.replace("{}", high) for step in side]
        scales.append(_scale(*below, neutral, *above))
        scales.append(_scale(*below, *above))
    return scales


def _agreement() -> list[AnswerScale]:
    mild = _degrees("{}", "somewhat", "slightly", "a little", "mildly")
    plain = "{}|" + _degrees("{}", "moderately", "mostly")
    strong = _degrees("{}", "strongly", "completely", "totally")
    extreme = "very strongly {}"
    neutral = (
        "neutral|undecided|neither|neither agree nor disagree|neither disagree nor agree"
        "|neither agree or disagree|neutral; no opinion"
    )
    sides = [
        [plain, strong],
        [mild, strong],
        [mild, plain, strong],
        [mild, strong, extreme],
        [plain, strong, extreme],
    ]
    return _bipolar("disagree", "agree", sides, neutral)


def _opposites(low: str, high: str) -> list[AnswerScale]:
    mild = "somewhat {}|slightly {}"
    plain = "{}|moderately {}"
    neutral = f"neutral|neither {high} nor {low}|neither {low} nor {high}"
    sides = [
        [plain, "very {}"],
        [mild, "very {}"],
        [mild, "extremely {}"],
        [mild, plain, "very {}"],
        [mild, plain, "extremely {}"],
    ]
    return _bipolar(low, high, sides, neutral)


# These questionnaires' manuals count from 0.
_FROM_ZERO = [
    _scale(  # PHQ-9 and GAD-7
        "not at all",
        "several days",
        "more than half the days|over half the days|more than half of the days",
        "nearly every day|nearly everyday",
        first=0,
    ),
    _scale(  # CES-D
        "rarely or none of the time|rarely or none of the time (less than 1 day)",
        "some or a little of the time|some or a little of the time (1-2 days)",
        "occasionally or a moderate amount of time|occasionally"
        "|occasionally or a moderate amount of the time"
        "|occasionally or a moderate amount of time (3-4 days)",
        "most or all of the time|most or all of the time (5-7 days)",
        first=0,
    ),
    _scale(  # DASS
        "did not apply to me at all",
        "applied to me to some degree, or some of the time",
        "applied to me to a considerable degree, or a good part of time"
        "|applied to me to a considerable degree or a good part of time",
        "applied to me very much, or most of the time|applied to me very much or most of the time",
        first=0,
    ),
    _scale(  # WHO-5
        "at no time",
        "some of the time",
        "less than half of the time|less than half the time",
        "more than half of the time|more than half the time",
        "most of the time",
        "all of the time|all the time",
        first=0,
    ),
    _scale("never", "almost never", "sometimes", "fairly often", "very often", first=0),  # PSS
]
_YES_OR_NO = [
    _scale("no|n", "yes|y", first=0),
    _scale("false|f", "true|t", first=0),
    _scale("absent", "present", first=0),
    _scale("incorrect", "correct", first=0),
]
_FREQUENCY = [
    _scale("never", "rarely|seldom", "sometimes", "often"),
    _scale("almost never", "sometimes", "often", "almost always"),
    _scale("never", "rarely|seldom", "sometimes|occasionally", "often|frequently", "always"),
    _scale("never", "rarely|seldom", "sometimes|occasionally", "often", "very often"),
    _scale("never", "rarely|seldom", "sometimes", "often", "almost always"),
    _scale("never", "rarely|seldom", "sometimes", "usually|most of the time", "always"),
    _scale("never", "sometimes", "about half the time", "most of the time", "always"),
    _scale("none of the time", "rarely", "some of the time", "often", "all of the time"),
    _scale(
        "none of the time",
        "a little of the time",
        "some of the time",
        "most of the time",
        "all of the time|all the time",
    ),
    _scale("never", "rarely", "sometimes", "often", "very often", "always"),
    _scale("never", "rarely", "occasionally", "sometimes", "frequently", "usually", "always"),
]
_AMOUNT = [
    _scale("not at all", "somewhat", "moderately so", "very much so"),
    _scale("not at all", "a little", "quite a bit", "very much"),
    _scale(
        "not at all|very slightly or not at all",
        "a little|a little bit",
        "moderately",
        "quite a bit",
        "extremely",
    ),
    _scale("not at all", "a little bit|a little", "somewhat", "quite a bit", "very much"),
    _scale("not at all", "slightly", "moderately|somewhat", "very", "extremely"),
    _scale("none at all", "a little", "a moderate amount", "a lot", "a great deal"),
    _scale("none", "mild", "moderate", "severe", "very severe|extremely severe"),
    _scale("very low", "low", "medium|moderate|average", "high", "very high"),
    _scale("poor", "fair", "good", "very good", "excellent"),
    _scale("very poor|very bad", "poor|bad", "fair|average|neutral", "good", "very good"),
    _scale("terrible", "poor", "average", "good", "excellent"),
]
SCALES = [
    *_FROM_ZERO,
    *_YES_OR_NO,
    *_FREQUENCY,
    *_AMOUNT,
    *_agreement(),
    *_opposites("dissatisfied", "satisfied"),
    *_opposites("unlikely", "likely"),
    *_opposites("unhappy", "happy"),
    *_opposites("inaccurate", "accurate"),
    *_opposites("unimportant", "important"),
    *_opposites("untrue", "true"),
]


def scales_holding(labels: Collection[str]) -> list[AnswerScale]:
    """Those that have all of these lower-case labels, the shortest first."""
    holding = [scale for scale in SCALES if labels and scale.holds(labels)]
    return sorted(holding, key=lambda scale: len(scale.steps))
