"""Runs the real workflow in a folder of the test's."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from latentext.experiment.config import Config
from latentext.storage.schema import merged

ROOT = Path(__file__).parents[1]


def config(preset=None, **overlay):
    values = yaml.safe_load((ROOT / "config.yaml").read_text(encoding="utf-8"))
    if preset:
        values = merged(values, yaml.safe_load((ROOT / f"presets/{preset}.yaml").read_text(encoding="utf-8")))
    return Config.parse(merged(values, overlay))


def program_environment(**variables):
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        **variables,
    }


def run_workflow(folder, *arguments, preset=None, overlay=None, **variables):
    """The exit status, and all output."""
    files = [ROOT / "presets" / f"{preset}.yaml"] if preset else []
    if overlay:
        files.append(folder / "overlay.json")
        files[-1].write_text(json.dumps(overlay))
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", ROOT / "Snakefile", "--cores", "8"]
    done = subprocess.run(
        command + (["--configfile", *files] if files else []),
        cwd=folder,
        env=program_environment(**variables),
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout + done.stderr


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
