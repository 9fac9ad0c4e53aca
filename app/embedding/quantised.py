"""Linear layers in int8 on oneDNN's prepacked kernels.

Three things keep them accurate on RoBERTa, whose few huge channels ruin stock int8. Each input
channel has its own step, folded into the weights. The mean effect of rounding the weights is
taken out of the bias. No scale depends on another token, so batches cannot change a result.
"""

import torch
from torch import Tensor

# Adding 2**23 to a float32 rounds it and leaves the integer in the low bits, which is several
# times faster than torch's own conversion to uint8.
_ROUND = float(2**23)
_HEADROOM = 1.05  # beyond the range seen in calibration
_GELU_ZERO = 32  # GELU's output is rarely and only slightly negative


def is_supported() -> bool:
    """Whether this CPU multiplies int8 fast and exactly: without VNNI, the sums saturate."""
    capabilities = torch.cpu.get_capabilities()
    if not (capabilities.get("avx512_vnni") or capabilities.get("avx_vnni")):
        return False
    if not torch.backends.mkldnn.is_available():
        return False
    product = _Product(torch.full((64, 64), 127.0), torch.zeros(64), torch.zeros(64))
    return bool((product(torch.full((64, 64), 255, dtype=torch.uint8)) == 64 * 127 * 255).all())


def multiplies_bfloat16() -> bool:
    """Whether this CPU does so natively. Emulated, it is slower than float32."""
    native = torch.cpu.get_capabilities().get("avx512_bf16")
    return bool(native and torch.ops.mkldnn._is_mkldnn_bf16_supported())


class _Product:
    """`bytes @ weight.T`; `bias` is exact where the bytes are at their `typical` values."""

    def __init__(self, weight: Tensor, typical: Tensor, at_typical: Tensor) -> None:
        self._scale = weight.abs().amax(1).clamp_min(1e-30) / 127
        rounded = (weight / self._scale[:, None]).round_()
        # Not a BLAS call: its order of summing, and so the bias, could vary between runs.
        self.bias = at_typical - (rounded * typical).sum(1) * self._scale
        self._packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(
        self, x: Tensor, bias: Tensor | None = None, zero: int = 0, gelu: bool = False
    ) -> Tensor:
        then: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
        return torch.ops.onednn.qlinear_pointwise(
            x, 1.0, zero, self._packed, self._scale, self._zeros, bias, 1.0, 0, torch.float32, *then
        )


def _low_bytes(x: Tensor) -> Tensor:
    return x.view(torch.int32).to(torch.uint8)


def _balance(spread: Tensor, weight: Tensor, share: float) -> Tensor:
    """Steps that share each channel's size between input and weights, as in SmoothQuant."""
    return spread**share / weight.square().mean(0).sqrt() ** (1 - share)


class BoundedLinear:
    """For inputs with a steady range in each channel: LayerNorm's and attention's outputs."""

    def __init__(self, weight: Tensor, bias: Tensor, seen: Tensor, gelu: bool = False) -> None:
        mean, _, low, high = seen
        step = _balance(high - low, weight, 0.8)
        step *= ((high - low) / step).max() * _HEADROOM / 255
        zero = (127.5 - (low + high) / 2 / step).round()
        self._inverse, self._offset, self._gelu = 1 / step, zero + _ROUND, gelu
        self._product = _Product(weight * step, mean / step + zero, bias + (weight * mean).sum(1))

    def __call__(self, x: Tensor) -> Tensor:
        x = torch.addcmul(self._offset, x, self._inverse).clamp_(_ROUND, _ROUND + 255)
        return self._product(_low_bytes(x), self._product.bias, gelu=self._gelu)


class SpikyLinear:
    """For GELU's output, whose size differs a hundredfold between tokens. Overwrites its input."""

    def __init__(self, weight: Tensor, bias: Tensor, seen: Tensor) -> None:
        mean, deviation, _, _ = seen
        step = _balance(deviation + 0.02, weight, 0.5)
        self._inverse = 1 / step
        self._product = _Product(weight * step, mean / step, bias + (weight * mean).sum(1))
        self._offset = torch.tensor(_ROUND + _GELU_ZERO)

    def __call__(self, x: Tensor) -> Tensor:
        x.mul_(self._inverse)
        scale = torch.maximum(
            x.amax(1, keepdim=True) / (255 - _GELU_ZERO), x.amin(1, keepdim=True) / -_GELU_ZERO
        ).clamp_min_(1e-12)
        x.mul_(1 / scale).add_(self._offset)
        y = self._product(_low_bytes(x), zero=_GELU_ZERO)
        return y.mul_(scale).add_(self._product.bias)
