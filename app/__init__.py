"""Pretrained reductions of RoBERTa embeddings for studies with few people."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .version import __version__ as __version__

if TYPE_CHECKING:
    from .errors import InputError
    from .library.classifying import classify
    from .library.estimators import Embedder, Reducer
    from .library.evaluating import evaluate
    from .library.features import embed, reduce
    from .library.fitting import fit
    from .library.importing import import_pickle
    from .library.loading import load
    from .library.predicting import predict
    from .library.predictor import ClassPredictor, Predictor
    from .library.reading import read
    from .library.training import train
    from .plan.model import Coding, Plan, PlannedControl, PlannedOutcome
    from .plan.toml import load_plan, save_plan
    from .reports.report import Report
    from .tables.study import Study

_MODULES = {
    "errors": ["InputError"],
    "library.classifying": ["classify"],
    "library.estimators": ["Embedder", "Reducer"],
    "library.evaluating": ["evaluate"],
    "library.features": ["embed", "reduce"],
    "library.fitting": ["fit"],
    "library.importing": ["import_pickle"],
    "library.loading": ["load"],
    "library.predicting": ["predict"],
    "library.predictor": ["ClassPredictor", "Predictor"],
    "library.reading": ["read"],
    "library.training": ["train"],
    "plan.model": ["Coding", "Plan", "PlannedControl", "PlannedOutcome"],
    "plan.toml": ["load_plan", "save_plan"],
    "reports.report": ["Report"],
    "tables.study": ["Study"],
}
__all__ = [
    "ClassPredictor",
    "Coding",
    "Embedder",
    "InputError",
    "Plan",
    "PlannedControl",
    "PlannedOutcome",
    "Predictor",
    "Reducer",
    "Report",
    "Study",
    "classify",
    "embed",
    "evaluate",
    "fit",
    "import_pickle",
    "load",
    "load_plan",
    "predict",
    "read",
    "reduce",
    "save_plan",
    "train",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module 'fewdims' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
