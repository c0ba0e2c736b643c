"""Runs one script: `python -m workflow_scripts SCRIPT FLAGS`. `SCRIPT --help` lists its flags."""

import gc
import inspect
import json
import os
import pkgutil
import signal
import subprocess
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from latentext.errors import LatentextError, plain_errors
from latentext.experiment.job import STATE, Job, unlinked
from latentext.experiment.running import run_job, training
from latentext.runtime.gpus import claim_gpus
from latentext.runtime.signals import unwinding_on_signals


def common_flags(add_help: bool) -> ArgumentParser:
    parser = ArgumentParser("python -m workflow_scripts", add_help=add_help, allow_abbrev=False)
    scripts = [
        each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name[0] != "_"
    ]
    parser.add_argument("script", choices=scripts, metavar="SCRIPT", help=", ".join(scripts))
    parser.add_argument("--job", type=Path, help="from the workflow, for stamps, checkpoints and the store")
    parser.add_argument("--processes", type=int, default=1, help="how many share a training")
    return parser


def script_arguments(main: Callable[..., None], words: list[str]) -> dict[str, Any]:
    parser, parameters = common_flags(add_help=True), inspect.signature(main).parameters
    for name, each in parameters.items():
        about = inspect.formatannotation(each.annotation)
        flag, required = f"--{name.replace('_', '-')}", each.default is each.empty
        parser.add_argument(flag, nargs="*", required=required, default=SUPPRESS, metavar="VALUE", help=about)
    given = vars(parser.parse_args(words))
    return {
        name: _value(name, each.annotation, given[name]) for name, each in parameters.items() if name in given
    }


def _value(name: str, kind: Any, words: list[str]) -> Any:
    """A flag takes JSON, or a word, or a list of words: the first of these that fits its type."""
    words = list(map(unlinked, words))
    readings: list[Any] = [*words[:1] * (len(words) == 1), words] if words else [[], None]
    with suppress(ValueError):
        (word,) = words
        readings.insert(0, None if word == "None" else json.loads(word))
    problems = []
    for reading in readings:
        try:
            return TypeAdapter(kind).validate_python(reading)
        except ValidationError as error:
            problems.append(error.errors()[0]["msg"])
    raise LatentextError(f"--{name.replace('_', '-')}: {problems[0]}; see --help")


def compute(given: Namespace, job: Job | None, words: list[str]) -> None:
    rank = os.environ.get("LOCAL_RANK")
    takes_gpus = rank is None and dict(pairwise(words)).get("--device") in ("auto", "cuda")
    _claims = claim_gpus(given.processes, STATE / "gpus") if takes_gpus else []
    if rank is None and given.processes > 1:
        return _launch(given.processes, words)
    # Late, so that a job that the store answers is quick.
    main = import_module(f"workflow_scripts.{given.script}").main
    with training(job, writes=rank in (None, "0")) if job and job.kind == "train" else nullcontext():
        main(**script_arguments(main, words))


def _launch(processes: int, words: list[str]) -> None:
    """Run the script in several processes of this machine, which share the job's threads."""
    launcher = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"]
    # Port 0 is any free one, so that several jobs can share a machine.
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    threads = str(max(int(os.environ.get("OMP_NUM_THREADS", 1)) // processes, 1))
    shares = {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
    launched = subprocess.Popen(
        [*launcher, *meeting, "-m", "--", "workflow_scripts", *words], env=os.environ | shares
    )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: launched.terminate())
    if status := launched.wait():
        sys.exit(status)


def run(words: list[str]) -> None:
    given, _ = common_flags(add_help=len(words) < 2).parse_known_args(words)
    job = Job.model_validate_json(given.job.read_bytes()) if given.job else None
    if job and "LOCAL_RANK" not in os.environ:
        run_job(job, partial(compute, given, job, words))
    else:
        compute(given, job, words)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # the collector would take a tenth of the imports' time
    with unwinding_on_signals(), plain_errors():
        run(sys.argv[1:])
    # Unloading torch and transformers takes about a second, in each of dozens of jobs.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
