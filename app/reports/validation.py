"""What a validation says."""

from ..evaluation.metrics import TITLES
from ..evaluation.validation import Validation
from .rendering import amount, interval


def validation_sentence(result: Validation, new: bool) -> str:
    """The people are called `new` only if the predictor could look for its own among them."""
    size = f"{result.people:,} new people" if new else f"{result.people:,} people"
    if result.rows != result.people:
        size = f"{result.rows:,} rows of {size}"
    sentence = f"{result.outcome}: {TITLES[result.metric]} {interval(result.score)} in {size}."
    if result.error is None or not (result.bias and result.slope):
        return sentence
    return (
        f"{sentence} The root mean square error is {amount(result.error)}. Predicted minus "
        f"observed averages {interval(result.bias, amount)}, and the slope of observed on "
        f"predicted is {interval(result.slope, amount)}, where 0 and 1 would be perfect."
    )
