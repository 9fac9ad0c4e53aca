"""Pinning an encoder, and choosing its arithmetic and engine for this machine."""

import hashlib
import shutil
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ..errors import InputError, require_extra
from ..files import checksum
from .encoder import ROBERTA, WIDTH, Encoder
from .hub import hub_file
from .pieces import Piece, Splitter


class Engine(Protocol):
    def sums(self, pieces: Sequence[Piece]) -> Generator[NDArray[np.float32], None, None]:
        """For each piece in order, the sum of its text's token states; a batch at a time."""


def _torch() -> Any:
    """The engine that needs the text extra, and seconds to import."""
    from .pytorch import engine

    return engine


def width(encoder: Encoder) -> int:
    return WIDTH if encoder == ROBERTA else int(_torch().configuration(encoder).hidden_size)


def needs_torch(encoder: Encoder) -> bool:
    """torch takes seconds to import, so it is asked about a GPU only where there is a driver."""
    if encoder != ROBERTA:
        return True
    if not (find_spec("torch") and find_spec("transformers") and shutil.which("nvidia-smi")):
        return False
    return bool(_torch().device() == "cuda")


def choose_arithmetic(encoder: Encoder, precision: str) -> str:
    if precision != "fast":
        return "float32"
    if not needs_torch(encoder):
        return "int8"
    return str(_torch().fast_arithmetic(encoder))


@lru_cache(maxsize=1)
def load_engine(encoder: Encoder, arithmetic: str) -> Engine:
    if needs_torch(encoder):
        return cast(Engine, _torch().TorchEngine(encoder, _torch().device(), arithmetic))
    from .runtime import OnnxEngine

    return OnnxEngine(arithmetic)


def resolve(name: str | Encoder | None = None, layer: int | None = None) -> Encoder:
    """Pin an encoder to its exact weights. The default layer is the second-to-last."""
    if isinstance(name, Encoder):
        if not Path(name.name).is_absolute():
            return name
        layer, name = name.layer, name.name  # a folder's files may have changed since
    if name is not None and Path(name).is_dir():
        revision = _hash_folder(Path(name))
        name = str(Path(name).resolve())
    elif name in (None, ROBERTA.name, "roberta-base"):
        if layer in (None, ROBERTA.layer):
            return ROBERTA
        name, revision = ROBERTA.name, ROBERTA.revision
    else:
        assert name is not None
        require_extra("text")
        revision = hub_file(name, None, "config.json").parent.name

    encoder = Encoder(name, revision, 0)
    depth = _torch().configuration(encoder).num_hidden_layers
    layer = depth - 1 if layer is None else layer
    if not -depth - 1 <= layer <= depth:
        raise InputError(f"{name} has layers 0 to {depth}, so there is no layer {layer}.")
    return replace(encoder, layer=layer % (depth + 1))


def _hash_folder(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        digest.update(bytes.fromhex(checksum(path)))
    return digest.hexdigest()


@lru_cache(maxsize=1)
def splitter(encoder: Encoder) -> Splitter:
    if encoder.revision == ROBERTA.revision:  # spares the seconds that transformers loads for
        return Splitter(
            Tokenizer.from_file(str(hub_file(ROBERTA.name, ROBERTA.revision, "tokenizer.json")))
        )
    return cast(Splitter, _torch().splitter(encoder))
