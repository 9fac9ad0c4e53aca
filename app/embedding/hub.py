"""Finding an encoder's files, on Hugging Face or in a local folder."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HTTPError  # type: ignore[attr-defined]
from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from ..errors import InputError
from ..files import checksum
from ..progress import Advance, Progress, tracking
from .encoder import ROBERTA, Encoder
from .fingerprint import Fingerprint

FAILURES = (OSError, ValueError, RuntimeError, HTTPError, SafetensorError)
OFFLINE = "If it is already downloaded and the network is blocked, set HF_HUB_OFFLINE=1."
_WEIGHTS = "model.safetensors"
_ROBERTA_SHA256 = "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81"


class _Reporting(tqdm):  # type: ignore[type-arg]
    """The bar that the hub's client asks for. It passes on the share done, and draws nothing."""

    def __init__(self, advance: Advance, **options: Any) -> None:
        super().__init__(total=options.get("total"), disable=True)
        self._advance = advance
        self.update(options.get("initial", 0))

    def update(self, n: float | None = 1) -> None:
        self._advance((n or 0) / self.total if self.total else 0)


def hub_file(name: str, revision: str | None, filename: str, progress: Progress = False) -> Path:
    download: Any = partial(hf_hub_download, name, filename, revision=revision)
    try:
        # A download reports to the hub even when the file is cached.
        kept = revision and try_to_load_from_cache(name, filename, revision=revision)
        if isinstance(kept, str):
            return Path(kept)
        if not progress:
            return Path(download())
        with tracking(f"Downloading {Path(name).name}, once", 1, progress) as advance:
            return Path(download(tqdm_class=partial(_Reporting, advance)))
    except FAILURES as error:
        advice = "" if name == ROBERTA.name else f" Check its name too. {OFFLINE}"
        raise InputError(
            f"{name} could not be downloaded from huggingface.co. Check the network and the room "
            f"on your disk, then try again.{advice}"
        ) from error


def fetch_weights(encoder: Encoder, progress: Progress) -> None:
    """Do the first run's long download now, where its progress can be shown."""
    if encoder == ROBERTA:
        hub_file(encoder.name, encoder.revision, _WEIGHTS, progress)
    elif not Path(encoder.name).is_absolute():
        with suppress(InputError):  # transformers finds weights that have another name
            hub_file(encoder.name, encoder.revision, _WEIGHTS, progress)


def roberta_weights() -> Path:
    """The hub's client checks only their size, and wrong weights would give wrong embeddings."""
    path = hub_file(ROBERTA.name, ROBERTA.revision, _WEIGHTS)
    if checksum(path) != _ROBERTA_SHA256:
        for damaged in (path.resolve(), path):
            damaged.unlink(missing_ok=True)
        raise InputError(f"The download of {ROBERTA.name} was damaged, and is deleted. Try again.")
    return path


def roberta_fingerprint() -> Fingerprint:
    with safe_open(roberta_weights(), "np") as file:
        norm = f"roberta.encoder.layer.{ROBERTA.layer - 1}.output.LayerNorm"
        return Fingerprint(file.get_tensor(f"{norm}.weight"), file.get_tensor(f"{norm}.bias"))
