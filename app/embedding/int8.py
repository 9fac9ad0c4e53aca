"""RoBERTa's linear layers in int8.

Three things keep them accurate, where its few huge channels ruin stock int8. Each input channel
has its own step, folded into the weights. The mean effect of rounding the weights is taken out of
the bias. No scale depends on another token, so batches cannot change a result.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .graph import Graph

Array = NDArray[Any]
Linear = tuple[Array, Array]  # a weight, with one row an output, and a bias
_HEADROOM = 1.05  # beyond the range seen in calibration
_GELU_LEAST, _GELU_ZERO = -0.17, 48  # its lowest output, and the byte that stands for zero


def rounded(weight: Array) -> tuple[Array, Array]:
    """Whole numbers, and each output's scale.

    Without VNNI, x86 adds each two neighbouring products in 16 bits. Two neighbouring weights
    here never sum to more than 128, so that cannot overflow, and every processor is exact.
    """
    pairs = np.abs(weight[:, ::2] + weight[:, 1::2]).max(1)
    scale = np.maximum(np.maximum(np.abs(weight).max(1), pairs), 1e-30) / 127
    return np.rint(weight / scale[:, None]), scale


def _balanced(spread: Array, weight: Array, share: float) -> Array:
    """Steps that share each channel's size between input and weights, as in SmoothQuant."""
    return np.asarray(spread**share / np.sqrt(np.square(weight).mean(0)) ** (1 - share))


def _product(
    linear: Linear, step: Array, mean: Array, zero: Array | int = 0
) -> tuple[Array, Array, Array]:
    """Weights, scales and a bias for inputs of `x / step + zero`, exact where x is at its mean."""
    weight, bias = linear
    whole, scale = rounded(weight * step)
    # Not BLAS calls: their order of summing, and so the bias, could vary between runs.
    bias = bias + (weight * mean).sum(1) - (whole * (mean / step + zero)).sum(1) * scale
    return whole.T.astype(np.int8), scale, bias


def bounded(graph: Graph, x: str, linears: Sequence[Linear], seen: Array) -> list[str]:
    """For inputs with a steady range in each channel: LayerNorm's and attention's outputs."""
    mean, _, low, high = seen
    step = _balanced(high - low, np.vstack([weight for weight, _ in linears]), 0.8)
    step *= ((high - low) / step).max() * _HEADROOM / 255
    zero = np.rint(127.5 - (low + high) / 2 / step)
    x = graph("QuantizeLinear", graph("Add", graph("Mul", x, 1 / step), zero), 1.0, np.uint8(0))
    products = (_product(linear, step, mean, zero) for linear in linears)
    return [
        graph("MatMulIntegerToFloat", x, weight, 1.0, scale, "", "", bias)
        for weight, scale, bias in products
    ]


def spiky(graph: Graph, x: str, linear: Linear, seen: Array) -> str:
    """For GELU's output, whose size differs a hundredfold between tokens."""
    mean, deviation, _, _ = seen
    step = _balanced(deviation + 0.05, linear[0], 0.5)
    weight, scale, bias = _product(linear, step, mean)
    x = graph("Mul", x, 1 / step)
    most = graph("Mul", graph("ReduceMax", x, [0, 2], keepdims=0), 1 / (255 - _GELU_ZERO))
    size, zero = graph("Max", most, -_GELU_LEAST / step.min() / _GELU_ZERO), np.uint8(_GELU_ZERO)
    x = graph("QuantizeLinear", x, size, graph("Expand", zero, graph("Shape", size)), axis=1)
    y = graph("MatMulIntegerToFloat", x, weight, 1.0, scale, zero)
    return graph("Add", graph("Mul", y, graph("Unsqueeze", size, [1])), bias)
