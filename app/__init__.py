"""Pretrained reductions of RoBERTa embeddings for studies with few people."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimators import Embedder, Reducer
    from .loading import load

__all__ = ["Embedder", "Reducer", "__version__", "load"]
__version__ = "0.2.0"
_HOMES = {"load": ".loading", "Embedder": ".estimators", "Reducer": ".estimators"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'fewdims' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name], __name__), name)
