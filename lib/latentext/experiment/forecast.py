"""`latentext plan`: what a config would run and need, from its plan."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latentext.data.catalog.corpora import CORPORA
from latentext.data.catalog.parallel import PARALLEL_CORPORA
from latentext.data.catalog.registry import dataset
from latentext.data.readers.lines import read_lines
from latentext.data.store import find_files, how_to_supply
from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.job import Job
from latentext.report.published import published
from latentext.storage.files import read_record
from latentext.vae.settings import PretrainedVaeSettings

if TYPE_CHECKING:
    from latentext.experiment.estimates import Machine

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
        places = [
            Path(config.data.dir).expanduser() / "downloads" / wanted.name,
            *([local / wanted.folder] if local else []),
        ]
        state = (
            "present"
            if any(find_files(wanted, place) for place in places)
            else "download"
            if wanted.sources
            else "missing"
        )
        supply = how_to_supply(wanted)
        states.append({"name": wanted.name, "state": state, "supply": supply if state == "missing" else None})
    return states


def backbone_states(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    from latentext.experiment.shapes import shape_of
    from latentext.storage.backbones import fetch, hub_file

    states = []
    for name in dict.fromkeys(job.settings["name"] for job in jobs if "backbone" in job.wildcards):
        try:
            if not name.startswith("tiny:"):
                fetch(name, offline=True)
            state, size = "present", 0
        except LatentextError:
            shape = hub_file(name, "config.json") and shape_of(name)
            state, size = ("download", 4 * shape.weights) if shape else ("unreachable", 0)
        states.append({"name": name, "state": state, "bytes": size})
    return states


def _lines(path: str) -> int:
    return sum(1 for _ in read_lines(path, "latin-1")) if Path(path).is_file() else 1


def _corpus_size(config: Config, name: str) -> tuple[int, float]:
    """Training sentences and their mean length. Before the corpus is built, the paper's or the file's."""
    corpus, record = config.corpora[name], Path(config.results_dir, "corpora", name, "corpus.json")
    if record.exists():
        built = read_record(record)
        return built["sizes"]["train"], built["mean_words"]
    usual = min(USUAL_WORDS, (corpus.min_words + corpus.max_words) / 2)
    if not corpus.dataset:
        return _lines(corpus.path or ""), usual
    sizes = {row["corpus"]: row["sentences"] for row in published("table1")}
    return sizes.get(CORPORA[corpus.dataset].paper_name, 50_000), usual


def training_estimates(config: Config, jobs: Sequence[Job], half: bool) -> list[dict[str, Any]]:
    """For the autoencoders and EmbedAlign. A model whose backbone cannot be reached has no figures."""
    from latentext.experiment.estimates import autoencoder_estimate, embedalign_estimate, method_name

    found, words = [], config.embedalign
    for job in jobs:
        if job.rule == "train_autoencoder":
            (_, settings, parent, _), (size, length) = (
                config.runs[job.wildcards["run"]],
                _corpus_size(config, job.wildcards["corpus"]),
            )
            further = (
                settings.continuation if parent and isinstance(settings, PretrainedVaeSettings) else None
            )
            estimate = autoencoder_estimate(
                settings, further.sentences if further else settings.training.budget(size), length, half
            )
            name = method_name(settings)
        elif job.rule == "train_embedalign":
            variant, method = (
                words.variant(job.wildcards["variant"]),
                words.methods[job.wildcards["word_run"].rpartition("-seed")[0]],
            )
            pairs = [words.pairs[name] for name in variant.pairs]
            size = sum(
                each.train_size
                or (PARALLEL_CORPORA[each.dataset].size if each.dataset else _lines(each.path or ""))
                for each in pairs
            )
            estimate = embedalign_estimate(
                method, method.training.budget(size), len(pairs) * variant.translate
            )
            name = method_name(method)
        else:
            continue
        found.append(
            {
                "model": job.name(job.output).removeprefix("models/").rpartition("/")[0],
                "method": name,
                **(estimate._asdict() if estimate else {}),
            }
        )
    return found


def other_seconds(config: Config, jobs: Sequence[Job], machine: "Machine") -> float:
    """Each job's start, and the reconstructions of Table 2."""
    from latentext.experiment.estimates import START_SECONDS, reconstruction_estimate

    total, table = START_SECONDS * sum(job.kind in ("train", "score") for job in jobs), config.reconstruction
    for corpus, run in (
        (job.wildcards["corpus"], job.wildcards["run"]) for job in jobs if job.rule == "reconstruct"
    ):
        sentences = table.sentences or _test_size(config, corpus)
        passes = 3 + table.sampled + table.importance_samples
        words = _corpus_size(config, corpus)[1]
        estimate = reconstruction_estimate(config.runs[run].settings, sentences, words, passes)
        total += machine.seconds(estimate) if estimate else 0
    return total


def _test_size(config: Config, name: str) -> int:
    record = Path(config.results_dir, "corpora", name, "corpus.json")
    return read_record(record)["sizes"]["test"] if record.exists() else USUAL_TEST_SENTENCES
