"""Runs one side of a benchmark."""

import os
import subprocess
from pathlib import Path

from latentext.errors import LatentextError

ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "THP_MEM_ALLOC_ENABLE": "1"}


def measure(command: list[str], output: Path, variables: dict[str, str] | None = None) -> tuple[float, float]:
    """CPU seconds and peak megabytes, on one thread."""
    with output.open("wb") as file:
        process = subprocess.Popen(
            command, stdout=file, stderr=subprocess.DEVNULL, env=os.environ | ONE_THREAD | (variables or {})
        )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise LatentextError(f"{' '.join(command)} failed; run it by itself to see why")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
