"""Runs the real Snakemake in the working directory."""

import atexit
import csv
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.job import STATE, Job
from latentext.experiment.overlays import read_layers

ROOT = Path(__file__).parents[1]
SMOKE = ROOT / "presets/smoke.yaml"
AER = "results/embedalign/aer.csv"
# The cheapest project that trains and scores: one count-based aligner. It goes over the smoke preset.
ALIGNERS = {
    "results_dir": "results",
    "embedalign": {
        "aligners": {"ibm1": {"kind": "ibm1"}, "diagonal": None, "joint-hmm": None, "joint-hmm-bert": None},
        "models": {"embedalign": None, "embedalign2": None},
        "representations": {"elmo": None, "gpt": None},
    },
}


def config(preset=None, **overlay):
    files = [ROOT / "config.yaml", *([ROOT / f"presets/{preset}.yaml"] if preset else [])]
    return Config.parse(read_layers(files, overlay))


def program_environment(**variables):
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{ROOT}/lib{os.pathsep}{ROOT}",
        **variables,
    }


def call(*command, fails=False, **variables):
    """Gives all output."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, env=program_environment(**variables), **pipes)
    if done.returncode and not fails and (errors := re.findall(r"(?m)^error: (.*)", done.stdout)):
        raise LatentextError(errors[0])
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


@cache
def warm_start():
    """The variable with which jobs start from `warm_python`."""
    folder, program = tempfile.TemporaryDirectory(), ROOT / "tests/warm_python.py"
    address, file = f"{folder.name}/socket", Path(folder.name, "python.sh")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, "-u", program, address], env=program_environment(), **pipes)
    server.stdout.readline()
    atexit.register(lambda: (server.communicate(), folder.cleanup()))
    client = shlex.join([sys.executable, "-IS", str(program), address])
    file.write_text(f'python() {{ shift; {client} "$@"; }}; latentext() {{ {client} latentext.cli "$@"; }}')
    return {"BASH_ENV": str(file)}


def started(log):
    """The first output of each job that ran or would run, as named from the results folder."""
    return re.findall(r"(?m)^    output: (?:results/(?:smoke|paper|gpu)/|[^/]*/)([^,\n]+)", log)


def computed(log):
    """Of those, the ones that the store did not answer."""
    return [name for name in started(log) if f"/{name}: taken from the store" not in log]


class Workflow:
    def __init__(self, preset=None, overlay=None):
        self.preset, self.overlay = preset, overlay

    def command(self, *arguments):
        files = [ROOT / f"presets/{self.preset}.yaml"] if self.preset else []
        if self.overlay:
            files.append(Path("overlay.json"))
            files[-1].write_text(json.dumps(self.overlay))
        snakefile = [] if Path("Snakefile").exists() else ["-s", ROOT / "Snakefile"]
        return ["snakemake", *arguments, *snakefile, "--cores", "8", *["--configfile"] * bool(files), *files]

    def run(self, *arguments, fails=False):
        return call(
            *self.command(*arguments), fails=fails, **{} if "--dry-run" in arguments else warm_start()
        )

    def build(self, *arguments):
        return computed(self.run(*arguments))

    def pending(self, *arguments):
        return started(self.run(*arguments, "--dry-run"))

    def jobs(self, *arguments):
        """All that the targets need, by output, in a folder without results."""
        wanted = self.pending(*arguments)
        files = (file for file in (STATE / "stale").rglob("*") if file.is_file())
        jobs = (Job.model_validate_json(file.read_text().partition("\n")[0]) for file in files)
        return {name: job for job in jobs if (name := job.name(job.output)) in wanted}


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
