"""Brings a results folder and Snakemake together, whether it was made here, copied, restored or pulled.

Snakemake goes by file times and by its records in `.snakemake/`, and neither travels with the results.
"""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.job import HASHES, Job
from latentext.experiment.revisions import REVISIONS
from latentext.storage import store
from latentext.storage.stamps import STORE, SUFFIX, Hashes, Stamp, stamp_path, stamps_by_output


class ResultsFolder:
    def __init__(self, path: str) -> None:
        self.path, self.hashes = Path(path), Hashes(HASHES)
        if (earlier := self.path / "superseded").is_dir() and not (self.path / STORE).exists():
            earlier.rename(self.path / STORE)  # an earlier release's name for it
        self.stamps = stamps_by_output(self.path)

    def add(self, stamp: Stamp) -> None:
        stamp.write(stamp_path(self.path / stamp.output))
        self.stamps |= dict.fromkeys(stamp.outputs, stamp)

    def without_todays_stamp(self, pattern: str) -> Iterator[dict[str, str]]:
        """The wildcards' values in each file of this pattern that an earlier release may have left."""
        pattern = pattern.removeprefix(f"{self.path}/")
        with_groups = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+)", re.escape(pattern))
        for file in sorted(self.path.glob(re.sub(r"\{\w+\}", "*", pattern))):
            stamp = self.stamps.get(name := file.relative_to(self.path).as_posix())
            is_earlier = "_own_code" in stamp.settings if stamp else not name.endswith(SUFFIX)
            if is_earlier and (found := re.fullmatch(with_groups, name)):
                yield found.groupdict()

    def put_back_deleted(self) -> None:
        """`dvc exp run` deletes whatever its lock file does not list, also what the run will not ask for."""
        stored = [each for each in store.entries(self.path) if each.stamp and "fetch" not in each.stamp.rule]
        for entry in sorted(stored, key=lambda each: each.folder.stat().st_mtime, reverse=True):
            assert entry.stamp
            files = [self.path / name for name in entry.stamp.outputs]
            if not any(file.exists() for file in files) and entry.is_whole(self.hashes):
                entry.copy_to(files)
                self.add(entry.stamp)

    def settle(self) -> None:
        """Store the models that came from elsewhere, and date outputs after the inputs that still fit."""
        with suppress(PermissionError, LatentextError):  # another user's folder can still be read
            for name, stamp in self.stamps.items():
                self._date(name)
                is_costly = name == stamp.output and stamp.rule in REVISIONS
                if is_costly and not store.entry_of(self.path, stamp).folder.exists():
                    store.keep(self.path, stamp, self.hashes)

    @cache  # noqa: B019 (a program has one)
    def _date(self, name: str) -> int:
        """Times only move forward, so that a rule without stamps misses no change."""
        if not (stamp := self.stamps.get(name)):
            return _time(self.path / name)
        if name != stamp.output:
            self._date(stamp.output)
            return _time(self.path / name)
        benchmark = Path("benchmarks", stamp.log.removeprefix("logs/")).with_suffix(".tsv")
        files = [file for each in (*stamp.outputs, str(benchmark)) if (file := self.path / each).exists()]
        times = [*map(self._date, stamp.inputs), *(_time(Path(file)) for file in stamp.own_files)]
        now = time.time_ns()
        for file in files:
            # If an input's content has changed, `judge` says so.
            if (wanted := min(max([_time(file), *times]), now)) != _time(file):
                os.utime(file, ns=(wanted, wanted))
        return _time(self.path / name)

    def judge(self, job: Job) -> Path:
        """Gives the job's signal: a file that is new if the job has to run, and otherwise very old."""
        stamp = self.stamps.get(job.name(job.output))
        job.reason = "no stamp says what made it"
        if stamp:
            job.reason = job.why_stale(stamp, job.wanted(self.hashes, self.stamps))
        signal = job.state_file("stale")
        signal.parent.mkdir(parents=True, exist_ok=True)
        # With the time in it, Snakemake cannot excuse it by its checksum.
        signal.write_text(f"{job.model_dump_json()}\n{time.time_ns()}\n", encoding="utf-8")
        moment = time.time_ns() if job.reason else 10**9
        os.utime(signal, ns=(moment, moment))
        return signal

    def protect(self, job: Job) -> None:
        """Before Snakemake may delete the job's outputs."""
        stamp = self.stamps.get(job.name(job.output))
        is_kept = job.kind == "report" or (stamp and store.keep(self.path, stamp, self.hashes))
        if job.kind == "train" and not is_kept:
            kept = store.keep_unstamped(self.path, list(map(job.name, job.outputs)), self.hashes)
            if kept.exists():
                print(f"{job.output} is damaged or was not made here; a copy is in {kept}", file=sys.stderr)


def _time(file: Path) -> int:
    return file.stat().st_mtime_ns if file.exists() else 0
