"""Tuning that affects the whole process, so that only our own programs ask for it."""

import ctypes
import platform
import warnings
from functools import cache

import torch
from torch import Tensor

SMALLEST_PRODUCT = 4_000_000  # multiplications; below it, oneDNN's set-up costs more than it saves


def tune_process() -> None:
    _reuse_freed_memory()
    features = torch.cpu.get_capabilities()
    if features.get("avx512_f") and features.get("sse4a"):  # only AMD has the second
        multiply_by_onednn()


def flush_denormals() -> None:
    """A peaked softmax gives numbers so small that a CPU takes a hundred times longer over them."""
    torch.set_flush_denormal(True)


def _reuse_freed_memory() -> None:
    """Stop glibc from handing a step's tensors back to the kernel, which would zero them for the next step.

    Larger blocks are left out, because they fragment the heap by gigabytes.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)


@cache  # the kernels stay for as long as their library does
def multiply_by_onednn() -> torch.library.Library:
    """torch gives float32 products to MKL, which leaves an AMD's AVX-512 unused and takes twice as long."""
    library = torch.library.Library("aten", "IMPL")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        library.impl("mm", _mm, "CPU")
        library.impl("addmm", _addmm, "CPU")
    return library


def _gains(left: Tensor, right: Tensor) -> bool:
    return (
        left.dtype == right.dtype == torch.float32
        and left.dim() == right.dim() == 2
        and left.shape[0] * right.numel() >= SMALLEST_PRODUCT
        and (right.is_contiguous() or right.T.is_contiguous())
    )


def _linear(left: Tensor, right: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(left, right.T, bias, "none", [], "")


def _mm(left: Tensor, right: Tensor) -> Tensor:
    # With `out`, it is another operator, which keeps its stock kernel.
    return _linear(left, right, None) if _gains(left, right) else torch.mm(left, right, out=left.new_empty(0))


def _addmm(bias: Tensor, left: Tensor, right: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
    if _gains(left, right) and beta == alpha == 1 and bias.shape == right.shape[1:]:
        return _linear(left, right, bias.contiguous())
    return torch.addmm(bias, left, right, beta=beta, alpha=alpha, out=left.new_empty(0))
