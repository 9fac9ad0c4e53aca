"""What the API asks of a worker."""

from dataclasses import dataclass
from pathlib import Path

from ..registry.catalogue import ModelRequest
from ..tables.source import Source
from .workers import Task


@dataclass(frozen=True)
class ReduceUpload(Task[Path]):
    source: Source
    id_column: str | None
    request: ModelRequest
    csv: bool
    handler = "fewdims.web.reducing:reduce_upload"
