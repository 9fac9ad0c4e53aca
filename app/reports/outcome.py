"""One outcome's part of the report: its plots, and what its numbers say."""

from collections.abc import Sequence

from markupsafe import Markup

from ..evaluation.evaluate import OutcomeResult
from ..evaluation.metrics import TITLES
from ..evaluation.protocol import Point
from ..evaluation.summaries import FULL
from .plots import Series, line_plot
from .rendering import decimal


def _along(points: Sequence[Point], features: str, label: str, style: str) -> Series:
    own = [point for point in points if point.features == features]
    band = {point.samples: (point.low, point.high) for point in own}
    return Series(label, {point.samples: point.score for point in own}, style, band)


def outcome_plots(result: OutcomeResult) -> list[Markup]:
    metric, k = TITLES[result.full.outcome.metric], result.model.k
    by_size = [
        _along(result.growth, result.reduced.features, result.reduced.features, "main"),
        _along(result.growth, FULL, "no reduction", "plain"),
    ]
    plots = [line_plot("By number of labelled people", by_size, "people trained on", metric)]
    sizes = list(dict.fromkeys(point.samples for point in result.curves))
    by_k = [
        Series(
            f"{size:,} people",
            {p.k: p.score for p in result.curves if p.samples == size and p.features != FULL},
            f"shade{1 + 7 * (index + 1) // len(sizes)}",
        )
        for index, size in enumerate(sizes)
    ]
    if by_k:
        title = "By number of dimensions, in the paper’s protocol"
        plots.append(line_plot(title, by_k, "dimensions (k)", metric, (k, f"used: {k}")))
    return plots


def verdicts(result: OutcomeResult) -> list[str]:
    """What the numbers say, in plain words."""
    few, many = result.reduced.score, result.full.score
    name, chance = result.reduced.features, decimal(few.chance)
    if few.low > few.chance:
        sentences = [f"With {name}, the texts predict this outcome better than chance ({chance})."]
    else:
        sentences = [
            f"With {name}, the interval does not lie above chance ({chance}), so these data do "
            "not show that the texts predict this outcome."
        ]
    gap = many.score - few.score
    if abs(gap) < 0.01:
        sentences.append("Keeping every dimension scores about the same.")
    else:
        sentences.append(
            f"Keeping every dimension scores {decimal(abs(gap))} {'more' if gap > 0 else 'less'}"
            + (", which is within the interval." if few.low <= many.score <= few.high else ".")
        )
    curve = [point for point in result.growth if point.features == name]
    if len(curve) < 2:
        return [*sentences, "There are too few people to measure what more of them would add."]
    before, last = curve[-2:]
    rise = last.score - before.score
    if few.low <= few.chance:
        verdict = "With a score this near chance, that says little about what more would do."
    elif rise >= 0.02:
        verdict = (
            f"Curves like this flatten, so as a rough guide, {2 * len(result.full.people):,} "
            f"labelled people would add up to {decimal(rise)} more."
        )
    else:
        verdict = "The curve looks flat: more people would mainly narrow the interval."
    return [
        *sentences,
        f"Training on {last.samples:,} people in place of {before.samples:,} took the score "
        f"from {decimal(before.score)} to {decimal(last.score)}. {verdict}",
    ]
