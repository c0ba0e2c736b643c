"""What the workflow needs to know about the machine and its own logs."""

import math
import os
from pathlib import Path


def usable_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """A container's CPU quota counts too, although all of the host's cores are visible in it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, quota_file.read_text().split())
    except (OSError, ValueError):  # no such file, or "max"
        return cores
    return min(cores, math.ceil(quota / period))


def logged_errors(logs: Path, since: float) -> list[str]:
    """The distinct error lines of the logs written since that time."""
    recent = sorted(log for log in logs.rglob("*.log") if log.stat().st_mtime >= since)
    lines = (line for log in recent for line in log.read_text("utf-8", "replace").splitlines())
    return list(dict.fromkeys(line for line in lines if line.startswith("error: ")))
