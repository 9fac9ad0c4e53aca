"""The files that `fewdims evaluate` writes."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from ..evaluation.crossvalidation import Validated
from ..evaluation.evaluate import Finding
from ..evaluation.metrics import TITLES
from ..evaluation.protocol import Point, sufficient_k
from ..evaluation.summaries import FULL, disattenuated
from ..files import write_bytes
from ..ladder.comparing import Standing
from ..tables.output import read_record, write_csv
from .ladder import ladder_section
from .methods import methods_paragraph
from .plots import Series, line_plot
from .rendering import decimal, render

FILES = ("results.csv", "predictions.csv", "curves.csv", "results.csv.json", "report.html")
COMPARISON = "comparison.csv"


def _interval(validated: Validated) -> str:
    score = validated.score
    return f"{decimal(score.score)} [{decimal(score.low)}, {decimal(score.high)}]"


def summary(finding: Finding) -> str:
    outcome = finding.full.outcome
    return (
        f"{outcome.name}: {TITLES[outcome.metric]} {_interval(finding.reduced)} with "
        f"{finding.reduced.features}, {_interval(finding.full)} with no reduction "
        f"({len(finding.full.people):,} people)"
    )


def _results(findings: Sequence[Finding], reliabilities: Any) -> list[dict[str, Any]]:
    rows = []
    for validated in (v for finding in findings for v in (finding.reduced, finding.full)):
        names = {"outcome": validated.outcome.name, "features": validated.features}
        numbers = {key: getattr(validated.score, key) for key in ("score", "low", "high")}
        rows.append(names | {"metric": validated.outcome.metric} | numbers)
        if reliabilities and validated.outcome.metric == "r":
            corrected = {key: disattenuated(r, reliabilities) for key, r in numbers.items()}
            rows.append(names | {"metric": "r_dis"} | corrected)
    return rows


def _predictions(ids: Sequence[str], validated: Validated) -> pl.DataFrame:
    outcome = validated.outcome
    truth = outcome.values[validated.people]
    if outcome.classes:
        chosen = validated.predicted.argmax(1) if outcome.metric == "auc" else validated.decided
        observed, predicted = ([outcome.classes[int(i)] for i in v] for v in (truth, chosen))
        probability = [row[int(i)] for row, i in zip(validated.predicted, chosen, strict=True)]
    else:
        observed, predicted = ([f"{x:.10g}" for x in v] for v in (truth, validated.predicted))
        probability = [None] * len(truth)
    return pl.DataFrame(
        {
            "user_id": [ids[person] for person in validated.people],
            "outcome": outcome.name,
            "features": validated.features,
            "fold": validated.folds + 1,
            "observed": observed,
            "predicted": predicted,
            "probability": pl.Series(probability, dtype=pl.Float64),
        }
    )


def _along(points: Sequence[Point], features: str, label: str, style: str) -> Series:
    own = [point for point in points if point.features == features]
    band = {point.samples: (point.low, point.high) for point in own}
    return Series(label, {point.samples: point.score for point in own}, style, band)


def _plots(finding: Finding) -> list[Markup]:
    metric, k = TITLES[finding.full.outcome.metric], finding.choice.k
    by_size = [
        _along(finding.growth, finding.reduced.features, finding.reduced.features, "main"),
        _along(finding.growth, FULL, "no reduction", "plain"),
    ]
    plots = [line_plot("By number of labelled people", by_size, "people trained on", metric)]
    sizes = list(dict.fromkeys(point.samples for point in finding.curves))
    by_k = [
        Series(
            f"{size:,} people",
            {p.k: p.score for p in finding.curves if p.samples == size and p.features != FULL},
            f"shade{1 + 7 * (index + 1) // len(sizes)}",
        )
        for index, size in enumerate(sizes)
    ]
    if by_k:
        title = "By number of dimensions, in the paper’s protocol"
        plots.append(line_plot(title, by_k, "dimensions (k)", metric, (k, f"used: {k}")))
    return plots


def _reading(finding: Finding) -> list[str]:
    """What the numbers say, in plain words."""
    few, many = finding.reduced.score, finding.full.score
    name, chance = finding.reduced.features, decimal(few.chance)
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
    curve = [point for point in finding.growth if point.features == name]
    if len(curve) < 2:
        return [*sentences, "There are too few people to measure what more of them would add."]
    before, last = curve[-2:]
    rise = last.score - before.score
    if few.low <= few.chance:
        verdict = "With a score this near chance, that says little about what more would do."
    elif rise >= 0.02:
        verdict = (
            f"Curves like this flatten, so as a rough guide, {2 * len(finding.full.people):,} "
            f"labelled people would add up to {decimal(rise)} more."
        )
    else:
        verdict = "The curve looks flat: more people would mainly narrow the interval."
    return [
        *sentences,
        f"Training on {last.samples:,} people in place of {before.samples:,} took the score "
        f"from {decimal(before.score)} to {decimal(last.score)}. {verdict}",
    ]


def _csv(table: pl.DataFrame) -> bytes:
    write_csv(table.with_columns(pl.col(pl.Float64).round(6)), buffer := io.BytesIO())
    return buffer.getvalue()


def write_report(
    folder: Path,
    ids: Sequence[str],
    findings: Sequence[Finding],
    standings: Sequence[Standing],
    record: Mapping[str, Any],
) -> str:
    """Return the methods paragraph."""
    metrics = {finding.full.outcome.metric for finding in findings}
    methods = methods_paragraph(record, list(record["models"].values()), metrics)
    results = _results(findings, record["reliabilities"])
    curves = [
        {"outcome": f.full.outcome.name, "metric": f.full.outcome.metric, "design": design}
        | asdict(point)
        for f in findings
        for design, points in (("folds", f.growth), ("protocol", f.curves))
        for point in points
    ]
    tables = [
        pl.DataFrame(results),
        pl.concat(_predictions(ids, v) for f in findings for v in (f.reduced, f.full)),
        pl.DataFrame(curves),
    ]
    contents = [*map(_csv, tables), json.dumps(record, indent=2).encode() + b"\n"]
    page = render(
        "report.html",
        sections=[(f, _reading(f), _plots(f), sufficient_k(f.curves)) for f in findings],
        ladders={
            name: ladder_section([standing for standing in standings if standing.outcome == name])
            for name in (finding.full.outcome.name for finding in findings)
        },
        corrected=[row for row in results if row["metric"] == "r_dis"],
        record=record,
        titles=TITLES,
        methods=methods,
    )
    compared_before = read_record(folder / FILES[0]).get("comparison")
    for name, content in zip(FILES, [*contents, page.encode()], strict=True):
        write_bytes(folder / name, content)
    if standings:
        write_bytes(folder / COMPARISON, _csv(pl.DataFrame(map(asdict, standings))))
    elif compared_before:  # the old table would pass for this run's
        (folder / COMPARISON).unlink(missing_ok=True)
    return methods
