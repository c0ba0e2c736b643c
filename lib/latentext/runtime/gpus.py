"""Gives each of a machine's parallel jobs GPUs of its own."""

import itertools
import os
import platform
import shutil
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import quote

from filelock import BaseFileLock, FileLock, Timeout


def visible_gpus() -> list[str]:
    if (named := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in named.replace(" ", "").split(",") if gpu and gpu != "-1"]
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True).stdout
    return [str(number) for number in range(sum(line.startswith("GPU ") for line in listing.splitlines()))]


@cache
def devices(device: str) -> int:
    """How many GPUs the jobs of a config with this `device` would share. A Mac has one."""
    if device == "mps" or (device == "auto" and sys.platform == "darwin" and platform.machine() == "arm64"):
        return 1
    return len(visible_gpus()) if device in ("auto", "cuda") else 0


def claim_gpus(count: int, folder: Path) -> list[BaseFileLock]:
    """Leave only the least busy ones visible. The claim lasts as long as the locks, or the process."""
    gpus, claimed = visible_gpus(), dict[str, BaseFileLock]()
    if len(gpus) <= count:
        return []
    folder.mkdir(parents=True, exist_ok=True)
    for level in itertools.count():  # a GPU is shared only once all are in use
        for gpu in (gpu for gpu in gpus if gpu not in claimed):
            lock = FileLock(folder / quote(f"{socket.gethostname()}-{gpu}-{level}.lock", safe=""))
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            claimed[gpu] = lock
            if len(claimed) == count:
                os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(claimed)
                return list(claimed.values())
    raise AssertionError
