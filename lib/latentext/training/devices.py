"""Which device to use, and in which precision."""

import os
import shutil
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal

import torch

from latentext.errors import LatentextError, first_line
from latentext.runtime.gpus import visible_gpus
from latentext.training.distributed import join_processes, process_count


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        if name == "cpu" and has_nvidia_gpu():
            warnings.warn(
                f"using the CPU, because this machine's GPU cannot be used: {cuda_advice()}; "
                "to use the CPU without this warning, choose the device cpu",
                stacklevel=2,
            )
    if process_count() > 1:
        return torch.zeros(1, device=join_processes(on_cpu=name == "cpu").device).device
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        build_is_wrong = name in ("cuda", "cuda:0") and has_nvidia_gpu() and "memory" not in str(error)
        fix = cuda_advice() if build_is_wrong else "choose another, or cpu"
        raise LatentextError(f"device '{name}' cannot be used ({first_line(error)}); {fix}") from None


def own_random_state(device: torch.device) -> AbstractContextManager[None]:
    """Restores the generators of the CPU and of `device`. Left to itself, torch would start every GPU."""
    if device.type == "cpu":
        return torch.random.fork_rng(devices=[])
    return torch.random.fork_rng(devices=[device], device_type=device.type)


def has_nvidia_gpu() -> bool:
    """Whatever torch makes of it. One that CUDA_VISIBLE_DEVICES hides does not count."""
    if "CUDA_VISIBLE_DEVICES" not in os.environ and Path("/dev/nvidia0").exists():
        return True  # even where the driver is too broken to list it
    return bool(shutil.which("nvidia-smi") and visible_gpus())


def cuda_advice() -> str:
    """Which build to install, for a GPU that this one cannot use."""
    if torch.version.cuda is None:
        return "torch is a CPU build, so set LATENTEXT_TORCH to cuda13 or cuda12 for ./run"
    if torch.version.cuda.startswith("12"):
        return "torch is a CUDA 12 build, so check `nvidia-smi`, or for a new GPU set LATENTEXT_TORCH=cuda13"
    return (
        f"torch is a CUDA {torch.version.cuda} build, so for a 12.x driver, or a V100 or older, "
        "set LATENTEXT_TORCH=cuda12 for ./run"
    )


def training_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively. Emulated, it is ten times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu":
        features = torch.cpu.get_capabilities()
        native = not _held_to_avx2() and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    else:
        native = False
    return torch.bfloat16 if native else torch.float32


def inference_dtype(device: torch.device) -> torch.dtype:
    """float32 keeps results independent of the batch; on a GPU a 7B decoder needs the memory instead."""
    return training_dtype(device) if device.type == "cuda" else torch.float32


def multiplies_int8(device: torch.device) -> bool:
    return device.type == "cpu" and int8_instructions() is not None


def int8_instructions() -> Literal["vnni", "avx2"] | None:
    """Those through which torch has a fast 8-bit product on this CPU."""
    features = torch.cpu.get_capabilities()
    if features.get("avx512_vnni") and not _held_to_avx2():
        return "vnni"
    fbgemm = torch.backends.quantized.engine in ("x86", "fbgemm")
    return "avx2" if features.get("avx2") and fbgemm else None


def _held_to_avx2() -> bool:
    return "AVX2" in os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
