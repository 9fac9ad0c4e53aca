"""r corrected for unreliable measures (Spearman, 1904, American Journal of Psychology 15).

corrected r = r / √(reliability of the texts × reliability of the outcome)
"""

from dataclasses import replace

from ..evaluation.estimates import Interval
from ..reports.findings import Analysis, Finding, Result
from ..reports.rendering import decimal, interval
from .run import Run


def analyse(run: Run) -> Analysis:
    if not run.plan.disattenuate:
        return Analysis()
    of_texts, of_outcome = run.plan.disattenuate
    (predictions,) = (own for own in run.predictions if own.adaptive.outcome.metric == "r")
    name = predictions.adaptive.outcome.name
    ceiling = (of_texts * of_outcome) ** 0.5

    results: list[Result] = []
    for held_out in filter(None, (predictions.adaptive, predictions.full, predictions.reduced)):
        r = held_out.score
        corrected = Interval(r.score / ceiling, r.low / ceiling, r.high / ceiling)
        plain = run.result(held_out, "corrected for unreliability", for_comparison=bool(results))
        results.append(replace(plain, metric="r_dis", score=corrected))

    reliabilities = f"{decimal(of_texts)} (texts) and {decimal(of_outcome)} (outcome)"
    headline = results[0].score
    sentences = [f"Corrected for reliabilities of {reliabilities}, r is {interval(headline)}."]
    if abs(headline.score) > 1:
        sentences.append(
            "That is over 1, which no correlation can be, so at least one reliability is too low."
        )
    methods = f"For {name}, r was also corrected for reliabilities of {reliabilities}."
    return Analysis([Finding(outcome=name, results=results, sentences=sentences)], [methods])
