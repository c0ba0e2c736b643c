"""`latentext plan`: what a config would run and need, from its plan."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from latentext.data.catalog.corpora import CORPORA
from latentext.data.catalog.parallel import PARALLEL_CORPORA
from latentext.data.catalog.registry import dataset
from latentext.data.download.fetch import download_folder
from latentext.data.readers.lines import read_lines
from latentext.data.store import find_files, how_to_supply
from latentext.errors import LatentextError
from latentext.experiment import estimates
from latentext.experiment.config import Config
from latentext.experiment.job import Job
from latentext.experiment.shapes import shape_of
from latentext.report.published import published
from latentext.storage.backbone_records import TINY
from latentext.storage.backbones import fetch, hub_file
from latentext.storage.files import read_record
from latentext.vae.settings import PretrainedVaeSettings

USUAL_WORDS = 10
USUAL_TEST_SENTENCES = 1000


def awaited_datasets(jobs: Sequence[Job]) -> list[str]:
    """Sets that only a person can fetch. The tables go round them, so no job fetches them."""
    rows = (row for job in jobs for row in job.settings.get("not_run", []))
    return list(dict.fromkeys(row["needs"] for row in rows))


def dataset_states(config: Config, jobs: Sequence[Job]) -> list[dict[str, Any]]:
    fetched = [job.settings["name"] for job in jobs if job.rule == "fetch_dataset"]
    states, local = [], config.data.local_folder()
    for wanted in map(dataset, dict.fromkeys(fetched + awaited_datasets(jobs))):
        places = [download_folder(wanted, config.data), *([local / wanted.folder] if local else [])]
        state = "download" if wanted.sources else "missing"
        if any(find_files(wanted, place) for place in places):
            state = "present"
        supply = how_to_supply(wanted) if state == "missing" else None
        states.append({"name": wanted.name, "state": state, "supply": supply})
    return states


def backbone_states(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    states = []
    for name in dict.fromkeys(job.settings["name"] for job in jobs if "backbone" in job.wildcards):
        try:
            if not name.startswith(TINY):
                fetch(name, offline=True)
            state, size = "present", 0
        except LatentextError:
            shape = hub_file(name, "config.json") and shape_of(name)
            state, size = ("download", 4 * shape.weights) if shape else ("unreachable", 0)
        states.append({"name": name, "state": state, "bytes": size})
    return states


def _lines(path: str) -> int:
    return sum(1 for _ in read_lines(path, "latin-1")) if Path(path).is_file() else 1


def _corpus_size(config: Config, name: str, split: str = "train") -> tuple[int, float]:
    """A split's sentences and their mean length. Before the corpus is built, the paper's or the file's."""
    corpus, record = config.corpora[name], Path(config.results_dir, "corpora", name, "corpus.json")
    if record.exists():
        built = read_record(record)
        return built["sizes"][split], built["mean_words"]
    usual = min(USUAL_WORDS, (corpus.min_words + corpus.max_words) / 2)
    if split == "test":
        return USUAL_TEST_SENTENCES, usual
    if not corpus.dataset:
        return _lines(corpus.path or ""), usual
    sizes = {row["corpus"]: row["sentences"] for row in published("table1")}
    return sizes.get(CORPORA[corpus.dataset].paper_name, 50_000), usual


def training_estimates(config: Config, jobs: Sequence[Job], half: bool) -> list[dict[str, Any]]:
    """For the autoencoders and EmbedAlign. A model whose backbone cannot be reached has no figures."""
    found = []
    for job in jobs:
        if job.rule == "train_autoencoder":
            method, estimate = _autoencoder(config, job, half)
        elif job.rule == "train_embedalign":
            method, estimate = _embedalign(config, job)
        else:
            continue
        model = job.name(job.output).removeprefix("models/").rpartition("/")[0]
        found.append({"model": model, "method": method, **(estimate._asdict() if estimate else {})})
    return found


def _autoencoder(config: Config, job: Job, half: bool) -> tuple[str, estimates.Estimate | None]:
    _, settings, parent, _ = config.run_on(job.wildcards["corpus"], job.wildcards["run"])
    size, words = _corpus_size(config, job.wildcards["corpus"])
    further = settings.continuation if parent and isinstance(settings, PretrainedVaeSettings) else None
    sentences = further.sentences if further else settings.training.budget(size)
    return estimates.method_name(settings), estimates.autoencoder_estimate(settings, sentences, words, half)


def _embedalign(config: Config, job: Job) -> tuple[str, estimates.Estimate | None]:
    variant = config.embedalign.variant(job.wildcards["variant"])
    method = config.embedalign.methods[job.wildcards["word_run"].rpartition("-seed")[0]]
    size = sum(
        pair.train_size or (PARALLEL_CORPORA[pair.dataset].size if pair.dataset else _lines(pair.path or ""))
        for pair in (config.embedalign.pairs[name] for name in variant.pairs)
    )
    languages = len(variant.pairs) * variant.translate
    estimate = estimates.embedalign_estimate(method, method.training.budget(size), languages)
    return estimates.method_name(method), estimate


def other_seconds(config: Config, jobs: Sequence[Job], machine: estimates.Machine) -> float:
    """Each job's start, and the reconstructions of Table 2."""
    total = estimates.START_SECONDS * sum(job.kind in ("train", "score") for job in jobs)
    table = config.reconstruction
    passes = 3 + table.sampled + table.importance_samples
    for job in (job for job in jobs if job.rule == "reconstruct"):
        settings = config.runs[job.wildcards["run"]].settings
        size, words = _corpus_size(config, job.wildcards["corpus"], "test")
        count = config.reconstructions_on(job.wildcards["corpus"]) or size
        estimate = estimates.reconstruction_estimate(settings, count, words, passes)
        total += machine.seconds(estimate) if estimate else 0
    return total
