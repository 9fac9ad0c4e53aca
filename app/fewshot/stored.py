"""A trained Relation Network as a safetensors file."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..choices import NETWORKS
from ..embedding.encoder import Encoder
from ..errors import InputError
from ..files import write_bytes
from .relation import RelationNetwork

_KEY, _FORMAT = "fewdims_relation_network", 1


def _checksum(weights: dict[str, Any]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].numpy().tobytes())
    return digest.hexdigest()


def save_network(path: Path, network: RelationNetwork, record: dict[str, Any]) -> None:
    about = {"format": _FORMAT, "network": network.kind, "encoder": asdict(network.encoder)}
    weights = {name: weight.cpu() for name, weight in network.state_dict().items()}
    about["sha256"] = _checksum(weights)
    write_bytes(path, save(weights, {_KEY: json.dumps(record | about)}))


class StoredNetwork:
    def __init__(self, path: Path) -> None:
        self._wrong = InputError(f"{path} is not a whole network that fewdims train wrote.")
        if not path.is_file():
            raise InputError(f"{path}: there is no such file.")
        try:
            with safe_open(path, "pt") as file:
                about = json.loads(file.metadata()[_KEY])
                self._weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            newer, whole = about["format"] > _FORMAT, about["sha256"] == _checksum(self._weights)
            self.kind, self.encoder = about["network"], Encoder(**about["encoder"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise self._wrong from error
        if newer:
            raise InputError(f"{path} was written by a later fewdims. Upgrade to use it.")
        if self.kind not in NETWORKS or not whole:
            raise self._wrong

    def network(self, encoder: Encoder, width: int) -> RelationNetwork:
        network = RelationNetwork(self.kind, encoder, width)
        try:
            network.load_state_dict(self._weights)
        except RuntimeError as error:
            raise self._wrong from error
        return network
