"""The config, and the functions that rules share. docs/architecture.md says how stamps and the store work."""

import atexit
import json
import os
import re
import shlex
import time
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote, unquote

from pydantic_core import to_jsonable_python

from latentext.errors import LatentextError, plain_errors
from latentext.experiment import departures, dictionary_files, space_rows, targets
from latentext.experiment.command import Command
from latentext.experiment.config import Config
from latentext.experiment.early_checks import check_early, fetch_early, starting_model
from latentext.experiment.first_release import adopted_stamp
from latentext.experiment.job import Job, keys_at_default, unlinked
from latentext.experiment.paths import Paths
from latentext.experiment.results import ResultsFolder
from latentext.experiment.revisions import REVISIONS
from latentext.experiment.time_left import report_time_left
from latentext.experiment.word_files import WordFiles
from latentext.runtime.gpus import devices
from latentext.runtime.installation import HOME
from latentext.storage.backbone_records import local_side_files
from latentext.vae.settings import PretrainedVaeSettings

with plain_errors():
    COMMAND = Command.parse(sys.argv[1:])
    config.update(values := COMMAND.layered_config(Path(workflow.basedir), config))
    CONFIG = Config.parse(values)
    PATHS = Paths(CONFIG, Path(workflow.basedir))
    check_early(PATHS, sys.argv[1:])
    FOLDER = ResultsFolder(CONFIG.results_dir)

RESULTS, WORDS, STARTED = CONFIG.results_dir, WordFiles(PATHS), time.time()
ENVIRONMENT = str(HOME / "environment.yml")
DECLARED, JOBS = {}, {}

# Jobs use this interpreter and this copy of the code, whatever the working directory.
EXPORTS = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    "PYTHONPATH": f"{HOME}{os.pathsep}{HOME}/lib",
    "PYTHONSAFEPATH": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "THP_MEM_ALLOC_ENABLE": "1",  # huge pages for torch's large tensors
    "TOKENIZERS_PARALLELISM": "false",
}
PREFIX = f"set -euo pipefail; export {shlex.join(f'{name}={value}' for name, value in EXPORTS.items())}; "
# tee outlives a signal, so that a job can say that it has saved its state.
PREFIX += """tee() { trap '' INT TERM HUP; command tee "$@"; }; """
shell.prefix(PREFIX.replace("{", "{{").replace("}", "}}"))


# Parameters


class Flag:
    """A parameter that reaches its script as text or JSON. Unless it `counts`, a change reruns nothing."""

    def __init__(self, value, counts):
        self.value, self.counts = value, counts

    def __str__(self):
        return self.value if isinstance(self.value, str) else json.dumps(to_jsonable_python(self.value))


def setting(value, counts=True):
    """For a parameter that is no plain number. `value` may be a function of the wildcards."""
    return lambda wildcards: Flag(value(wildcards) if callable(value) else value, counts)


option = partial(setting, counts=False)
SCALE, DEVICE = setting(CONFIG.scale), option(CONFIG.device)


def one_of(names):
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


def table(name, category):
    """A table's outputs: its CSV, Markdown, LaTeX and JSON files."""
    files = {suffix: f"<results>/{name}.{suffix}" for suffix in ("csv", "md", "tex", "json")}
    return files | {suffix: report(files[suffix], category=category) for suffix in ("csv", "md")}


