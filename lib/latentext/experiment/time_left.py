"""How far a run has come with training and reconstructing, and how long the rest will take at that pace."""

import atexit
import math
import sys
import threading
import time
from collections.abc import Collection
from pathlib import Path

from latentext.experiment.config import Config
from latentext.experiment.job import Job
from latentext.storage.files import read_record
from latentext.storage.stamps import stamp_path
from latentext.vae.settings import LstmSettings

INTERVAL_SECONDS = 30
# What things cost, in sentences that a pretrained model could have trained on meanwhile.
START, LSTM_SENTENCE, RECONSTRUCTED_SENTENCE = 200, 0.02, 3


def report_time_left(config: Config, jobs: Collection[Job]) -> None:
    """Prints a line now and then, until the program ends."""
    watched, started, ended = _pending(jobs), time.time(), threading.Event()

    def report() -> None:
        while not ended.wait(INTERVAL_SECONDS):
            if line := progress_line(config, watched, started, time.time()):
                print(line, file=sys.stderr, flush=True)

    threading.Thread(target=report, daemon=True).start()
    atexit.register(ended.set)


def progress_line(config: Config, jobs: Collection[Job], started: float, now: float) -> str | None:
    """A job that has begun counts as half done. None until one has finished, and once all have."""
    finished = [_is_new(stamp_path(job.output), started) for job in jobs]
    if not any(finished) or all(finished):
        return None
    sizes = [_size(config, job) for job in jobs]
    shares = [done or _is_new(Path(job.log), started) / 2 for job, done in zip(jobs, finished, strict=True)]
    share = sum(size * part for size, part in zip(sizes, shares, strict=True)) / sum(sizes)
    minutes = math.ceil((now - started) * (1 - share) / share / 60)
    return f"Training and reconstructing: {share:.0%} done, about {minutes} min left"


def _pending(jobs: Collection[Job]) -> list[Job]:
    """The trainings and reconstructions that are stale, or come after a job that is."""
    makers = {file: job for job in jobs for file in job.outputs}

    def runs(job: Job) -> bool:
        before = (makers[file] for files in job.inputs.values() for file in files if file in makers)
        return bool(job.reason) or any(map(runs, before))

    return [job for job in jobs if job.rule in ("train_autoencoder", "reconstruct") and runs(job)]


def _size(config: Config, job: Job) -> float:
    _, settings, parent, _ = config.run_on(job.wildcards["corpus"], job.wildcards["run"])
    corpus = Path(config.results_dir, "corpora", job.wildcards["corpus"], "corpus.json")
    sizes = read_record(corpus)["sizes"] if corpus.exists() else {"train": 10_000, "test": 1000}
    if job.rule == "reconstruct":
        wanted = config.reconstructions_on(job.wildcards["corpus"]) or math.inf
        sentences = RECONSTRUCTED_SENTENCE * min(wanted, sizes["test"])
    elif parent and (further := getattr(settings, "continuation", None)):
        sentences = further.sentences
    else:
        sentences = settings.training.budget(sizes["train"])
    return START + sentences * (LSTM_SENTENCE if isinstance(settings, LstmSettings) else 1)


def _is_new(file: Path, started: float) -> bool:
    try:
        return file.stat().st_mtime >= started
    except OSError:  # Snakemake deletes a job's files before it begins
        return False
