"""Writing an ONNX graph one operator at a time."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

_CONTRIB = "com.microsoft"  # the operators that ONNX Runtime adds, in its ContribOperators.md
_CONTRIB_OPERATORS = ("MatMulIntegerToFloat", "MultiHeadAttention")


def tensor(name: str, kind: int, shape: Sequence[int | str] | None = None) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, shape)


class Graph:
    """A value in the graph is known by its name. Any other input becomes a constant."""

    def __init__(self, *inputs: ValueInfoProto) -> None:
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
        empty = helper.make_graph([], "fewdims", inputs, [])
        self._model = helper.make_model(empty, opset_imports=versions, ir_version=9)
        self._names = (f"v{number}" for number in count())
        self._nodes: list[NodeProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output, domain = next(self._names), _CONTRIB if operator in _CONTRIB_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._model.graph.initializer.append(
            numpy_helper.from_array(array, name := next(self._names))
        )
        return name

    def _inner(self, inputs: Sequence[ValueInfoProto], write: Callable[[], list[str]]) -> Any:
        outer, self._nodes = self._nodes, []
        outputs = [ValueInfoProto(name=name) for name in write()]
        inner, self._nodes = self._nodes, outer
        return helper.make_graph(inner, next(self._names), inputs, outputs)

    def either(self, condition: str, then: Callable[[], str], otherwise: Callable[[], str]) -> str:
        first, second = self._inner([], lambda: [then()]), self._inner([], lambda: [otherwise()])
        return self("If", condition, then_branch=first, else_branch=second)

    def joined(self, table: str, write: Callable[[str], str]) -> str:
        """What `write` makes of each row of `table`, joined along the second axis."""
        row, going, parts = (next(self._names) for _ in range(3))
        inputs = [tensor(row, TensorProto.INT64, []), tensor(going, TensorProto.BOOL, [])]
        inputs.append(helper.make_tensor_sequence_value_info(parts, TensorProto.FLOAT, None))
        body = self._inner(
            inputs,
            lambda: [going, self("SequenceInsert", parts, write(self("Gather", table, row)))],
        )
        rows = self("Squeeze", self("Shape", table, end=1))
        made = self("Loop", rows, "", self("SequenceEmpty"), body=body)
        return self("ConcatFromSequence", made, axis=1)

    def finished(self, output: str) -> bytes:
        self._model.graph.node.extend(self._nodes)
        self._model.graph.output.append(tensor(output, TensorProto.FLOAT))
        return bytes(self._model.SerializeToString())
