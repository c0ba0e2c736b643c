"""Around each job: its outputs come from the store if they can, and go there otherwise."""

import glob
import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from latentext.experiment.first_release import checkpoint_key
from latentext.experiment.job import HASHES, STATE, Job, without_whereabouts
from latentext.runtime.installation import code_version, source_digest
from latentext.storage import store
from latentext.storage.stamps import Hashes, Stamp, stamp_path, stamps_by_output
from latentext.training.checkpoints import Store, resumable
from latentext.training.live import live_curves


def run_job(job: Job, compute: Callable[[], None]) -> None:
    results, hashes, files = Path(job.results), Hashes(HASHES), list(map(Path, job.outputs))
    wanted = job.wanted(hashes, stamps_by_output(results) if job.kind == "report" else {})
    # A table is quicker made than looked up, and whatever asks for a download again must get one.
    may_reuse = job.kind != "report" and not (job.kind == "fetch" and job.reason)
    # The second of two jobs with one key waits for the first, and then finds its result.
    with FileLock(STATE / "running" / _digest([job.namesakes, _identity(job, wanted)])):
        for file in files:
            for leftover in file.parent.glob(f".*.partial.{glob.escape(file.name)}"):  # from a killed process
                leftover.unlink()
        if may_reuse and not job.state_file("forced").exists() and (entry := job.stored(wanted, hashes)):
            assert entry.stamp
            entry.copy_to(files)
            ending = entry.stamp.model_dump(include={"code", "version", "finished", "seconds"})
            print(f"{job.output}: taken from the store")
        else:
            start = time.monotonic()
            compute()
            ending = {"code": source_digest(), "version": code_version()}
            ending["finished"] = datetime.now(UTC).isoformat(timespec="milliseconds")
            ending["seconds"] = round(time.monotonic() - start, 3)
        # The inputs stay as they were at the start, so that an edit during the job is noticed.
        outputs = {job.name(file): hashes.of(file) for file in job.outputs}
        stamp = wanted.model_copy(update=ending | {"outputs": outputs})
        if job.kind == "train":
            stamp = without_whereabouts(stamp)
        if job.kind != "report":
            store.keep(results, stamp, hashes)
        stamp.write(stamp_path(job.output))
        shutil.rmtree(job.checkpoints, ignore_errors=True)


@contextmanager
def training(job: Job, writes: bool) -> Iterator[None]:
    """Checkpoints and live curves. `writes` is true in one of the processes that share a training."""
    wanted = job.wanted(Hashes(HASHES), {})
    key, earlier = _digest(_identity(job, wanted)), checkpoint_key(job, wanted)
    if earlier and any(Path(job.checkpoints).glob(f"*-{earlier[:16]}.safetensors")):
        key = earlier
    checkpoints = Store(Path(job.checkpoints), key, job.checkpoint_seconds, writes)
    # The checkpoints stay until the model is in the store.
    with resumable(checkpoints, tidy=False), live_curves(Path(job.curves) if job.curves and writes else None):
        yield


def _identity(job: Job, wanted: Stamp) -> list[object]:
    """Without the settings at their defaults, so that a checkpoint outlives a release that adds a key."""

    def leaves(value: object, key: str) -> list[tuple[str, object]]:
        if key in job.at_default:
            return []
        if not isinstance(value, dict):
            return [(key, value)]
        return [leaf for name in sorted(value) for leaf in leaves(value[name], f"{key}.{name}".lstrip("."))]

    return [leaves(job.settings, ""), wanted.inputs, list(wanted.own_files.values()), wanted.computation]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
