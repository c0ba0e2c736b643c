"""Runs one job: `python -m workflow_scripts JOB THREADS`, where JOB is a `Job` in JSON."""

import os
import signal
import subprocess
import sys
from importlib import import_module

from latentext.errors import plain_errors
from latentext.experiment.jobs.job import STATE, Job
from latentext.experiment.jobs.running import call_script, run_job
from latentext.runtime.gpus import claim_gpus
from latentext.runtime.signals import unwinding_on_signals


def run(job: Job, threads: int) -> None:
    if "LOCAL_RANK" in os.environ:  # one of several that `_launch` has started
        _compute(job, threads)
    else:
        run_job(job, lambda: _compute_on_own_gpus(job, threads))


def _compute_on_own_gpus(job: Job, threads: int) -> None:
    claims = claim_gpus(job.processes, STATE / "gpus") if job.device in ("auto", "cuda") else []
    if job.processes == 1:
        _compute(job, threads)
    elif status := _launch(job, max(threads // job.processes, 1)):
        sys.exit(status)
    del claims


def _compute(job: Job, threads: int) -> None:
    main = import_module(
        f"workflow_scripts.{job.script}"
    ).main  # late, so that a job with nothing to do is quick
    if "torch" in sys.modules:  # a script that only sometimes needs torch does this itself
        from latentext.training.cpu_tuning import tune_process

        tune_process()
    call_script(job, main, threads, writes=os.environ.get("LOCAL_RANK", "0") == "0")


def _launch(job: Job, threads: int) -> int:
    """Run the job in several processes of this machine, each with so many threads."""
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={job.processes}"]
    # Port 0 is any free one, so that several jobs can share a machine.
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    shares = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    command = [*launcher, *meeting, "-m", "--", "workflow_scripts", job.model_dump_json(), str(threads)]
    launched = subprocess.Popen(command, env=os.environ | shares)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: launched.terminate())
    return launched.wait()


if __name__ == "__main__":
    with unwinding_on_signals(), plain_errors():
        run(Job.model_validate_json(sys.argv[1]), int(sys.argv[2]))
    # Unloading torch and transformers takes about a second, in each of dozens of jobs.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
