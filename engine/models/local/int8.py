"""Eight-bit linear layers, for a CPU.

Plain int8 turns a language model's text to gibberish, because a few activations are thousands of times
larger than the rest and take the whole range. So weights and activations are both turned by one orthogonal
matrix. That leaves their product unchanged and spreads each outlier over every channel. Each token and each
row of weights then gets a scale of its own.

The kernel is FBGEMM's, which torch offers only through quantised tensors, and it has deprecated those. Its
other int8 products, `_int_mm` and `_weight_int8pack_mm`, are private too, and slower on AVX2. So pyproject.toml
bounds torch by minor version, and a torch without the calls gets a warning and the weights as stored.
"""

import ctypes
import logging
import math
import mmap
import platform
import sys
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace
from typing import Any

import torch

log = logging.getLogger(__name__)

TORCH_VERSIONS = ">=2.10,<2.14"  # as in pyproject.toml; 2.10 is PyPI's last ARM wheel that needs no CUDA
_ROWS_AT_ONCE = 128  # of weights, so that the float copy stays in the processor's cache
_TINY = 1e-12


def has_kernels() -> bool:
    """Whether FBGEMM serves this processor, whichever torch is installed."""
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and torch.backends.cpu.get_cpu_capability() != "DEFAULT"  # it needs AVX2


@cache
def is_available() -> bool:
    """Tries a small layer, since `quantise` cannot be undone if it fails halfway."""
    if not has_kernels():
        return False
    try:
        _try_a_layer()
    except Exception as error:  # a call that has gone or changed can raise anything
        log.warning(
            "torch %s cannot run Watchbook's int8 layers, so embedded models will be several times slower. "
            'To mend that: pip install "torch%s". The cause: %s',
            *(torch.__version__, TORCH_VERSIONS, " ".join(str(error).split())[:200]),
        )
        return False
    return True


def _try_a_layer() -> None:
    weight, inputs = _hartley(32), _hartley(32).T.contiguous()[:4]  # no draw, which would move the seed
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        found = Int8Linear(SimpleNamespace(weight=weight, bias=None))(inputs)
    exact = inputs @ weight.T
    if not (found - exact).norm() < 0.1 * exact.norm():
        raise ArithmeticError("its products are wrong")


def quantise(network: Any) -> None:
    """Replaces the linear layers in place, and makes everything else float32."""
    places = [
        (parent, name)
        for parent in network.modules()
        for name, child in parent._modules.items()
        if type(child) is torch.nn.Linear
    ]

    uses = Counter(getattr(*place).weight.data_ptr() for place in places)
    # Everything else is copied first, because the output layer may share its weights with the embedding.
    for module in network.modules():
        if type(module) is not torch.nn.Linear:
            for name, parameter in list(module.named_parameters(recurse=False)):
                setattr(module, name, _float_copy(parameter))

    def swap(place: tuple[Any, str]) -> None:
        linear = getattr(*place)
        setattr(*place, Int8Linear(linear))
        if uses[linear.weight.data_ptr()] == 1:
            _release_pages(linear.weight)

    with warnings.catch_warnings(action="ignore"):  # torch has deprecated its quantised tensors
        pool = ThreadPoolExecutor(min(4, torch.get_num_threads()))  # packing uses only one core
        try:
            list(pool.map(swap, places))
        finally:
            pool.shutdown(cancel_futures=True)


def _float_copy(parameter: Any) -> Any:
    return torch.nn.Parameter(parameter.detach().to(torch.float32, copy=True), requires_grad=False)


def _release_pages(spent: Any) -> None:
    """The weights file stays mapped until its last tensor goes, which would double the peak memory."""
    start = -(-spent.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    end = (spent.data_ptr() + spent.nbytes) // mmap.PAGESIZE * mmap.PAGESIZE
    if sys.platform == "linux" and spent.is_contiguous() and start < end:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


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
        self.bias = None if linear.bias is None else _float_copy(linear.bias)
        self.weight = torch.empty(0)  # some architectures read its dtype

    def forward(self, inputs: Any) -> Any:
        if inputs.numel() == inputs.shape[-1]:  # decoding: the kernel finds a lone token's scale itself
            left, right = _rotation(inputs.shape[-1])
            outputs = self._multiply((left @ inputs.reshape(left.shape[0], -1) @ right).view(1, -1))
        else:
            turned, peaks = _turned_and_scaled(inputs)
            outputs = self._multiply(turned).mul_(peaks)
        if self.bias is not None:
            outputs += self.bias
        return outputs.view(*inputs.shape[:-1], -1)

    def _multiply(self, rows: Any) -> Any:
        # Without VNNI, products are summed in 16 bits, so activations must keep to seven.
        return torch.ops.quantized.linear_dynamic(rows, self.packed, reduce_range=True)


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
