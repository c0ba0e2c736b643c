"""Three ways to build: in this process, in forks of one process, and through Snakemake itself."""

import contextlib
import csv
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from latentext.experiment.config import Config
from latentext.experiment.jobs.running import call_script, run_job
from latentext.experiment.overlays import read_layers
from latentext.experiment.plan import Plan
from latentext.experiment.steps import Project

ROOT = Path(__file__).parents[1]
SMOKE = ROOT / "presets/smoke.yaml"
AER = "results/embedalign/aer.csv"
# The cheapest project that trains and scores: two count-based aligners. It goes over the smoke preset.
ALIGNERS = {
    "results_dir": "results",
    "embedalign": {
        "aligners": {"ibm1": {"kind": "ibm1"}, "joint-hmm": None, "joint-hmm-bert": None},
        "models": {"embedalign": None, "embedalign2": None},
        "representations": {"elmo": None, "gpt": None},
    },
}


def config(preset=None, **overlay):
    files = [ROOT / "config.yaml", *([ROOT / f"presets/{preset}.yaml"] if preset else [])]
    return Config.parse(read_layers(files, overlay))


def plan(preset=None, overlay=None, forced=(), asked=()):
    return Plan(Project(config(preset, **overlay or {}), ROOT, asked=frozenset(asked)), forced)


def _keep_denormals():
    """A job takes its process for its own, and some flush them. Hypothesis then refuses to draw floats."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


def build_here(planned, *targets, around=lambda job: contextlib.nullcontext()):
    """As Snakemake would, in the working directory. Gives the outputs of the jobs that really computed."""
    jobs, computed = list(map(planned.job, planned.pending(targets))), []
    planned.prepare()
    for job in jobs:
        for file in () if job.trains else job.outputs.values():
            Path(file).unlink(missing_ok=True)

        def compute(job=job):
            computed.append(job.name(job.output))
            try:
                call_script(job, import_module(f"workflow_scripts.{job.script}").main)
            finally:
                _keep_denormals()

        with around(job):
            run_job(job, compute)
    return computed


def program_environment(**variables):
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{ROOT}/lib{os.pathsep}{ROOT}",
        **variables,
    }


def _overlays(folder, preset, overlay):
    files = [ROOT / "presets" / f"{preset}.yaml"] if preset else []
    if overlay:
        files.append(folder / "overlay.json")
        files[-1].write_text(json.dumps(overlay))
    return files


def snakemake_command(folder, *arguments, preset=None, overlay=None):
    files = _overlays(folder, preset, overlay)
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", ROOT / "Snakefile", "--cores", "8"]
    return command + (["--configfile", *files] if files else [])


def _call(command, folder, **variables):
    done = subprocess.run(
        command, cwd=folder, env=program_environment(**variables), capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


def run_workflow(folder, *arguments, preset=None, overlay=None, **variables):
    """The exit status, and all output."""
    return _call(snakemake_command(folder, *arguments, preset=preset, overlay=overlay), folder, **variables)


def build_in_forks(folder, *targets, preset=None, overlay=None):
    files = _overlays(folder, preset, overlay)
    command = [sys.executable, ROOT / "tests/forking_build.py", *files, "--", *targets]
    status, output = _call(command, folder, OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    assert status == 0, output


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
