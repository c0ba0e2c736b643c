"""Tuning that affects the whole process, so that only our own programs ask for it."""

import ctypes
import platform

import torch


def flush_denormals() -> None:
    """A peaked softmax gives numbers so small that a CPU takes a hundred times longer over them."""
    torch.set_flush_denormal(True)


def tune_process() -> None:
    """Stop glibc from handing a step's tensors back to the kernel, which would zero them for the next step.

    Larger blocks are left out, because they fragment the heap by gigabytes.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)
