"""Whether texts are in a language that roberta-base has read."""

from collections.abc import Sequence

_COMMON = frozenset("the and i to of it that my is was you with have but for not".split())  # noqa: SIM905
_SAMPLE = 100


def language_notes(people: Sequence[Sequence[str]]) -> list[str]:
    texts = [" ".join(person)[:600] for person in people[:: max(len(people) // _SAMPLE, 1)]]
    texts = [text for text in texts if len(text) >= 20]
    words = " ".join(texts).lower().split()
    if not texts or sum(word in _COMMON for word in words) > 0.1 * len(words):
        return []
    import py3langid  # it takes a moment to load, and plain English does not get this far

    if sum(py3langid.classify(text)[0] == "en" for text in texts) >= len(texts) / 2:
        return []
    return [
        "Most of these texts are not in English, which is all that roberta-base has "
        "read, so expect poor results. For another language, run fewdims fit with an encoder such "
        "as FacebookAI/xlm-roberta-base, and use that model."
    ]
