"""Runs one job: only if it must, from its checkpoint if it has one, and losing nothing that it replaces."""

import glob
import hashlib
import inspect
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import validate_call

from latentext.experiment.jobs import superseded
from latentext.experiment.jobs.first_release import checkpoint_key
from latentext.experiment.jobs.freshness import finished, stamp_for, why_stale
from latentext.experiment.jobs.job import STATE, Job
from latentext.storage.files import atomic_path
from latentext.storage.stamps import Hashes, Stamp
from latentext.training.checkpoints import Store, resumable
from latentext.training.live import live_curves

HASHES = STATE / "hashes.json"


def run_job(job: Job, compute: Callable[[], None]) -> None:
    """Snakemake starts a job whenever one before it has run, which may have changed nothing."""
    with _exclusive(job):
        hashes, start, forced = Hashes(HASHES), time.monotonic(), job.state_file("forced")
        _mend_history(job, stamp := Stamp.read(job.stamp_file))
        wanted = stamp_for(job, hashes)
        reason = "it was forced" if forced.exists() else why_stale(stamp, wanted, job.at_default)
        if reason is None:
            print(f"{job.output}: kept, since its settings and inputs are as they were")
            return
        superseded.keep(job, stamp, hashes)
        for file in map(Path, job.outputs.values()):
            for leftover in file.parent.glob(f".*.partial.{glob.escape(file.name)}"):  # from a killed process
                leftover.unlink()
        if not forced.exists() and superseded.restore(job, wanted):
            print(f"{job.output}: taken from an earlier run with these settings and inputs")
        else:
            if job.trains and Path(job.output).exists():
                print(f"{job.output}: training again, because {reason}. The earlier one is kept")
            compute()
            finished(wanted, job, time.monotonic() - start).write(job.stamp_file)
            shutil.rmtree(job.checkpoints, ignore_errors=True)
        spare_history(job)
        forced.unlink(missing_ok=True)


def _spare(history: str) -> Path:
    return Path(history).with_name(f".{Path(history).name}")


def spare_history(job: Job) -> None:
    """Only training can make a history again, so a copy guards against a deletion or a spreadsheet."""
    if history := job.outputs.get("history"):
        with atomic_path(_spare(history)) as temporary:
            shutil.copyfile(history, temporary)


def _mend_history(job: Job, stamp: Stamp | None) -> None:
    if stamp and (history := job.outputs.get("history")):
        stamped = stamp.outputs.get(job.name(history))
        if Hashes().of(history) != stamped == Hashes().of(_spare(history)):
            with atomic_path(Path(history)) as temporary:
                shutil.copyfile(_spare(history), temporary)


def _exclusive(job: Job) -> FileLock:
    """A job can outlive the Snakemake that started it, and be started again meanwhile."""
    lock = FileLock(job.state_file("running"))
    try:
        lock.acquire(blocking=False)
        lock.release()
    except Timeout:
        print(f"{job.output}: waiting for the process that is still making it", file=sys.stderr)
    return lock


def call_script(job: Job, main: Callable[..., None], threads: int = 1, writes: bool = True) -> None:
    """`writes` is false in all but one of the processes that share a training."""
    # The checkpoints stay until the stamp is written.
    with (
        resumable(_checkpoints(job, writes), tidy=False) if job.trains else nullcontext(),
        live_curves(Path(job.curves) if job.curves and job.trains and writes else None),
    ):
        validate_call(main)(**script_arguments(job, main, threads))


def script_arguments(job: Job, main: Callable[..., None], threads: int = 1) -> dict[str, Any]:
    """The job's inputs and settings, and those of its outputs and surroundings that `main` names."""
    offered = job.outputs | {"results": job.results, "device": job.device, "threads": threads}
    named = {key: offered[key] for key in inspect.signature(main).parameters if offered.get(key)}
    return named | {
        key: value for key, value in (job.inputs | job.settings | job.options).items() if key[0] != "_"
    }


def _checkpoints(job: Job, writes: bool) -> Store:
    wanted = stamp_for(job, Hashes(HASHES))
    identity = [_chosen(job), wanted.inputs, list(wanted.own_files.values()), job.computation]
    key = hashlib.sha256(repr(identity).encode()).hexdigest()
    earlier = checkpoint_key(job)
    if earlier and any(Path(job.checkpoints).glob(f"*-{earlier[:16]}.safetensors")):
        key = earlier
    return Store(Path(job.checkpoints), key, job.checkpoint_seconds, writes)


def _chosen(job: Job) -> list[tuple[str, object]]:
    """The settings less their defaults, so that a checkpoint outlives a release that adds a key."""

    def leaves(value: object, key: str) -> list[tuple[str, object]]:
        if key in job.at_default:
            return []
        if not isinstance(value, dict):
            return [(key, value)]
        return [leaf for name in sorted(value) for leaf in leaves(value[name], f"{key}.{name}".lstrip("."))]

    return leaves(job.settings, "")