def on_gpu(count=1, large=False):
    """Resources. Slurm reads the first three, and the default profile limits `machine_share` to 1000."""
    gpus = count if callable(count) else lambda wildcards: count
    at_once = max(CONFIG.parallel_models or devices(CONFIG.device) or 1000, CONFIG.processes)
    asked = {"gpu": gpus, "nodes": 1} if CONFIG.device != "cpu" else {}
    if asked and large and CONFIG.large_gpu:
        asked["gpu_model"] = CONFIG.large_gpu
    return asked | {"machine_share": lambda wildcards: 1000 // at_once * gpus(wildcards)}


# Stamps and the store


def check_stamp(name, kind, named_by=()):
    """An input that is new when the stamp beside the job's outputs does not fit the job, and else very old.

    `named_by` are the wildcards that only name a model: under another name, the store returns it.
    """
    DECLARED[name] = kind, named_by
    return lambda wildcards: signal_of(name, tuple(wildcards.items()))


@cache
def signal_of(name, wildcards):
    with plain_errors():
        job = describe(name, dict(wildcards))
        JOBS[signal := str(FOLDER.judge(job))] = job
    if job.reason and os.path.exists(job.output):
        print(f"{job.output}: {job.reason}", file=sys.stderr)
    return signal


def job_file(wildcards, input):
    """For `--job`, with which a script stamps its outputs, keeps checkpoints and uses the store."""
    return JOBS[input.stamp].write()


def describe(name, values):
    """One job of a rule, from the rule's own inputs, outputs and parameters."""
    declared, (kind, named_by) = getattr(rules, name), DECLARED[name]
    wildcards = SimpleNamespace(**values, items=values.items)

    def files(given):
        found = given(wildcards) if callable(given) else given
        listed = [found] if isinstance(found, str) else found
        return [unlinked(each if callable(given) else str.format(each, **values)) for each in listed]

    inputs = {role: files(given) for role, given in declared.input.items() if role != "stamp"}
    backbones = (file for each in inputs.values() for file in each if file.startswith(f"{RESULTS}/backbones/"))
    inputs["tokenizers"] = [each for file in backbones for each in side_files(file)]
    given = {key: each for key, each in declared.params.items() if key != "job"}
    flags = {key: each(wildcards) if callable(each) else each for key, each in given.items()}
    settings = {key: getattr(each, "value", each) for key, each in flags.items() if getattr(each, "counts", True)}
    outputs, (log,) = files(list(declared.output)), files(list(declared.log))
    namesakes = str.format(declared.output[0], **values | dict.fromkeys(named_by, "*"))
    curves = f"{RESULTS}/tensorboard/{log.removeprefix(f'{RESULTS}/logs/').removesuffix('.log')}"
    return Job(
        **{"rule": name, "kind": kind, "wildcards": values, "inputs": inputs, "outputs": outputs, "log": log},
        results=RESULTS,
        namesakes=namesakes.removeprefix(f"{RESULTS}/"),
        settings=to_jsonable_python(settings),
        at_default=list(keys_at_default(settings)),
        checkpoints=str(Path(CONFIG.checkpoints.dir, quote(outputs[0], safe="")[-200:]).expanduser()),
        checkpoint_seconds=CONFIG.checkpoints.seconds,
        curves=curves if CONFIG.live_curves else None,
    )


@cache
def side_files(record):
    return local_side_files(unquote(Path(record).stem))


@plain_errors()
def take_in_results():
    """Before Snakemake looks at the results, which may come from elsewhere or from an earlier release."""
    if "DVC_STAGE" in os.environ:
        FOLDER.put_back_deleted()
    for name in (name for name, (kind, _) in DECLARED.items() if kind == "fetch" or name in REVISIONS):
        for values in FOLDER.without_todays_stamp(getattr(rules, name).output[0]):
            try:
                stamp = adopted_stamp(describe(name, values), FOLDER.stamps, FOLDER.hashes)
            except (LatentextError, LookupError):  # today's config has no such job
                continue
            if stamp:
                FOLDER.add(stamp)
    FOLDER.settle()
    atexit.register(FOLDER.hashes.remember)


@plain_errors()
def before_jobs():
    for job in JOBS.values():
        FOLDER.protect(job)
        job.mark_forced(COMMAND.forces(job))
    if not COMMAND.stops_early:
        fetch_early(CONFIG, JOBS.values())
        report_time_left(CONFIG, JOBS.values())


def repeat_errors():
    """Other jobs go on after a failure, and their output buries its one line."""
    logs = [log for job in JOBS.values() if (log := Path(job.log)).exists() and log.stat().st_mtime >= STARTED]
    for line in dict.fromkeys(line for log in logs for line in log.read_text("utf-8", "replace").splitlines()):
        if line.startswith("error: "):
            print(line, file=sys.stderr)


# Targets


def files_of(*names):
    """An input function for these tables and groups."""
    return plain_errors()(lambda wildcards: targets.files(WORDS, names))


configured_targets = files_of(*CONFIG.targets)


def for_runs(pattern, runs=CONFIG.scored_runs, also=()):
    """An input function: a file for each model that `runs` gives for the job's corpus, and for those of `also`."""
    return lambda w: expand(pattern, **dict(w.items()), run=sorted({*runs(w.corpus), *also}))


def for_corpora(pattern):
    return expand(pattern, corpus=list(CONFIG.corpora), allow_missing=True)


# Training


def run_of(wildcards):
    return CONFIG.run_on(wildcards.corpus, wildcards.run)


def parent_model(wildcards):
    run = run_of(wildcards)
    return PATHS.model(wildcards.corpus, run.parent) if run.parent else starting_model(PATHS, run)


def backbone_of(role):
    """A model that continues from another has that one's."""

    def record(wildcards):
        settings = (run := run_of(wildcards)).settings
        is_fresh = isinstance(settings, PretrainedVaeSettings) and not (run.parent or settings.init_from)
        return PATHS.backbone(getattr(settings, role)) if is_fresh else []

    return record


def processes(wildcards):
    """An LSTM is too small to gain from several."""
    return CONFIG.processes if isinstance(CONFIG.runs[wildcards.run].settings, PretrainedVaeSettings) else 1


def urgency(wildcards):
    """First the model to try while the others train. Then those that begin the longest chains of jobs."""
    run = CONFIG.runs[wildcards.run]
    if getattr(run.settings, "learnt_code", None) and not run.parent:
        return 5
    is_parent = any(other.parent == wildcards.run for other in CONFIG.runs.values())
    return is_parent * (4 if run.settings.kind == "llamavae" else 2)


# Reconstruction, sentence spaces, geometry and control


def own_code(section, name):
    return PATHS.own(f"reconstruction.{section}.{name}.file", getattr(CONFIG.reconstruction, section)[name].file)


def task_set(wildcards):
    wanted = CONFIG.sentence_spaces.task_set(wildcards.space_table, CONFIG.seed)
    if not wanted.builtin and not wanted.own:
        raise LatentextError(f"config: sentence_spaces.{wildcards.space_table}.tasks: there is none; list one")
    return wanted


def task_sources(wildcards):
    own = {f"{name}.path": task.path for name, task in task_set(wildcards).own.items()}
    return [*map(PATHS.dataset, task_set(wildcards).datasets), *PATHS.own_files("sentence_spaces.own_tasks", own)]


def row_group(wildcards):
    if group := space_rows.row_groups(PATHS, wildcards.space_table).get(wildcards.encoder):
        return group
    raise LatentextError(f"no job of {wildcards.space_table} is named '{wildcards.encoder}'; ask for the table")


def word_distance(wildcards):
    own = PATHS.own_files("geometry", {"word_vectors": CONFIG.geometry.word_vectors})
    return own or PATHS.backbone(CONFIG.geometry.distance_model)


def role_sentences(wildcards):
    own = PATHS.own_files("geometry.disentanglement", {"path": CONFIG.geometry.disentanglement.path})
    return own or PATHS.dataset("worldtree-explanations")


def attribute_of(wildcards):
    return CONFIG.control.attributes[wildcards.attribute]


def attribute_sources(wildcards):
    """A built-in dataset, or the user's two files, or else the corpus, whose sentences a pattern sorts."""
    settings, corpus = attribute_of(wildcards), wildcards.corpus
    if settings.dataset:
        return [PATHS.dataset(settings.dataset), *[PATHS.dataset("yelp-systems")] * (settings.dataset == "yelp")]
    sides = {"lacking": settings.lacking, "having": settings.having}
    splits = [PATHS.split(corpus, split) for split in ("train", CONFIG.control.split)]
    own = PATHS.own_files(f"control.attributes.{wildcards.attribute}", sides)
    return own or [PATHS.result(f"corpora/{corpus}/corpus.json"), *splits]


# EmbedAlign


def word_run(wildcards):
    return WORDS.run(wildcards.variant, wildcards.word_run)


def word_method(wildcards):
    return CONFIG.embedalign.methods[word_run(wildcards).model]


def pairs_of(wildcards):
    return CONFIG.embedalign.variant(wildcards.variant).pairs


def similarity_of(wildcards):
    """The pretrained encoder's part in a count-based aligner, or None."""
    return CONFIG.embedalign.aligners[wildcards.word_run].similarity


def tunes_encoder(wildcards):
    return bool(similarity_of(wildcards) and similarity_of(wildcards).tuning_pairs)


def word_classifiers(wildcards):
    protocol = "linear" if wildcards.task_table == "probing" else CONFIG.embedalign.protocol
    settings = CONFIG.sentence_spaces.classifiers(departures.TASK_TABLES[wildcards.task_table])
    return settings.model_copy(update={"protocols": [protocol]})
