"""Random edits, copies, restores, deletions and interruptions of a tiny project.

After each, the table equals a fresh build's, and the workflow has destroyed no finished model.
"""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from latentext.storage.files import sha256
from latentext.storage.schema import merged
from workflow_support import (
    AER,
    ALIGNERS,
    ROOT,
    build_here,
    plan,
    program_environment,
    run_workflow,
    snakemake_command,
)

LINES = (ROOT / "presets/smoke-parallel.txt").read_text().splitlines(keepends=True)


class InProcess:
    def build(self, overlay):
        build_here(plan("smoke", overlay), AER)

    def interrupt(self, overlay, chance):
        """Before or after any file is put in its place."""
        replace, countdown = Path.replace, iter([False] * chance.randrange(24) + [True])

        def failing(source, target):
            if next(countdown, False):
                raise KeyboardInterrupt
            replace(source, target)
            if next(countdown, False):
                raise KeyboardInterrupt

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", failing)
            self.build(overlay)


class ThroughSnakemake:
    def build(self, overlay):
        status, output = run_workflow(Path.cwd(), AER, preset="smoke", overlay=overlay)
        assert status == 0, output

    def interrupt(self, overlay, chance):
        command = snakemake_command(Path.cwd(), AER, preset="smoke", overlay=overlay)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, env=program_environment(), start_new_session=True, **pipes) as run:
            next((line for line in run.stdout if line.startswith("Execute ")), None)
            time.sleep(chance.uniform(0, 4))
            with contextlib.suppress(ProcessLookupError):
                os.killpg(
                    run.pid, chance.choice([signal.SIGINT, signal.SIGKILL, signal.SIGHUP, signal.SIGTERM])
                )
            run.communicate()


def overlay_of(state):
    iterations, seed, _ = state
    words = {"aligners": {"ibm1": {"iterations": iterations}}, "pairs": {"toy": {"path": "pairs.txt"}}}
    return merged(ALIGNERS, {"seed": seed, "embedalign": words})


def write_data(state):
    Path("pairs.txt").write_text("".join(LINES[: state[2]]))
    os.utime("pairs.txt", (1e9, 1e9))  # its time gives nothing away


def models():
    return {sha256(file) for file in Path("results").rglob("aligner.safetensors")}


def meddle(chance, state):
    """One thing that a user does. Gives the project's new state."""
    files = sorted(file for file in Path("results").rglob("*.*") if file.is_file())
    action = chance.choice(
        ["edit", "edit", "edit", "back up", "restore", "overwrite", "delete", "cut", "move"]
    )
    if action == "edit":
        key = chance.randrange(3)
        value = chance.choice([(1, 2, 3), (0, 1), (60, 120)][key])
        return (*state[:key], value, *state[key + 1 :])
    if action == "back up":
        shutil.rmtree("backup")
        shutil.copytree("results", "backup")
    elif action in ("restore", "overwrite"):
        shutil.rmtree("results" if action == "restore" else "nothing", ignore_errors=True)
        shutil.copytree(
            "backup", "results", dirs_exist_ok=True, copy_function=chance.choice([shutil.copy, shutil.copy2])
        )
    elif action == "delete":
        chosen = chance.choice(files)
        chosen.unlink() if chance.random() < 0.7 else shutil.rmtree(chosen.parent)
    elif action == "cut":
        os.truncate(chance.choice(files), 10)
    else:  # as to another machine, which has only the results
        shutil.rmtree(".snakemake", ignore_errors=True)
    return state


@pytest.mark.parametrize(
    ("workflow", "seed", "steps"),
    [
        *((InProcess(), seed, 20) for seed in range(2)),
        pytest.param(InProcess(), 7, 28, marks=pytest.mark.slow),  # a kept version is cut, and kept again
        pytest.param(
            ThroughSnakemake(), 0, int(os.environ.get("LATENTEXT_TEST_STEPS", 3)), marks=pytest.mark.slow
        ),
    ],
    ids=lambda value: value if isinstance(value, int) else type(value).__name__,
)
def test_nothing_is_stale_or_lost(tmp_path, monkeypatch, workflow, seed, steps):
    chance, state, fresh = random.Random(seed), (2, 0, 120), {}

    def fresh_table():
        if state not in fresh:
            (folder := tmp_path / f"fresh{len(fresh)}").mkdir()
            with contextlib.chdir(folder):
                write_data(state)
                InProcess().build(overlay_of(state))
                fresh[state] = Path(AER).read_bytes()
        return fresh[state]

    monkeypatch.chdir(tmp_path)
    write_data(state)
    InProcess().build(overlay_of(state))
    shutil.copytree("results", "backup")
    for step in range(steps):
        state = meddle(chance, state)
        write_data(state)
        finished = models()
        if chance.random() < 0.5:
            other = (chance.choice([1, 2, 3]), *state[1:])
            workflow.interrupt(overlay_of(other), chance)
            assert finished <= models(), step
        workflow.build(overlay_of(state))
        assert Path(AER).read_bytes() == fresh_table() and finished <= models(), step
        assert not plan("smoke", overlay_of(state)).pending([AER]), step
