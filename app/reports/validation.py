"""What a validation on new people says."""

from ..evaluation.metrics import TITLES
from ..evaluation.validation import Validation
from .rendering import amount, interval


def validation_sentence(result: Validation) -> str:
    sentence = (
        f"{result.outcome}: {TITLES[result.metric]} {interval(result.score)} in "
        f"{result.people:,} new people."
    )
    if result.error is None or not (result.bias and result.slope):
        return sentence
    return (
        f"{sentence} The root mean square error is {amount(result.error)}. Predicted minus "
        f"observed averages {interval(result.bias, amount)}, and the slope of observed on "
        f"predicted is {interval(result.slope, amount)}, where 0 and 1 would be perfect."
    )
