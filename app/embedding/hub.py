"""Finding an encoder's files, on Hugging Face or in a local folder."""

import hashlib
from dataclasses import replace
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]
from safetensors import SafetensorError, safe_open

from ..errors import InputError
from .encoder import ROBERTA, Encoder
from .fingerprint import Fingerprint

FAILURES = (OSError, ValueError, HTTPError, SafetensorError)
OFFLINE = "If it is already downloaded and the network is blocked, set HF_HUB_OFFLINE=1."


def hub_file(name: str, revision: str | None, filename: str) -> Path:
    try:
        # A download reports to the hub even when the file is cached.
        kept = revision and try_to_load_from_cache(name, filename, revision=revision)
        return Path(
            kept if isinstance(kept, str) else hf_hub_download(name, filename, revision=revision)
        )
    except FAILURES as error:
        raise InputError(
            f"Could not get {filename} of the encoder '{name}'. It must be a local folder or a "
            f"model on Hugging Face, whose first use needs a network. {OFFLINE} ({error})"
        ) from error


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
        revision = hub_file(name, None, "config.json").parent.name

    from .plain import configuration

    encoder = Encoder(name, revision, 0)
    depth = configuration(encoder).num_hidden_layers
    layer = depth - 1 if layer is None else layer
    if not -depth - 1 <= layer <= depth:
        raise InputError(f"{name} has layers 0 to {depth}, so there is no layer {layer}.")
    return replace(encoder, layer=layer % (depth + 1))


def _hash_folder(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def roberta_fingerprint() -> Fingerprint:
    with safe_open(hub_file(ROBERTA.name, ROBERTA.revision, "model.safetensors"), "np") as file:
        norm = f"roberta.encoder.layer.{ROBERTA.layer - 1}.output.LayerNorm"
        return Fingerprint(file.get_tensor(f"{norm}.weight"), file.get_tensor(f"{norm}.bias"))
