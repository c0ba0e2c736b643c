"""Which device to use, and in which precision."""

import os

import torch

from latentext.errors import LatentextError, first_line
from latentext.training.distributed import join_processes, process_count


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if process_count() > 1:
        return torch.zeros(1, device=join_processes(on_cpu=name == "cpu").device).device
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise LatentextError(
            f"device '{name}' cannot be used ({first_line(error)}); choose auto or cpu"
        ) from None


def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. Emulated, it is ten times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu":
        features = torch.cpu.get_capabilities()
        allowed = "AVX2" not in os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
        native = allowed and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    else:
        native = False
    return torch.bfloat16 if native else torch.float32


def inference_dtype(device: torch.device) -> torch.dtype:
    """float32 keeps results independent of the batch; on a GPU a 7B decoder needs the memory instead."""
    return training_dtype(device) if device.type == "cuda" else torch.float32


def multiplies_int8(device: torch.device) -> bool:
    """Without these instructions, torch's 8-bit product falls back to a plain loop."""
    allowed = "AVX2" not in os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
    return device.type == "cpu" and allowed and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
