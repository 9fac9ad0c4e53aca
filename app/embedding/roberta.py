"""roberta-base up to our layer as an ONNX graph, written from its published weights.

The graph takes the tokens of several pieces end to end, with no padding: their `ids` and
`positions`, and `runs`, which has the start, stop, count and length of each run of pieces that are
equally long. It gives each token's state.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from . import int8
from .encoder import CALIBRATION, ROBERTA, WIDTH
from .graph import Graph, tensor
from .int8 import Array, Linear

_HEADS = 12
_QUERY, _KEY, _VALUE = (f"attention.self.{name}" for name in ("query", "key", "value"))
# The linear layers whose inputs are calibrated. Key and value share the query's input.
CALIBRATED = (_QUERY, "attention.output.dense", "intermediate.dense", "output.dense")


class _Roberta:
    def __init__(self, weights: Path, rounding: bool) -> None:
        self._weights, self._rounding = weights, rounding
        tokens = [tensor(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "positions")]
        self.graph = Graph(*tokens, tensor("runs", TensorProto.INT64, ["runs", 4]))
        with np.load(CALIBRATION) as calibration:
            self._seen = {name: calibration[name].astype(np.float32) for name in calibration}

    def _array(self, name: str) -> Array:
        with safe_open(self._weights, "np") as file:  # anew, so that its pages leave memory
            return np.asarray(file.get_tensor(f"roberta.{name}"))

    def _parameters(self, name: str) -> Linear:
        return self._array(f"{name}.weight"), self._array(f"{name}.bias")

    def _normalised(self, x: str, y: str, name: str) -> str:
        total, parameters = self.graph("Add", x, y), self._parameters(f"{name}.LayerNorm")
        return self.graph("LayerNormalization", total, *parameters, epsilon=1e-5)

    def embedded(self) -> str:
        graph = self.graph
        words = self._array("embeddings.word_embeddings.weight")
        words = words.astype(np.float16 if self._rounding else np.float32, copy=False)
        positions = self._array("embeddings.position_embeddings.weight")[2:]
        positions = positions + self._array("embeddings.token_type_embeddings.weight")[0]
        x = graph("Cast", graph("Gather", words, "ids"), to=TensorProto.FLOAT)
        return self._normalised(x, graph("Gather", positions, "positions"), "embeddings")

    def _linear(self, x: str, layer: int, *names: str) -> list[str]:
        graph, seen = self.graph, self._seen[f"{layer}.{names[0]}"]
        linears = [self._parameters(f"encoder.layer.{layer}.{name}") for name in names]
        if not self._rounding:
            return [graph("Add", graph("MatMul", x, weight.T), bias) for weight, bias in linears]
        if names[0] == "output.dense":
            return [int8.spiky(graph, x, linears[0], seen)]
        return int8.bounded(graph, x, linears, seen)

    def _attended(self, projected: Sequence[str]) -> str:
        """Attention within each piece. A piece that is alone need not be copied out."""
        graph = self.graph

        def attend(parts: Sequence[str]) -> str:
            return graph("MultiHeadAttention", *parts, num_heads=_HEADS)

        def within(run: str) -> str:
            start, stop, shape = (graph("Gather", run, at) for at in ([0], [1], [2, 3]))
            shape = graph("Concat", shape, [WIDTH], axis=0)
            rows = (graph("Slice", x, start, stop, [1]) for x in projected)
            return graph(
                "Reshape", attend([graph("Reshape", x, shape) for x in rows]), [1, -1, WIDTH]
            )

        pieces = graph("ReduceSum", graph("Gather", "runs", 2, axis=1))
        alone = graph("Equal", pieces, 1)
        return graph.either(alone, lambda: attend(projected), lambda: graph.joined("runs", within))

    def layer(self, x: str, layer: int) -> str:
        attended = self._attended(self._linear(x, layer, _QUERY, _KEY, _VALUE))
        (mixed,) = self._linear(attended, layer, "attention.output.dense")
        x = self._normalised(mixed, x, f"encoder.layer.{layer}.attention.output")
        (wide,) = self._linear(x, layer, "intermediate.dense")
        (narrow,) = self._linear(self.graph("Gelu", wide), layer, "output.dense")
        return self._normalised(narrow, x, f"encoder.layer.{layer}.output")


def convert(weights: Path, arithmetic: str) -> bytes:
    network = _Roberta(weights, arithmetic == "int8")
    x = network.embedded()
    for layer in range(ROBERTA.layer):
        x = network.layer(x, layer)
    return network.graph.finished(x)
