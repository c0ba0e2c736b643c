"""Snakemake itself. These fail on one whose insides differ from what rules/adapter.py expects."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from latentext.runtime.cores import usable_cores
from latentext.storage.schema import merged
from workflow_support import (
    AER,
    ALIGNERS,
    ROOT,
    build_here,
    plan,
    program_environment,
    read_rows,
    run_workflow,
    snakemake_command,
)

MODEL = "results/models/toy/ibm1/aligner.json"
LONG = merged(ALIGNERS, {"embedalign": {"aligners": {"ibm1": {"iterations": 10**7}}}})


def rules(output):
    return re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Built without Snakemake, which so has no record of it."""
    monkeypatch.chdir(tmp_path)
    build_here(plan("smoke", ALIGNERS), AER)
    return tmp_path


def test_the_real_dag_trains_and_scores(tmp_path):
    (folder := tmp_path / "it's a workflow").mkdir()
    shutil.copy(ROOT / "presets/smoke-sentences.txt", folder / "data{x}.txt")
    overlay = {
        "scale": "run {a}",
        "corpora": {"toy": {"path": "data{x}.txt"}},
        "models": {"llamavae": {"betas": [0.0]}, "llamavae-plus": None, "aae": None, "betavae": None},
        "reconstruction": {"bleurt": {"checkpoint": "./none", "required": False}},
    }
    table = "results/smoke/table2.csv"
    typed = ["--config", "models={optimus: null}"]
    status, output = run_workflow(folder, table, *typed, preset="smoke", overlay=overlay)
    assert status == 0, output
    (row,) = read_rows(folder / table)
    assert row["name"] == "llamavae-beta0.0" and float(row["loss"]) > 0 and "run {a}" in row["notes"]
    running = most = 0
    for event in re.findall(r"^(?:local)?rule \w+:|^Finished job", output, re.MULTILINE):
        running += -1 if event.startswith("Finished") else 1
        most = max(most, running)
    assert 1 <= most <= usable_cores()  # although the command asks for 8


@pytest.mark.slow
def test_stamps_decide_and_not_times_or_snakemakes_records(project):
    def dry(*arguments, overlay=ALIGNERS):
        status, output = run_workflow(project, *arguments, "--dry-run", preset="smoke", overlay=overlay)
        assert status == 0 and "metadata" not in output, output
        return sorted(rules(output))

    os.utime("results/pairs/toy/train.txt", (time.time() + 1000,) * 2)
    assert dry(AER, MODEL) == []
    one_model = ["embedalign_table", "score_alignment", "train_counts"]
    assert dry(AER, overlay=LONG) == one_model
    assert dry(AER, "--forcerun", MODEL) == [*one_model, "trained_file"]
    os.truncate(Path(MODEL).with_suffix(".safetensors"), 10)
    status, output = run_workflow(project, AER, MODEL, preset="smoke", overlay=ALIGNERS)
    assert status == 0 and "is not the file that was stamped" in output and "Warning" not in output, output
    # Now Snakemake has records, which the next config differs from.
    assert dry(AER, overlay=ALIGNERS | {"checkpoints": {"seconds": 1}}) == []


def test_bare_snakemake_builds_the_report_and_the_configs_targets(tmp_path):
    status, output = run_workflow(tmp_path, "--dry-run", preset="smoke")
    assert status == 0 and {"table1", "table2", "metrics", "report_page"} <= set(rules(output)), output


@pytest.mark.slow
def test_the_scheduler_has_no_rate_limit_for_local_jobs(tmp_path):
    shutil.copy(ROOT / "config.yaml", tmp_path)
    (tmp_path / "Snakefile").write_text(
        f"include: {str(ROOT / 'Snakefile')!r}\n"
        "rule mine:\n    input: 'results/smoke/corpora/toy/train.txt'\n"
        "onsuccess:\n    print('limiter', workflow.scheduler.job_rate_limiter, config['seed'])\n"
    )
    shutil.copytree(ROOT / "presets", tmp_path / "presets")
    command = ["snakemake", "mine", "--cores", "1", "--configfile", "presets/smoke.yaml"]
    done = subprocess.run(command, cwd=tmp_path, env=program_environment(), capture_output=True, text=True)
    assert "limiter None 0" in done.stdout, done.stderr


@pytest.mark.slow
def test_ctrl_c_and_a_kill_leave_the_model_and_no_obstacle(project):
    weights = Path(MODEL).with_suffix(".safetensors").read_bytes()

    def saved_since(start):
        return any(file.stat().st_mtime > start for file in Path(".cache/checkpoints").glob("*/1-*"))

    def stop_training_with(number):
        command = snakemake_command(
            project, AER, preset="smoke", overlay=LONG | {"checkpoints": {"seconds": 0.2}}
        )
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, env=program_environment(), start_new_session=True, **pipes) as run:
            start = time.time()
            while run.poll() is None and not saved_since(start):
                time.sleep(0.1)
            os.killpg(run.pid, number)
            output = run.communicate()[0]
        assert run.returncode and "Traceback" not in output, output
        assert Path(MODEL).with_suffix(".safetensors").read_bytes() == weights
        return output

    assert stop_training_with(signal.SIGINT).endswith("Stopped. The same command goes on from here.\n")
    assert "resuming from" in stop_training_with(signal.SIGKILL)
    assert any(Path(".snakemake/locks").iterdir())
    status, output = run_workflow(project, AER, preset="smoke", overlay=ALIGNERS)
    assert status == 0 and "training again" not in output, output


def test_a_living_run_keeps_its_lock(tmp_path, monkeypatch):
    from filelock import FileLock

    from latentext.experiment.jobs import owners

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(owners.atexit, "register", lambda *_: None)
    monkeypatch.setattr(owners.socket, "gethostname", lambda: "here")
    (locks := Path(".snakemake/locks")).mkdir(parents=True)

    def lock_stays():
        owners.take_over_from_dead_runs(locks)
        Path(f".snakemake/latentext/owners/here/{os.getpid()}").unlink()
        return locks.exists()

    assert lock_stays()  # nobody knows whose it is
    with FileLock(".snakemake/latentext/owners/here/1"):
        assert lock_stays()
    with FileLock(elsewhere := Path(".snakemake/latentext/owners/there/1")):
        pass
    assert lock_stays()
    elsewhere.unlink()
    assert not lock_stays()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overlay", "message"),
    [("utf16", "is in UTF-16"), ("many-aliases", "aliases stand for over"), (None, "did you mean 'models'")],
)
def test_the_workflow_stops_before_any_job_with_one_line(tmp_path, overlay, message):
    files = (
        ["--configfile", ROOT / f"tests/cases/config/{overlay}.yaml"] if overlay else ["--config", "modles=1"]
    )
    status, output = run_workflow(tmp_path, "results/table2.csv", *files)
    (error,) = [line for line in output.splitlines() if line.startswith("error: ")]
    assert status != 0 and message in error
    assert "Traceback" not in output and not (tmp_path / "results").exists()


def test_sigterm_leaves_no_partial_file(tmp_path):
    program = (
        "import os, pathlib, time\n"
        "from latentext.runtime.signals import unwinding_on_signals\n"
        "from latentext.storage.files import atomic_path\n"
        "with unwinding_on_signals(), atomic_path(pathlib.Path('out.npy')) as temporary:\n"
        "    temporary.write_text('half'); os.kill(os.getpid(), 15); time.sleep(9)\n"
    )
    done = subprocess.run(["python", "-c", program], cwd=tmp_path, env=program_environment())
    assert done.returncode == 143 and not any(tmp_path.iterdir())
