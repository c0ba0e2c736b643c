"""Outputs that others have replaced. They stay, so that going back to earlier settings costs no training.

A version is a folder, `superseded/OUTPUT/DIGEST/`, with the job's files and, if it still described them,
their stamp. So a superseded model opens like any other.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from latentext.experiment.jobs.freshness import other_cause
from latentext.experiment.jobs.job import Job
from latentext.storage.files import atomic_path
from latentext.storage.stamps import SUFFIX, SUPERSEDED, Hashes, Stamp


class Version(NamedTuple):
    folder: Path
    replaced: Path
    """The output in whose place it stood."""
    size: int
    stamp: Stamp | None


def _versions_of(job: Job) -> Path:
    return Path(job.results, SUPERSEDED, job.name(job.output))


def _free_folder(job: Job, present: Mapping[str, str | None], cause: str | None) -> Path:
    """A version may have been written over by hand since it was kept, and then holds another model."""
    digest = repr([present, cause])
    while True:
        digest = hashlib.sha256(digest.encode()).hexdigest()[:12]
        folder = _versions_of(job) / digest
        kept = {name: folder / Path(name).name for name in present}
        if all(Hashes().of(file) == present[name] for name, file in kept.items() if file.exists()):
            return folder


def keep(job: Job, stamp: Stamp | None, hashes: Hashes) -> None:
    """Keep the outputs that are there now, and leave them in place. Of a training, even damaged ones."""
    present = job.output_hashes(hashes)
    stamp = stamp if stamp and stamp.outputs == present else None
    if not job.keeps_superseded or not (stamp or (job.trains and any(present.values()))):
        return
    cause = (
        stamp.model_dump_json(include={"settings", "inputs", "own_files", "computation"}) if stamp else None
    )
    folder = _free_folder(job, present, cause)
    for file in map(Path, reversed(job.outputs.values())):
        if file.is_file():
            _link(file, folder / file.name)
    if stamp:
        stamp.write(folder / job.stamp_file.name)


def restore(job: Job, wanted: Stamp) -> bool:
    """Put back the latest whole version that had the wanted settings, inputs and computation."""
    found = []
    for folder in _versions_of(job).glob("*/"):
        stamp = Stamp.read(folder / job.stamp_file.name)
        if not stamp or other_cause(stamp, wanted, job.at_default):
            continue
        if stamp.outputs == {name: Hashes().of(folder / Path(name).name) for name in wanted.outputs}:
            found.append((stamp.finished, folder, stamp))
    if found:
        _, folder, stamp = max(found, key=lambda each: each[:2])
        for file in map(Path, reversed(job.outputs.values())):  # the description last
            _link(folder / file.name, file)
        stamp.write(job.stamp_file)
        shutil.rmtree(folder)
    return bool(found)


def versions(results: Path) -> Iterator[Version]:
    """Those of the presets' folders inside it too. A file that is still in place takes no room of its own."""
    for top in sorted(results.rglob(f"{SUPERSEDED}/")):
        for folder in sorted({file.parent for file in top.glob(f"**/*.*/{'[0-9a-f]' * 12}/*")}):
            files = [file.stat() for file in folder.iterdir()]
            stamp = next(map(Stamp.read, folder.glob(f"*{SUFFIX}")), None)
            replaced = top.parent / folder.parent.relative_to(top)
            yield Version(folder, replaced, sum(each.st_size for each in files if each.st_nlink == 1), stamp)


def remove(version: Version) -> None:
    shutil.rmtree(version.folder)
    if not any(version.folder.parent.iterdir()):
        os.removedirs(version.folder.parent)


def _link(source: Path, target: Path) -> None:
    """Every writer replaces its files and none rewrites them, so two names can share one."""
    if target.exists() and target.samefile(source):
        return
    with atomic_path(target) as temporary:
        try:
            os.link(source, temporary)
        except OSError:  # a file system without hard links
            shutil.copyfile(source, temporary)
