"""Eight-bit linear layers, for a CPU.

Plain int8 turns a language model's text to gibberish, because a few activations are thousands of times
larger than the rest and take the whole range. So weights and activations are both turned by one orthogonal
matrix. That leaves their product unchanged and spreads each outlier over every channel. Each token and each
row of weights then gets a scale of its own.
"""

import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import torch

_ROWS_AT_ONCE = 128  # of weights, so that the float copy stays in the processor's cache
_TINY = 1e-12


def is_available() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm") and hasattr(
        torch, "_make_per_channel_quantized_tensor"
    )


def quantise(network: Any) -> None:
    """Replaces the linear layers in place, and makes everything else float32."""
    places = [
        (parent, name)
        for parent in network.modules()
        for name, child in parent.named_children()
        if type(child) is torch.nn.Linear
    ]

    def swap(place: tuple[Any, str]) -> None:
        setattr(*place, Int8Linear(getattr(*place)))

    with warnings.catch_warnings(action="ignore"):  # torch has deprecated its quantised tensors
        pool = ThreadPoolExecutor(min(4, torch.get_num_threads()))  # packing uses only one core
        try:
            list(pool.map(swap, places))
        finally:
            pool.shutdown(cancel_futures=True)
    for parameter in network.parameters():  # a copy lets go of the mapped weights file
        parameter.data = parameter.data.to(torch.float32, copy=True)


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: Any) -> None:
        super().__init__()
        weight = linear.weight.detach()
        rows, scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight), 1)
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            turned, peaks = _turned_and_scaled(weight[part].float())
            rows[part], scales[part] = turned.mul_(127).round_(), peaks / 127
        zero_points = torch.zeros(len(weight), dtype=torch.long)
        quantised = torch._make_per_channel_quantized_tensor(rows, scales.flatten().double(), zero_points, 0)
        self.packed = torch.ops.quantized.linear_prepack(quantised, None)
        self.packed_bytes = rows.numel()
        self.bias = linear.bias
        self.weight = torch.empty(0)  # some architectures read its dtype

    def forward(self, inputs: Any) -> Any:
        turned, peaks = _turned_and_scaled(inputs)
        # Without VNNI, products are summed in 16 bits, so activations must keep to seven.
        outputs = torch.ops.quantized.linear_dynamic(turned, self.packed, reduce_range=True).mul_(peaks)
        if self.bias is not None:
            outputs += self.bias
        return outputs.view(*inputs.shape[:-1], -1)


def _turned_and_scaled(vectors: Any) -> tuple[Any, Any]:
    """Returns the turned vectors as rows within [-1, 1], and what each was divided by."""
    width = vectors.shape[-1]
    left, right = _rotation(width)
    turned = (left @ (vectors.reshape(-1, len(left), len(right)) @ right)).view(-1, width)
    peaks = turned.abs().amax(1, keepdim=True).clamp_min_(_TINY)
    return turned.div_(peaks), peaks


@cache
def _rotation(width: int) -> tuple[Any, Any]:
    """Two small orthogonal matrices, whose Kronecker product is a large one that is cheap to apply."""
    height = max(factor for factor in range(1, math.isqrt(width) + 1) if width % factor == 0)
    return _hartley(height), _hartley(width // height)


def _hartley(size: int) -> Any:
    """An orthogonal matrix of any size whose entries are all small, so that it spreads a spike evenly."""
    steps = torch.arange(size, dtype=torch.float64)
    angles = torch.outer(steps, steps) * (2 * math.pi / size)
    # Random signs keep a vector's mean from gathering in one channel.
    signs = torch.randint(2, (size,), generator=torch.Generator().manual_seed(size)) * 2 - 1
    matrix = (angles.cos() + angles.sin()) / math.sqrt(size)
    return (signs[:, None] * matrix * signs).float()
