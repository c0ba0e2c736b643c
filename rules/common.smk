"""The checked config, the jobs' environment, and helpers for the other rule files."""

import json
import os
import re
import shlex
import sys
import time
from functools import cache
from pathlib import Path
from urllib.parse import quote

from latentext.experiment.config import Config
from latentext.data.build.corpus import configured_file
from latentext.errors import plain_errors
from latentext.runtime.gpus import visible_gpus
from latentext.runtime.cores import logged_errors, usable_cores
from latentext.storage.code_digest import reached_digest

with plain_errors():
    CONFIG = Config.parse(config)
RESULTS = CONFIG.results_dir

# Jobs use this interpreter and this copy of the code, whatever the working directory.
JOB_ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": f"{HOME}{os.pathsep}{HOME}/lib",
    "PYTHONSAFEPATH": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "THP_MEM_ALLOC_ENABLE": "1",  # huge pages for torch's large tensors
    "TOKENIZERS_PARALLELISM": "false",
}
exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in JOB_ENVIRONMENT.items())
# tee outlives a signal, so that a job can say that it has saved its state.
prefix = f"set -euo pipefail; export {exports}; tee() {{ trap '' INT TERM; command tee \"$@\"; }}; "
shell.prefix(prefix.replace("{", "{{").replace("}", "}}"))

# Only a run on a cluster has `nodes`. There, the scheduler shares out the machines.
if workflow.is_main_process and workflow.resource_settings.nodes is None:
    # Snakemake believes `--cores 8` on two cores, and the jobs would then fight over them.
    if (workflow.resource_settings.cores or 0) > usable_cores():
        workflow.register_resource("_cores", usable_cores())
    gpus = len(visible_gpus()) if CONFIG.device in ("auto", "cuda") else 0
    if CONFIG.parallel_models or gpus:
        workflow.register_resource("models", max(CONFIG.parallel_models or gpus, CONFIG.processes))

# Kept out of `params`: moving to another device is no reason to train again.
DEVICE = CONFIG.device
STARTED = time.time()


# For its limit on submissions, Snakemake starts a timer that never ends with every finished job. In a long run
# these compete with the jobs. Only a cluster, or a user who has set another limit, needs it.
onstart:
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if workflow.resource_settings.nodes is None and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


# Other jobs go on after a failure, and their output buries its one line.
onerror:
    print(*logged_errors(Path(RESULTS, "logs"), STARTED), sep="\n", file=sys.stderr)


digest = cache(reached_digest)


def code(script, more_files=lambda _: [], leave_out=()):
    """For `params`: a digest of the code that a workflow script reaches."""
    return lambda w: digest((Path(HOME, "workflow_scripts", f"{script}.py"), *more_files(w)), leave_out)


def training_code(*arguments):
    """A trainer writes its history as a table, but a change to tables or metrics is no reason to train again."""
    return code(*arguments, leave_out=("metrics/", "report/"))


def resume(wildcards, input, output):
    """For `params`: the job's checkpoint folder, then the files whose content the checkpoint depends on."""
    return json.dumps([str(Path(CONFIG.checkpoints.dir, quote(output[0], safe="")[-200:]).expanduser()), *input])


# Starts of shell commands. workflow_scripts/entry.py reads them.
RESUMABLE = (
    "LATENTEXT_RESUME={params.resume:q} LATENTEXT_CODE={params.code}"
    " LATENTEXT_CHECKPOINT_SECONDS={CONFIG.checkpoints.seconds} "
)
TEAM = "LATENTEXT_PROCESSES={resources.models} "


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, names)) or "(?!)"


@plain_errors()
def own_file(key, path):
    """Where the file under a config key is; None if the key is unset."""
    return path and str(configured_file(key, path, Path(workflow.basedir)))


def table_files(name):
    return [f"{RESULTS}/{name}.{suffix}" for suffix in ("csv", "md", "tex", "json")]


def backbone_file(name, optional=False):
    """The record of a pretrained model, which `Backbone.read` opens."""
    return f"{RESULTS}/backbones/{'optional/' if optional else ''}{quote(name, safe='')}.json"


def model_file(corpus, run, name="model.json"):
    """model.json holds the weights' hash, so it stands for the whole folder."""
    return f"{RESULTS}/models/{corpus}/{run}/{name}"


wildcard_constraints:
    corpus=one_of(CONFIG.corpora),
    run=one_of(CONFIG.runs),
