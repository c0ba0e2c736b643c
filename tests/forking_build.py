"""Builds targets as the workflow does, but pays for the imports once.

Usage: `OMP_NUM_THREADS=1 python forking_build.py [OVERLAY...] -- TARGET... [-- FORCED...]`.
It runs the plan's own jobs through the scripts' own entry point, each in a fork of this process.
"""

import contextlib
import multiprocessing
import sys
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path

from latentext.errors import plain_errors
from latentext.experiment.config import Config
from latentext.experiment.overlays import read_layers
from latentext.experiment.plan import Plan
from latentext.experiment.steps import Project
from latentext.runtime.cores import usable_cores
from latentext.runtime.installation import HOME
from workflow_scripts.__main__ import run

SLOW_TO_IMPORT = ["torch._dynamo", "sentence_transformers", "transformers.models.auto.modeling_auto"]


def one_job(job):
    Path(job.log).parent.mkdir(parents=True, exist_ok=True)
    with plain_errors(), Path(job.log).open("w") as log, contextlib.redirect_stdout(log):
        run(job, threads=1)


def build(overlays, targets, forced=()):
    config = Config.parse(read_layers([HOME / "config.yaml", *overlays]))
    plan = Plan(Project(config, HOME, tuple(overlays), frozenset(targets)), forced)
    waiting, running = plan.pending(targets), {}
    plan.prepare()
    for module in [*SLOW_TO_IMPORT, *(f"workflow_scripts.{node.step.script}" for node in waiting)]:
        import_module(module)
    while waiting or running:
        unfinished = {*waiting, *running.values()}
        ready = [node for node in waiting if unfinished.isdisjoint(plan.needed_files(node).values())]
        for node in ready[: usable_cores() - len(running)]:
            waiting.remove(node)
            process = multiprocessing.get_context("fork").Process(target=one_job, args=[plan.job(node)])
            process.start()
            running[process] = node
        wait([process.sentinel for process in running])
        for process in [process for process in running if not process.is_alive()]:
            output = plan.job(running.pop(process)).output
            if process.exitcode:
                sys.exit(f"{output} failed")


if __name__ == "__main__":
    overlays, *rest = (part.split("\0")[1:] for part in "\0".join(["", *sys.argv[1:]]).split("\0--"))
    with plain_errors():
        build(list(map(Path, overlays)), *rest)
