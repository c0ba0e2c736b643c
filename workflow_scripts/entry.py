"""How every script starts. The rules describe a job to it in the variables that are read here."""

import contextlib
import hashlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import typer

from latentext.errors import plain_errors
from latentext.runtime.gpus import claim_gpus
from latentext.storage.files import sha256
from latentext.training.checkpoints import Store, resumable


def run(main: Callable[..., None]) -> None:
    """Call `main` with its parameters read from the command line."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    processes = int(os.environ.pop("LATENTEXT_PROCESSES", 1))
    with plain_errors():
        claims = claim_gpus(processes, Path(".snakemake/gpus")) if _wants_gpus() else []
        if processes > 1:
            sys.exit(_launch(processes))
        if "torch" in sys.modules:  # a script that only sometimes needs torch does this itself
            from latentext.training.cpu_tuning import tune_process

            tune_process()
        with resumable(_store()) if "LATENTEXT_RESUME" in os.environ else contextlib.nullcontext():
            app(standalone_mode=False)
    del claims
    # Unloading torch and transformers takes about a second, in each of dozens of jobs.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def _wants_gpus() -> bool:
    device = sys.argv[sys.argv.index("--device") + 1] if "--device" in sys.argv else None
    return device in ("auto", "cuda") and "LOCAL_RANK" not in os.environ


def _store() -> Store:
    folder, *inputs = json.loads(os.environ["LATENTEXT_RESUME"])
    # Where a job runs is no part of what it computes.
    arguments = [now for before, now in pairwise(sys.argv) if before not in ("--device", "--threads")]
    identity = [arguments, os.environ["LATENTEXT_CODE"], [sha256(Path(file)) for file in inputs]]
    key, seconds = (
        hashlib.sha256(repr(identity).encode()).hexdigest(),
        os.environ["LATENTEXT_CHECKPOINT_SECONDS"],
    )
    return Store(Path(folder), key, float(seconds), writes=os.environ.get("LOCAL_RANK", "0") == "0")


def _launch(processes: int) -> int:
    """Run this script again in several processes of this machine."""
    script = f"{__package__}.{Path(sys.argv[0]).stem}"
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
    # Port 0 is any free one, so that several jobs can share a machine.
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    threads = str(max(int(os.environ.get("OMP_NUM_THREADS", 1)) // processes, 1))
    shares = {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
    team = subprocess.Popen([*launcher, *meeting, "-m", "--", script, *sys.argv[1:]], env=os.environ | shares)
    signal.signal(signal.SIGTERM, lambda *_: team.terminate())
    return team.wait()
