"""The jobs behind some targets, as Snakemake lists them."""

import csv
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.job import HASHES, Job, state_file
from latentext.experiment.overlays import read_layers
from latentext.storage.stamps import Hashes


def read_config(overlays: Sequence[Path] = ()) -> Config:
    if not Path("Snakefile").exists():
        raise LatentextError(
            "there is no Snakefile here; go to a clone, or to a folder from `latentext init`"
        )
    return Config.parse(read_layers([Path("config.yaml"), *overlays]))


class Plan:
    def __init__(self, targets: Sequence[str] = (), overlays: Sequence[Path] = ()) -> None:
        self.config, self.hashes = read_config(overlays), Hashes(HASHES)
        # The Snakefile describes each job in the file that tells Snakemake whether it is stale.
        signals = (state_file("stale", output) for output in _outputs(targets, overlays))
        self.jobs = [
            Job.model_validate_json(file.read_bytes().partition(b"\n")[0])
            for file in signals
            if file.is_file()
        ]
        self.makers = {file: job for job in self.jobs for file in job.outputs}
        self._computes = cache(self._would_compute)
        self.pending = [job for job in self.jobs if self._computes(job.output)]
        """Those that will compute something, and not only copy it from the store."""

    def before(self, job: Job) -> list[Job]:
        return [self.makers[file] for files in job.inputs.values() for file in files if file in self.makers]

    def behind(self, jobs: Iterable[Job]) -> list[Job]:
        """These and all that they need."""
        found = {job.output: job for job in jobs}
        for job in (queue := list(found.values())):
            new = {each.output: each for each in self.before(job) if each.output not in found}
            found |= new
            queue += new.values()
        return list(found.values())

    def _would_compute(self, output: str) -> bool:
        job = self.makers[output]
        if any(self._computes(each.output) or each.reason for each in self.before(job)):
            return True
        return bool(job.reason) and (
            job.kind == "fetch" or not job.stored(job.wanted(self.hashes, {}), self.hashes)
        )


def _outputs(targets: Sequence[str], overlays: Sequence[Path]) -> list[str]:
    if misplaced := [target for target in targets if target.endswith((".yaml", ".yml"))]:
        raise LatentextError(f"{misplaced[0]} is not a target; here, each overlay needs its own --configfile")
    command = [sys.executable, "-m", "snakemake", *targets, "--summary"]
    done = subprocess.run(
        [*command, *["--configfile"] * bool(overlays), *overlays], capture_output=True, text=True
    )
    if done.returncode:
        if error := re.search(r"(?m)^error: (.*)", done.stderr):
            raise LatentextError(error[1])
        raise LatentextError(f"Snakemake cannot plan this: {' '.join(done.stderr.split()[-40:])}")
    return [row[0] for row in csv.reader(done.stdout.splitlines(), "excel-tab") if row]
