"""Opening a request's tables and its predictor. This runs in a worker."""

from functools import lru_cache

from ...errors import InputError
from ...library.predicting import HoldsPredictor, open_predictor, with_outcomes_renamed
from ...library.reading import open_table
from ...library.shipped import shipped
from .request import AnalysisRequest

cached_table = lru_cache(maxsize=2)(open_table)  # each change is checked on the same tables


def predictor_of(request: AnalysisRequest) -> HoldsPredictor | None:
    """With its outcomes under the names that the visitor matched them to."""
    if request.predictor is None:
        return None
    fitted = open_predictor(request.predictor.path, request.predictor.name)
    if fitted.record.encoder != shipped().models[0].encoder:
        raise InputError("This page applies only predictors that were made with roberta-base.")
    new_names = {known: name for name, known in request.matches.items()}
    if len(new_names) < len(request.matches):
        raise InputError("Two outcomes are matched to the same outcome of the predictor.")
    return with_outcomes_renamed(fitted, new_names)
